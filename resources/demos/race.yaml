# Twelve jobs on eight processors, small enough to follow by hand. Each asks for exactly the time it takes.
# The ETAs go by those limits: a forecast that has seen no job end would take each for a fifth of its limit.
strategy: easy
settings: {eta: requested}
endpoints:
  - {name: cpu, nodes: 8, cpus: 1}
tasks:
  - {id: A, function: medium, cpus: 4, duration: 20m, time_limit: 20m}
  - {id: B, function: narrow, cpus: 2, duration: 10m, time_limit: 10m}
  - {id: C, function: wide, cpus: 8, duration: 10m, time_limit: 10m}
  - {id: D, function: narrow, cpus: 2, duration: 8m, time_limit: 8m}
  - {id: E, function: narrow, cpus: 1, duration: 25m, time_limit: 25m}
  - {id: F, function: wide, cpus: 6, duration: 12m, time_limit: 12m}
  - {id: G, function: medium, cpus: 4, duration: 6m, time_limit: 6m}
  - {id: H, function: narrow, cpus: 1, duration: 5m, time_limit: 5m}
  - {id: I, function: wide, cpus: 7, duration: 4m, time_limit: 4m}
  - {id: J, function: narrow, cpus: 2, duration: 4m, time_limit: 4m}
  - {id: K, function: medium, cpus: 3, duration: 8m, time_limit: 8m}
  - {id: L, function: narrow, cpus: 1, duration: 3m, time_limit: 3m}
