#!/bin/sh
# The batch script of every job. Slurm starts it in the folder of records, which lies in the working folder.
#   NAME.sh      the task
#   NAME.claim   made once, by the job that may run the task (its id) or by the console ("sealed": none may)
#   NAME.exit    "STATUS MICROSECONDS SIGNALLED", once the task's processes have gone and its output is whole
#   NAME.again   Slurm started the job a second time
name=$1 limit=$2 grace=$3 cap=$4
job=$PWD/$name
mark=SIGNALBOX_JOB=${PWD##*/}/$name

test -f "$job.sh" || exit
if ! (set -C && echo "$SLURM_JOB_ID" >"$job.claim") 2>/dev/null; then
    test "$(cat "$job.claim")" = "$SLURM_JOB_ID" && : >"$job.again"
    exit 1
fi

# Keeps a stream's beginning and end. It always reads to the end, so the task notices neither the cap nor a full disk.
keep() {
    trap '' TERM
    if command -v stdbuf >/dev/null; then stdbuf -o0 head -c "$cap"; else head -c "$cap"; fi >"$1"
    tail -c 8192 >"$1.end" || cat >/dev/null
    test -s "$1.end" && { printf '\n[Signalbox: the output is too long; its end follows]\n' && cat "$1.end"; } >>"$1"
    rm -f "$1.end"
}

# Without cgroups, Slurm loses sight of a process that has left its parent.
sweep() {
    for _ in 1 2 3 4 5; do
        strays=$(grep -lszxF "$mark" /proc/[0-9]*/environ | cut -d/ -f3)
        test -n "$strays" || break
        # shellcheck disable=SC2086
        kill -KILL $strays 2>/dev/null
    done
}

run() {
    signalled=0
    trap 'signalled=1' TERM
    cd .. || return
    began=$(date +%s%N)
    # Slurm's own limit counts whole minutes.
    env "$mark" timeout -k "$grace" "$limit" /bin/sh "$job.sh" </dev/null
    status=$?
    micros=$((($(date +%s%N) - began) / 1000))
    sweep
    echo "$status $micros $signalled" >"$job.ended"
}

trap : TERM
{ run 2>&1 >&3 3>&- | keep "$job.err" 3>&-; } 3>&1 | keep "$job.out"
read -r status _ <"$job.ended" && mv "$job.ended" "$job.exit"
exit "${status:-1}"
