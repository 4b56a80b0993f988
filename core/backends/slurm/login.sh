# shellcheck shell=sh
# What the console does where Slurm's commands are, in the folder of records (see job.sh). Each function answers in
# lines of "WORD NAME DETAILS". $prefix begins the name of each of our jobs. $cluster is the option that names
# another cluster, or empty.
: "${prefix:?}" "${cluster?}"
unset SQUEUE_ACCOUNT SQUEUE_LICENSES SQUEUE_NAMES SQUEUE_PARTITION SQUEUE_QOS SBATCH_WAIT SBATCH_ARRAY_INX
unset SCANCEL_ACCOUNT SCANCEL_INTERACTIVE SCANCEL_NAME SCANCEL_PARTITION SCANCEL_QOS SCANCEL_STATE SINFO_PARTITION

oneline() {
    printf '%s' "$1" | tr '\n' ' '
}

# enter FOLDER STATE: STATE is "new" if the working folder may be made, "unmade" if only the folder of records may,
# "expected" if an earlier console made that, and "seen" if this one has been in it. Once it has had to be made again,
# the lack of a record there proves nothing.
enter() {
    if ! test -d "$1"; then
        test "$2" != new || mkdir -p "${1%/*}" || exit
        above=${1%/*}
        until test -d "${above:-/}"; do above=${above%/*}; done
        # Where it could not even be made, a file system is more likely out of reach for a while.
        if test -w "${above:-/}"; then
            test "$above" = "${1%/*}" || { echo "vanished workdir" && exit; }
            test "$2" != seen || { echo "vanished records" && exit; }
        fi
        mkdir -m 700 "$1" || exit
        case $2 in expected | seen) : >"$1/recreated" ;; esac
    fi
    cd "$1" || exit
    test ! -e recreated || echo recreated
}

# store FILE TEXT: a job may be reading the file's last version.
store() {
    printf '%s' "$2" >"$1.new" && mv -f "$1.new" "$1"
}

# The default partition has a star.
partitions() {
    text=$(timeout 30 sinfo ${cluster:+"$cluster"} --noheader --all --format=%P 2>&1) ||
        { echo "down - $(oneline "$text")" && return; }
    echo "partitions - $(oneline "$(printf '%s\n' "$text" | grep -v '^CLUSTER: ')")"
    echo "preferred - $(oneline "$SBATCH_PARTITION")"
}

# log NAME: where Slurm tells a job why it ends. It would take some characters of the folder's path for a pattern.
log() {
    case $(pwd -P) in
    *[%\\]*) echo /dev/null ;;
    *) echo "$1.log" ;;
    esac
}

# submit NAME SCRIPT ARGUMENT...: SCRIPT, unless empty, is kept as NAME.sh. After one refusal the others are not tried.
submit() {
    test -z "$refused" || { echo "skipped $1" && return; }
    name=$1
    text=$(test -z "$2" || store "$name.sh" "$2" 2>&1) && shift 2 &&
        id=$(timeout 30 sbatch ${cluster:+"$cluster"} "$@" 2>sbatch.err </dev/null)
    status=$?
    if test $status = 0; then
        echo "submitted $name $(printf '%s\n' "$id" | tail -n 1)"
    else
        refused=1
        printf 'refused %s %s %s\n' "$name" $status "$(oneline "${text:-$(cat sbatch.err)}")"
    fi
}

# From now on the task cannot start. It fails if the task has.
seal() {
    (set -C && echo sealed >"$1.claim") 2>/dev/null
}

# cancel NAME [ID]
cancel() {
    timeout 30 scancel ${cluster:+"$cluster"} --quiet --user="$(id -u)" --name="$prefix$1" ${2:+"$2"} >/dev/null 2>&1 &&
        echo "cancelled $1"
}

# Starts, ends and the time of the listing, are seconds since 1970.
queue() {
    text=$(SLURM_TIME_FORMAT=%s timeout 30 squeue ${cluster:+"$cluster"} --noheader --all --states=all \
        --user="$(id -u)" --format='%j %i %T %P %r|%S,%e' 2>&1) || { echo "down - $(oneline "$text")" && return; }
    printf '%s\n' "$text" | sed -n "s/^$prefix/queued /p"
    echo "listed - $(date +%s)"
}

# past NAME [ID]: how a job ended, from the accounts, from the controller, and from what Slurm told the job.
past() {
    if test -n "$2"; then
        text=$(timeout 30 sacct ${cluster:+"$cluster"} --noheader --parsable2 --units=M --name="$prefix$1" \
            --jobs="$2" --format=State,ExitCode,MaxRSS,ReqMem 2>/dev/null) &&
            echo "accounts $1 $(printf '%s' "$text" | tr '\n' ';')"
        echo "status $1 $(timeout 30 squeue ${cluster:+"$cluster"} --noheader --states=all --name="$prefix$1" \
            --jobs="$2" --Format=exit_code 2>/dev/null | tail -n 1)"
    fi
    case $(cat "$1.log" 2>/dev/null) in
    *oom[-_]kill* | *"xceeded job memory limit"* | *"exceeded memory limit"*) told=OUT_OF_MEMORY ;;
    *"DUE TO TIME LIMIT"*) told=TIMEOUT ;;
    *"DUE TO PREEMPTION"* | *"DUE TO JOB REQUEUE"*) told=PREEMPTED ;;
    *"DUE TO NODE FAILURE"*) told=NODE_FAIL ;;
    *"CANCELLED AT"*) told=CANCELLED ;;
    *) told= ;;
    esac
    echo "past $1 $told"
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
