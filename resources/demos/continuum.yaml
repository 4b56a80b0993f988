# Unlike machines at three sites, in the shape of Delta's testbed. The speeds are invented.
strategy: smallest-eta
settings: {noise: 0.12}
endpoints:
  - {name: pi-1, group: pi, speed: 0.3}
  - {name: pi-2, group: pi, speed: 0.3}
  - {name: laptop, cpus: 2, speed: 1}
  - {name: desktop, cpus: 4, speed: 2}
  - {name: cloud, site: cloud, cpus: 4, speed: 1.6, launch_time: 25s, idle_timeout: 2m, latency: 300ms}
  - {name: cluster, site: campus, nodes: 2, cpus: 2, speed: 2.5, launch_time: 60s, idle_timeout: 5m}
  - {name: gpu-node, group: gpu, site: campus, cpus: 2, speed: 1.5, launch_time: 60s, idle_timeout: 5m}
functions:
  - {name: thumbnail, duration: 6s}
  - {name: transcode, duration: 45s}
  - {name: classify, duration: 60s, speed: {gpu: 12, pi: 0.2}}
generate:
  count: 1500
  arrivals: daily
  period: 8m
  over: 20m
  mix:
    - {function: thumbnail, weight: 5}
    - {function: transcode, weight: 2}
    - {function: classify, weight: 2}
