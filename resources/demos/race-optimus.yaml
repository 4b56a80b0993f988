# Four training jobs on twelve CPUs. More workers speed up a "vision" job almost in proportion, and a "speech" job
# hardly at all. The step times are invented.
strategy: optimus
settings: {slot: 1h, probe_time: 10s, max_servers: 3, max_workers: 7}
endpoints:
  - {name: node, nodes: 2, cpus: 6}
functions:
  - name: vision
    training: {steps_per_epoch: 30, step_time: [4, 0.05, 0.02, 0.005, 0.01], loss: [0.21, 1.07, 0.07]}
  - name: speech
    training: {steps_per_epoch: 30, step_time: [0.2, 0.8, 0.02, 0.05, 0.05], loss: [0.21, 1.07, 0.07]}
tasks:
  - {id: A, function: vision, epochs: 30}
  - {id: B, function: speech, epochs: 20}
  - {id: C, function: speech, epochs: 20, arrival: 6m}
  - {id: D, function: vision, epochs: 20, arrival: 14m}
