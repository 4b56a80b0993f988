# Four kinds of training job, each held back by another resource. Stages are storage, CPU, GPU and network, and their
# times are invented. muri-s is told how long each job will take, as is its baseline, srsf.
strategy: muri-s
settings: {restart_cost: 5s}
endpoints:
  - {name: node, nodes: 2, cpus: 32, gpus: 4}
functions:
  - {name: images, cpus: 8, gpus: 1, stages: [420ms, 110ms, 70ms, 20ms]}
  - {name: agent, cpus: 8, gpus: 1, stages: [20ms, 440ms, 40ms, 10ms]}
  - {name: language, cpus: 8, gpus: 1, stages: [10ms, 20ms, 430ms, 70ms]}
  - {name: embedding, cpus: 8, gpus: 1, stages: [40ms, 50ms, 110ms, 380ms]}
generate:
  count: 120
  over: 5h
  mix:
    - {function: images, iterations: "integer(1500, 7000)", gpus: "choice(1, 1, 2)"}
    - {function: agent, iterations: "integer(1500, 7000)", gpus: "choice(1, 1, 2)"}
    - {function: language, iterations: "integer(1500, 7000)", gpus: "choice(1, 1, 2)"}
    - {function: embedding, iterations: "integer(1500, 7000)", gpus: "choice(1, 1, 2)"}
