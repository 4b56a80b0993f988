#!/bin/sh
# The batch script of every job. Slurm starts it in the folder of records, which lies in the working folder.
#   NAME.sh      the task
#   NAME.claim   made once, by the job that may run the task (its id) or by the console ("sealed": none may)
#   NAME.exit    "STATUS MICROSECONDS SIGNALLED [PROGRAM...]", once the task's processes have gone and its output is
#                whole. The programs are those that it left running, and that had to be stopped
#   NAME.again   Slurm started the job a second time
# The records are named from the current folder, so that they follow it if it is moved.
job=$1 limit=$2 grace=$3 cap=$4 # Times are microseconds. A limit of 0 is none.
mark=SIGNALBOX_JOB=${PWD##*/}/$job

# Slurm starts a job in /tmp if its folder has gone.
case ${PWD##*/} in .signalbox-*) test -f "$job.sh" || exit ;; *) exit 1 ;; esac
if ! (set -C && echo "$SLURM_JOB_ID" >"$job.claim") 2>/dev/null; then
    test "$(cat "$job.claim")" = "$SLURM_JOB_ID" && : >"$job.again"
    exit 1
fi

# The srun of Slurm 22.05 and 23.02 does not inherit this.
test -z "$SLURM_CPUS_PER_TASK" || export SRUN_CPUS_PER_TASK="${SRUN_CPUS_PER_TASK:-$SLURM_CPUS_PER_TASK}"

now() {
    echo $(($(date +%s%N) / 1000))
}

seconds() {
    printf '%d.%06d' $(($1 / 1000000)) $(($1 % 1000000))
}

# Keeps a stream's beginning and end. It always reads to the end, so the task notices neither the cap nor a full disk.
keep() {
    trap '' TERM
    if command -v stdbuf >/dev/null; then stdbuf -o0 head -c "$cap"; else head -c "$cap"; fi >"$1"
    tail -c 8192 >"$1.end" || cat >/dev/null
    test -s "$1.end" && { printf '\n[Signalbox: the output is too long; its end follows]\n' && cat "$1.end"; } >>"$1"
    rm -f "$1.end"
}

# What the task has left running. Without cgroups, Slurm loses sight of a process that has left its parent.
leftovers() {
    {
        grep -lszxF "$mark" /proc/[0-9]*/environ
        grep -lsE "^[0-9]+ \(.*\) [^ZX] [0-9]+ $task " /proc/[0-9]*/stat
    } | cut -d/ -f3 | sort -u
}

# Sets $left to the processes that remain after the grace period, or when Slurm ends the job.
await_leftovers() {
    deadline=$(($(now) + grace))
    while test -n "$left" && test "$signalled" = 0 && test "$(now)" -lt $deadline; do
        sleep 0.1
        test "$signalled" = 1 || left=$(leftovers)
    done
}

# shellcheck disable=SC2086
stop_leftovers() {
    left=$(leftovers)
    # After a signal or the time limit, they have had their warning with the rest of the task.
    if test "$signalled" = 0 && test -z "$late"; then
        await_leftovers
        programs=$(for process in $left; do cat "/proc/$process/comm"; done 2>/dev/null | sort -u | head -n 5 | tr '\n' ' ')
        test -z "$left" || kill -TERM $left 2>/dev/null
        await_leftovers
    fi
    for _ in 1 2 3 4 5; do
        test -n "$left" || break
        kill -KILL $left 2>/dev/null
        left=$(leftovers)
    done
}

# As in Slurm's own count, without the time for which the job was suspended.
elapsed() {
    echo $((${suspended:-$(now)} - began))
}

stop_timer() {
    test -z "$timer" || { kill -KILL "$timer" && wait "$timer"; } 2>/dev/null
    timer=
}

# Slurm's own limit counts whole minutes. The timer is short, since its sleep outlives it.
check_limit() {
    test "$limit" != 0 && test -z "$suspended$late" || return 0
    stop_timer
    pause=$((limit - $(elapsed)))
    if test $pause -le 0; then
        late=1
        kill -ALRM "$task" 2>/dev/null
    else
        (sleep "$(seconds $((pause < 5000000 ? pause : 5000000)))" && kill -ALRM "$self") >/dev/null 2>&1 &
        timer=$!
    fi
}

# shellcheck disable=SC2317 # A trap calls it.
resume() {
    test -n "$suspended" || return 0
    began=$((began + $(now) - suspended)) suspended=
    check_limit
}

# Sets $status. A trapped signal ends `wait` with the status that it would give a process.
await_task() {
    status=0
    while :; do
        trapped='' before=$status
        wait "$task" 2>/dev/null
        status=$?
        # The task had itself ended by SIGTERM, and the shell has forgotten it.
        test "$before $status" != "143 127" || status=143
        test $status -gt 128 || return 0
        case $trapped in *" $(kill -l $status 2>/dev/null) "*) ;; *) return 0 ;; esac
    done
}

run() {
    signalled=0 suspended='' late='' timer='' programs=''
    read -r self _ </proc/self/stat
    trap 'trapped="$trapped TERM " signalled=1' TERM
    script=$PWD/$job.sh
    began=$(now)
    # timeout gives the task a process group, and stops that group when it is sent SIGALRM.
    (cd .. && exec env "$mark" timeout -k "$(seconds "$grace")" 0 /bin/sh "$script") </dev/null &
    task=$!
    # Slurm sends SIGTSTP before it stops a job's processes.
    trap 'trapped="$trapped TSTP " suspended=${suspended:-$(now)}' TSTP
    trap 'trapped="$trapped CONT "; resume' CONT
    trap 'trapped="$trapped ALRM "; check_limit' ALRM
    check_limit
    await_task
    trap : TSTP CONT ALRM
    record="$status $(elapsed) $signalled"
    stop_timer
    stop_leftovers
    echo "$record $programs" >"$job.ended"
}

trap : TERM
{ run 2>&1 >&3 3>&- | keep "$job.err" 3>&-; } 3>&1 | keep "$job.out"
read -r status _ <"$job.ended" && mv "$job.ended" "$job.exit"
exit "${status:-1}"
