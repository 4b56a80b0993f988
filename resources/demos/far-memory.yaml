# A rack that runs out of memory before it runs out of CPUs. The functions are built in: their slowdowns were measured.
strategy: far-optimal
settings: {reclaimer_cpus: 1}
endpoints:
  - {name: rack, nodes: 4, cpus: 16, memory: 40GiB, far_memory: 32GiB}
generate:
  count: 330
  over: 45m
  mix:
    - {function: matrix, weight: 4}
    - {function: quicksort, weight: 3}
    - {function: imgscan, weight: 2}
    - {function: pagerank, weight: 1}
    - {function: memcached, weight: 0.6}
