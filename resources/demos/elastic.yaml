# Training jobs that run until their loss levels off. The models are built in: their speeds were measured.
strategy: optimus
settings: {slot: 5m, straggler_rate: 0.04}
endpoints:
  - {name: node, nodes: 9, cpus: 16, memory: 64GiB, gpus: 2}
generate:
  count: 18
  over: 4h
  mix:
    - {function: resnet-50, weight: 2}
    - {function: inception-bn, weight: 2}
    - {function: seq2seq}
    - {function: dssm}
    - {function: wlm}
