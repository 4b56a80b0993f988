#!/usr/bin/env bash
# Every benchmark in turn, for ./check bench. Those on public traces run if SIGNALBOX_SHARED, or "shared" beside the
# checkout, has them. A missed target is printed and does not stop the rest.
set -uo pipefail
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
bin=$here/../../build/bin
shared=${SIGNALBOX_SHARED:-$here/../../../shared}
traces=$shared/traces
export QT_QPA_PLATFORM=offscreen

section() {
    printf '\n== %s\n' "$1"
    "${@:2}"
}

shopt -s nullglob
section "Beside SimGrid" python3 "$here/engine.py" "$bin" "$traces"/swf/SDSC-BLUE*
section "Growth" python3 "$here/engine.py" "$bin" --scaling
section "Slurm" python3 "$here/slurm_replay.py" "$bin" "$traces"/slurm-{lab,ub-micro}*
section "A watch" python3 "$here/watch.py" "$bin"
section "The window on a watch" "$bin/bench_window" watch
section "Sessions" python3 "$here/sessions.py" "$bin/signalbox"
# Dask comes from Debian, so it needs Debian's Python.
section "Live launches" /usr/bin/python3 "$here/live_launches.py"
section "Python calls" /usr/bin/python3 "$here/python_calls.py"
section "Memory of live runs" python3 "$here/live_memory.py"
section "Interleaved trainers" python3 "$here/interleaving.py" "$bin/signalbox"
section "Replays of live training" python3 "$here/training_replay.py" "$bin/signalbox"
section "Optimus's placement" python3 "$here/placement.py" "$bin/signalbox"
section "Forecasts of small runs" python3 "$here/small_runs.py" "$bin/signalbox"
if [[ -d $traces ]]; then
    section "With no option set" python3 "$here/defaults.py" "$bin" "$shared"
    section "Policies" python3 "$here/policies.py" "$bin/signalbox" "$traces/muri"
    section "Rules" python3 "$here/rules.py" "$bin/signalbox" "$traces"/swf/{KTH,CTC,SDSC-BLUE}*
    section "Real queues" python3 "$here/queue_forecasts.py" "$bin" "$traces"/swf/{KTH,CTC,SDSC,COARE}*
    section "Real queues, further logs" python3 "$here/queue_forecasts.py" "$bin" "$traces"/swf/{LANL,RICC}* \
        "$traces"/slurm-{lab,ub-micro}*
    section "Forecasts" python3 "$here/forecasts.py" "$bin/signalbox" "$traces"/swf/{KTH,CTC,SDSC,LANL,RICC}*
    section "Forecasts, on logs not tuned on" python3 "$here/forecasts.py" "$bin/signalbox" "$traces"/swf/{COARE,LLNL}*
else
    section "With no option set" python3 "$here/defaults.py" "$bin"
    section "Policies" python3 "$here/policies.py" "$bin/signalbox"
fi
for program in "$bin"/bench_*; do
    if [[ $program != */bench_watch ]]; then
        section "${program##*/bench_}" "$program"
    fi
done
