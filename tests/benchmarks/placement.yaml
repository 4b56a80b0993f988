# The nodes of Optimus's published code, with the GPUs, slot and spread of arrivals of the paper's testbed. Its jobs are
# not public, so these are drawn from the models that its authors measured for DL2. placement.py runs it under each rule.
strategy: optimus
settings: {slot: 10m, eta: off}
endpoints:
  - {name: node, nodes: 6, cpus: 16, memory: 48GiB, gpus: 2}
generate:
  count: 24
  arrivals: uniform
  over: 12000s
  mix:
    - {function: resnet-50-networked, epochs: "integer(20, 100)"}
    - {function: vgg-16-networked, epochs: "integer(20, 100)"}
    - {function: resnext-110-networked, epochs: "integer(20, 100)"}
    - {function: inception-bn-networked, epochs: "integer(20, 100)"}
    - {function: seq2seq-networked, epochs: "integer(20, 100)"}
    - {function: cnn-text-networked, epochs: "integer(20, 100)"}
    - {function: dssm-networked, epochs: "integer(20, 100)"}
    - {function: wlm-networked, epochs: "integer(20, 100)"}
