# shellcheck shell=sh
# What the console does where Slurm's commands are, in the folder of records (see job.sh). Each function answers in
# lines of "WORD NAME DETAILS". $prefix begins the name of each of our jobs.
: "${prefix:?}"
unset SQUEUE_ACCOUNT SQUEUE_LICENSES SQUEUE_NAMES SQUEUE_PARTITION SQUEUE_QOS SBATCH_WAIT SBATCH_ARRAY_INX
unset SCANCEL_ACCOUNT SCANCEL_INTERACTIVE SCANCEL_NAME SCANCEL_PARTITION SCANCEL_QOS SCANCEL_STATE SINFO_PARTITION

oneline() {
    printf '%s' "$1" | tr '\n' ' '
}

# enter FOLDER EXPECTED: if a folder that was expected has vanished, the lack of a record there proves nothing.
enter() {
    if ! test -d "$1"; then
        mkdir -p "${1%/*}" && mkdir -m 700 "$1" || exit
        test "$2" = false || : >"$1/recreated"
    fi
    cd "$1" || exit
    test ! -e recreated || echo recreated
}

# store FILE TEXT: a job may be reading the file's last version.
store() {
    printf '%s' "$2" >"$1.new" && mv -f "$1.new" "$1"
}

partitions() {
    text=$(timeout 30 sinfo --noheader --all --format=%R 2>&1) || { echo "down - $(oneline "$text")" && return; }
    echo "partitions - $(oneline "$text")"
}

# log NAME: where Slurm tells a job why it ends. It would take some characters of the folder's path for a pattern.
log() {
    case $(pwd -P) in
    *[%\\]*) echo /dev/null ;;
    *) echo "$1.log" ;;
    esac
}

# submit NAME SCRIPT ARGUMENT...: after one refusal the others are not tried.
submit() {
    test -z "$refused" || { echo "skipped $1" && return; }
    name=$1
    text=$(store "$name.sh" "$2" 2>&1) && shift 2 && id=$(timeout 30 sbatch "$@" 2>sbatch.err </dev/null)
    status=$?
    if test $status = 0; then
        echo "submitted $name $(printf '%s\n' "$id" | tail -n 1)"
    else
        refused=1
        echo "refused $name $status $(oneline "${text:-$(cat sbatch.err)}")"
    fi
}

# From now on the task cannot start. It fails if the task has.
seal() {
    (set -C && echo sealed >"$1.claim") 2>/dev/null
}

# cancel NAME [ID]
cancel() {
    timeout 30 scancel --quiet --user="$(id -u)" "${2:---name=$prefix$1}" >/dev/null 2>&1 && echo "cancelled $1"
}

queue() {
    text=$(timeout 30 squeue --noheader --all --states=all --user="$(id -u)" --format='%j %i %T %P %r' 2>&1) ||
        { echo "down - $(oneline "$text")" && return; }
    printf '%s\n' "$text" | sed -n "s/^$prefix/queued /p"
    echo listed
}

# past NAME [ID]: how a job ended that squeue has forgotten, from the accounts or else from what Slurm told the job.
past() {
    state=$(test -n "$2" && timeout 30 sacct --noheader --allocations --parsable2 --format=State --jobs="$2" 2>/dev/null)
    test -n "$state" || case $(cat "$1.log" 2>/dev/null) in
    *oom[-_]kill*) state=OUT_OF_MEMORY ;;
    *"DUE TO TIME LIMIT"*) state=TIMEOUT ;;
    *"DUE TO PREEMPTION"* | *"DUE TO JOB REQUEUE"*) state=PREEMPTED ;;
    *"DUE TO NODE FAILURE"*) state=NODE_FAIL ;;
    *"CANCELLED AT"*) state=CANCELLED ;;
    esac
    echo "past $1 $(oneline "$state")"
}

records() {
    for name; do
        test -e "$name.claim" || continue
        read -r text <"$name.claim"
        echo "claim $name $text"
        test -e "$name.exit" && read -r text <"$name.exit" && echo "exit $name $text"
        test ! -e "$name.again" || echo "again $name"
    done
}

# output FILE OFFSET MOST: a line with a count, and then so many bytes.
output() {
    size=0
    test ! -f "$1" || size=$(($(wc -c <"$1") - $2))
    test "$size" -le "$3" || size=$3
    test "$size" -gt 0 || { echo 0 && return; }
    echo "$size"
    tail -c "+$(($2 + 1))" "$1" | head -c "$size"
}
