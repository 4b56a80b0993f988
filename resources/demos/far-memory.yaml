# A rack that runs out of memory before it runs out of CPUs. The functions are built in: their slowdowns were measured.
# The deadlines are invented.
strategy: far-optimal
settings: {reclaimer_cpus: 1}
endpoints:
  - {name: rack, nodes: 4, cpus: 16, memory: 40GiB, far_memory: 48GiB}
generate:
  count: 340
  arrivals: regular
  over: 50m
  mix:
    - {function: quicksort-upstream, weight: 4, slo: 10m}
    - {function: kmeans, weight: 2, slo: 10m}
    - {function: imgscan, weight: 1, slo: 10m}
    - {function: spark, weight: 1, slo: 10m}
