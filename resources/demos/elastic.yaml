# Training jobs that run until their loss levels off. The models are built in: their speeds were measured.
strategy: optimus
settings: {slot: 5m, max_servers: 4, straggler_rate: 0.04}
endpoints:
  - {name: node, nodes: 4, cpus: 12, memory: 64GiB, gpus: 2}
generate:
  count: 16
  arrivals: regular
  over: 160m
  mix:
    - {function: inception-bn, weight: 3}
    - {function: seq2seq, weight: 2}
    - {function: dssm}
    - {function: cnn-text}
