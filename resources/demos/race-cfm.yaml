# Eight jobs on one machine that has CPUs to spare and too little memory. The functions are built in: their slowdowns
# were measured.
strategy: far-optimal
endpoints:
  - {name: node, cpus: 4, memory: 20GiB, far_memory: 8GiB}
functions:
  - {name: sort, like: quicksort-upstream}
  - {name: kmeans, like: kmeans}
tasks:
  - {id: A, function: sort}
  - {id: B, function: sort}
  - {id: C, function: sort, arrival: 20s}
  - {id: D, function: kmeans, arrival: 40s}
  - {id: E, function: sort, arrival: 1m}
  - {id: F, function: kmeans, arrival: 2m}
  - {id: G, function: sort, arrival: 3m}
  - {id: H, function: sort, arrival: 4m}
