# Six hundred short tasks on a cluster whose queue takes four minutes, in pilot jobs of at most twenty.
settings:
  noise: 0.1
  straggler_rate: 0.03
  straggler_factor: 6
endpoints:
  - {name: cluster, backend: slurm, cpus: 8, launch_time: 4m, pilot: {time: 20m, max: 3, idle: 2m}}
functions:
  - {name: fit, duration: 90s}
  - {name: score, duration: 40s}
generate:
  count: 600
  arrivals: bursts
  burst: 100
  over: 50m
