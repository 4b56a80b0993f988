# Real commands that need only a shell and coreutils, and write nothing. The durations serve a simulated rehearsal.
endpoints:
  - {name: this-computer, cpus: 3}
functions:
  - name: nap
    command: sleep 1; echo rested
    duration: 1s
    time_limit: 30s
  - name: count
    command: for n in 1 2 3 4 5; do echo $n; sleep 0.5; done
    duration: 2.5s
    time_limit: 30s
  - name: checksum
    command: head -c 50000000 /dev/zero | sha256sum
    duration: 300ms
    time_limit: 30s
generate:
  count: 60
  arrivals: regular
  over: 28s
