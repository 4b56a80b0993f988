# shellcheck shell=sh
# More functions like those of slurm/login.sh, for the records of pilot.sh.

pilot_records() {
    ls >/dev/null # A network file system then forgets that a file was missing.
    for name; do
        records "$name"
        test ! -e "$name.nodes" || echo "nodes $name $(cat "$name.nodes")"
        test ! -s "$name.log" || printf 'said %s %s\n' "$name" "$(oneline "$(grep . "$name.log" | tail -n 3)")"
    done
}

# await_start NAME...: succeeds once any of them has begun, and fails after two minutes. It looks often at first. What
# it prints ends it if the console has gone.
await_start() {
    looks=0
    while test $((looks += 1)) -le 420 && echo && ls >/dev/null; do
        for name; do
            test ! -e "$name.nodes" || return 0
        done
        if test $looks -le 200; then sleep 0.05; else sleep 0.5; fi
    done
    return 1
}
