#!/bin/sh
# Every call of ssh. Arguments: SOCKET CONFIG HOST, then those of ssh.
# SOCKET is for our own shared connection. SOCKET.refused holds the time before which no login is tried, the length of
# that pause, and what ssh said. An idle connection is kept for $SIGNALBOX_SSH_PERSIST seconds, else for 10.
socket=$1 config=$2 host=$3
shift 3
command -v ssh >/dev/null || { echo "ssh is not installed" >&2; exit 255; }
# shellcheck disable=SC2029 # The caller has quoted the command.
plain_ssh() { ssh ${config:+-F "$config"} "$@"; }

# ssh's own messages are kept apart from the command's, in a file that has no name to leave behind.
exec 7>"$socket.$$" && rm -f "$socket.$$" || exit 255
log=/proc/$$/fd/7

control='' jump='' proxy=''
while read -r key value; do
    case $key in
    controlpath) control=$value ;;
    proxyjump) jump=$value ;;
    proxycommand) proxy=$value ;;
    esac
done <<END
$(plain_ssh -G -- "$host" 2>/dev/null </dev/null)
END

# The user's own master connection may be the only way in, as at a site with two-factor login.
if test -n "$control" && plain_ssh -O check -- "$host" 2>/dev/null </dev/null; then
    set -- -oControlMaster=no "$@"
else
    set -- -oControlMaster=auto -oControlPersist="${SIGNALBOX_SSH_PERSIST:-10}" -oControlPath="$socket" "$@"
fi

not_before=0 pause=0
if test -s "$socket.refused"; then
    read -r not_before pause <"$socket.refused"
    if test "$(date +%s)" -lt "$not_before"; then
        # Only a connection that is open already can be used.
        plain_ssh -oProxyCommand=false -E "$log" "$@" && exit
        status=$?
        test $status -ne 255 || sed 1d "$socket.refused" >&2
        exit $status
    fi
    # This call tries for all.
    sed -i "1s/.*/$(($(date +%s) + 30)) $pause/" "$socket.refused"
fi

# ssh passes BatchMode to no jump host, and drops what a proxy prints once the connection is to persist.
batch=no
test "$SSH_ASKPASS_REQUIRE" = force || export SSH_ASKPASS_REQUIRE=never batch=yes
if test -n "$jump"; then
    last=${jump##*,} earlier=${jump%,*}
    last=${last#ssh://}
    if test "$earlier" = "$jump"; then earlier=; else earlier="-J '$earlier'"; fi
    port=${last##*:}
    case $port in "$last" | *[!0-9]*) port= ;; *) last=${last%:*} ;; esac
    last=$(printf %s "$last" | tr -d '[]')
    export SHELL=/bin/sh SIGNALBOX_SSH_CONFIG="$config"
    set -- -oProxyCommand="ssh ${config:+-F \"\$SIGNALBOX_SSH_CONFIG\"} -oBatchMode=$batch -oLogLevel=INFO \
$earlier ${port:+-p $port} -W '[%h]:%p' -- '$last' 2>>$log" "$@"
elif test -n "$proxy"; then
    case ${SHELL:-/bin/sh} in */sh | */bash | */dash | */ksh | */zsh) set -- -oProxyCommand="2>>$log $proxy" "$@" ;; esac
fi

plain_ssh -oLogLevel=INFO -E "$log" "$@"
status=$?
if test $status -eq 255 &&
    reason=$(grep -E 'Permission denied \(|Too many authentication failures|Authentication failed' "$log"); then
    pause=$((pause == 0 ? 120 : pause < 960 ? pause * 2 : pause))
    printf '%s\n' "$(($(date +%s) + pause)) $pause" "$(printf '%s\n' "$reason" | head -n 1)" \
        "a run waits $((pause / 60)) minutes before it logs in again, since sites ban repeated failures" >"$socket.$$"
    sed 1d "$socket.$$" >&2
    mv -f "$socket.$$" "$socket.refused"
else
    test "$pause" -eq 0 || rm -f "$socket.refused"
    test ! -s "$log" || cat "$log" >&2
fi
exit $status
