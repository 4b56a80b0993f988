# Two days of a small batch cluster. Users ask for more time than they need, as they do in real logs.
strategy: easy
endpoints:
  - {name: batch, nodes: 16, cpus: 8, memory: 64GiB}
generate:
  count: 700
  arrivals: daily
  over: 48h
  users: 12
  mix:
    - function: test
      weight: 9
      cpus: choice(1, 2, 4)
      memory: 4GiB
      duration: loguniform(1m, 15m)
      time_limit: 30m
    - function: analysis
      weight: 8
      cpus: choice(4, 8, 8)
      memory: choice(16GiB, 32GiB)
      duration: uniform(20m, 90m)
      time_limit: 2h
    - function: simulation
      weight: 2.5
      cpus: choice(16, 16, 32)
      memory: 64GiB
      duration: uniform(40m, 2h)
      time_limit: 3h
    - function: climate
      weight: 0.4
      cpus: choice(64, 96)
      memory: 384GiB
      duration: uniform(1h, 2h)
      time_limit: 4h
