#!/bin/sh
# A pilot's batch script, and the ways to its agents. It runs in the folder of records, beside a copy of the agent.
#   settings     the endpoint's environment, and $cluster as in slurm/login.sh
#   NAME.claim   made once, by the job that may be this pilot (its id) or by the console ("sealed": none may)
#   NAME.nodes   "NODE=ADDRESS ...", once the job has begun
#   NAME.log     what the job and Slurm have to say
#   NAME/N       the folder of the agent on its node N, counted from 0 in NAME.nodes
# shellcheck disable=SC1091,SC2154

# Our copy does not run on another architecture, or from a file system that is mounted noexec.
agent() {
    ./signalbox-agent --help >/dev/null 2>&1 && exec ./signalbox-agent "$@"
    command -v signalbox-agent >/dev/null && exec signalbox-agent "$@"
    ./signalbox-agent --help >&2
    echo "The copy of signalbox-agent in $PWD cannot run on $(uname -n), and none is on the PATH." >&2
    exit 126
}

# variables PATTERN: the names in the environment that match.
variables() {
    env | sed -n 's/^\([A-Za-z_][A-Za-z0-9_]*\)=.*/\1/p' | grep -E "$1"
}

# job NAME IDLE
job() {
    # Slurm starts a job in /tmp if its folder has gone.
    case ${PWD##*/} in .signalbox-*) ;; *) exit 1 ;; esac
    (set -C && echo "$SLURM_JOB_ID" >"$1.claim") 2>/dev/null || exit 1
    exec >>"$1.log" 2>&1
    # A site may hide its nodes from sinfo.
    nodes=$(unset SINFO_PARTITION && timeout 20 sinfo --noheader --all --Node --nodes="$SLURM_JOB_NODELIST" \
        --format=%N=%o 2>/dev/null | sort -u | tr '\n' ' ')
    test -n "$nodes" || nodes=$(scontrol show hostnames 2>/dev/null | tr '\n' ' ')
    : "${nodes:=$SLURMD_NODENAME}"
    echo "$nodes" >"$1.nodes.new" && mv "$1.nodes.new" "$1.nodes" || exit
    test "${SLURM_JOB_NUM_NODES:-1}" -gt 1 || node "$1" "$2" "$nodes"
    exec srun --overlap --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 \
        --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --cpu-bind=none --mpi=none --export=ALL --kill-on-bad-exit=1 \
        --wait=10 /bin/sh pilot.sh node "$1" "$2" "$nodes"
}

# node NAME IDLE NODES
node() {
    index=0
    for entry in $3; do
        test "${entry%%=*}" != "$SLURMD_NODENAME" || break
        index=$((index + 1))
    done
    # These tell of the pilot's step or size, which a task would take for its own.
    step='STEP|SRUN_|CPU_BIND|PMI|MPI_|PROCID|LOCALID|NODEID|GTIDS|LAUNCH_NODE|DISTRIBUTION'
    size='MEM_|NTASKS|NPROCS|TASK|CPUS_|GPUS|TRES_PER|NNODES|JOB_NUM_NODES'
    # shellcheck disable=SC2046
    unset $(variables "^(PMIX?_|SRUN_|SLURM_($step|$size))")
    export SLURM_OVERLAP=1
    agent pilot "$1/$index" "$2" </dev/null
}

# relay FOLDER JOB NODE
relay() {
    . ./settings
    # The console may be in a job of its own, and srun takes many variables for options.
    # shellcheck disable=SC2046
    unset $(variables '^(SLURM|SRUN)_' | grep -Ev '^SLURM_(CONF|JWT)')
    exec srun ${cluster:+"$cluster"} --jobid="$2" --job-name=signalbox-relay --overlap --nodes=1 --ntasks=1 \
        --nodelist="$3" --cpus-per-task=1 --mem=0 --gres=none --cpu-bind=none --mpi=none --unbuffered --quiet \
        /bin/sh pilot.sh agent attach "$1"
}

# records FOLDER
records() {
    . ./settings
    agent records "$1"
}

"$@"
