#!/bin/sh
# Writes a small session in the present format, with a simulated, a replayed, a recorded and a live run.
# Usage: write-session.sh PROGRAM OUTPUT
set -eu
program=$(realpath "$1")
output=$(realpath "$2")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export XDG_DATA_HOME="$folder" XDG_STATE_HOME="$folder" XDG_CONFIG_HOME="$folder"

cat >simulated.yaml <<'END'
strategy: smallest-eta
settings: {max_backups: 1, heartbeat_timeout: 10s}
endpoints:
  - {name: lab, cpus: 2, memory: 4GiB, far_memory: 1GiB, speed: 2, outages: [{at: 30s, for: 1m}]}
  - {name: cloud, site: cloud, nodes: 2, launch_time: 5s}
links:
  - {between: [campus, cloud], latency: 2s, bandwidth: 30Mbit/s}
functions:
  - {name: resize, duration: 20s, slo: 1m, time_limit: 5m}
  - {name: sort, memory: 1GiB, far: {min_ratio: 0.5, duration_polynomial: [-40, 80]}}
tasks:
  - {id: a, function: resize, user: u1}
  - {id: b, function: resize, files: "campus:in.dat:8MiB"}
  - {id: c, function: sort, after: a}
  - {id: d, function: resize, arrival: 25}
  - {id: e, function: sort, arrival: 26}
  - {id: f, function: resize, arrival: 50, cpus: 2}
  - {id: g, function: resize, arrival: 60, gpus: 1}
  - {id: h, function: resize, arrival: 100}
END
cat >log.swf <<'END'
; MaxProcs: 4
1 0 5 10 4 -1 -1 4 20 -1 1 1 1 1 1 1 -1 -1
2 1 15 30 2 -1 -1 2 60 -1 1 2 1 1 1 1 -1 -1
END
cat >live.yaml <<'END'
endpoints: [{name: here, cpus: 2}]
tasks: [{command: echo hello}, {command: exit 3}]
END

# Status 1 says that a task did not complete, which is intended.
"$program" run simulated.yaml --session s || [ $? = 1 ]
"$program" compare --trace log.swf --strategies easy --session s
"$program" run live.yaml --live --session s || [ $? = 1 ]
"$program" runs s --run 1 --name "with an outage" --notes "Kept for ever."
cp s "$output"
