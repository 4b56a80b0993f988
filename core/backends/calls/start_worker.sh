# shellcheck shell=sh
# Becomes a worker. $1 is the submitter's version of Python, the only one that runs its bytecode; $2 is its interpreter.
signalbox_version=$1
if test -n "${SIGNALBOX_PYTHON-}"; then
    set -- "$SIGNALBOX_PYTHON"
elif test "$(command -v python3)" != "${SIGNALBOX_PLAIN_PYTHON-}"; then
    set -- python3 # The set-up has chosen it.
else
    set -- "$2" "python$1" python3
fi
unset SIGNALBOX_PLAIN_PYTHON
for signalbox_python in "$@"; do
    signalbox_found=$("$signalbox_python" -S -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null) || continue
    test "$signalbox_found" != "${signalbox_version:-$signalbox_found}" || exec "$signalbox_python" -c '
import sys
sys.path = [entry for entry in sys.path if entry]
import binascii
requests = open(3, "rb", 1 << 16)
exec(compile(binascii.a2b_base64(requests.readline()), "<signalbox worker>", "exec"), {"__name__": "signalbox_worker"})
'
done
echo "Python $signalbox_version, which the call needs, was not found: $signalbox_python is ${signalbox_found:-missing}." \
    "Choose one with the endpoint's setup, or with SIGNALBOX_PYTHON in its env." >&2
exit 127
