# The fastest endpoint goes silent for three minutes, and one attempt in twenty takes six times too long.
strategy: auto
settings:
  max_backups: 1
  heartbeat_timeout: 20s
  noise: 0.1
  straggler_rate: 0.05
  straggler_factor: 6
endpoints:
  - {name: lab, cpus: 4, speed: 1}
  - {name: cloud, cpus: 6, speed: 1.2, launch_time: 20s, idle_timeout: 90s}
  - {name: campus, nodes: 2, cpus: 3, speed: 2, outages: [{at: 4m, for: 3m}]}
functions:
  - {name: align, duration: 30s}
  - {name: index, duration: 10s}
generate:
  count: 400
  over: 12m
