# Six training jobs on two GPUs, each held back by one resource. Stages are storage, CPU, GPU and network, and their
# times are invented.
strategy: muri-s
settings: {restart_cost: 2s}
endpoints:
  - {name: node, nodes: 2, cpus: 8, gpus: 1}
functions:
  - {name: images, gpus: 1, stages: [400ms, 40ms, 50ms, 10ms]}
  - {name: agent, gpus: 1, stages: [20ms, 420ms, 50ms, 10ms]}
  - {name: language, gpus: 1, stages: [10ms, 20ms, 420ms, 50ms]}
  - {name: embedding, gpus: 1, stages: [20ms, 30ms, 50ms, 400ms]}
tasks:
  - {id: A, function: images, iterations: 1000}
  - {id: B, function: agent, iterations: 1200}
  - {id: C, function: language, iterations: 1400, arrival: 2m}
  - {id: D, function: embedding, iterations: 1600, arrival: 4m}
  - {id: E, function: images, iterations: 1800, arrival: 6m}
  - {id: F, function: language, iterations: 2000, arrival: 8m}
