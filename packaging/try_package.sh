#!/usr/bin/env bash
# Unpacks a .deb into a temporary folder and uses it from there: a demo, a live run, a report, and the README's
# sweep and Python example, exactly as the packaged README prints them.
set -euo pipefail
package=$(readlink -f "${1:?usage: try_package.sh PACKAGE.deb}")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
dpkg-deb --extract "$package" root
export HOME=$folder XDG_DATA_HOME=$folder XDG_CONFIG_HOME=$folder XDG_STATE_HOME=$folder
unset DISPLAY WAYLAND_DISPLAY

desktop-file-validate root/usr/share/applications/signalbox.desktop
if ldd root/usr/bin/signalbox-agent >/dev/null 2>&1; then
    echo "The agent needs shared libraries." >&2
    exit 1
fi
root/usr/bin/signalbox run demo:continuum --session demo.signalbox >/dev/null
root/usr/bin/signalbox report demo.signalbox --output report.pdf
printf 'command\necho ran >proof\n' >tasks.csv
root/usr/bin/signalbox run --trace tasks.csv --live >/dev/null
[[ -s report.pdf && $(<proof) == ran ]]

# From here on, only what the package installs can be found, and each example starts in an empty folder.
unset SIGNALBOX SIGNALBOX_PROGRAMS
export PATH=$folder/root/usr/bin:/usr/bin:/bin PYTHONPATH=$folder/root/usr/lib/python3/dist-packages
readme=$folder/root/usr/share/doc/signalbox/README.md
grep -m1 '^signalbox each' "$readme" >sweep.sh
awk '/^```python/ { inside = 1; next } inside && /^```/ { exit } inside' "$readme" >example.py
mkdir sweep python

# Fails unless the command succeeds in the folder, prints something, and leaves a run whose tasks all completed.
try_example() (
    cd "$1"
    "${@:2}" </dev/null >../printed
    [[ -s ../printed ]]
    signalbox status --json |
        python3 -c 'import json, sys; t = json.load(sys.stdin)["tasks"]; sys.exit(not 0 < t["completed"] == t["total"])'
)
try_example sweep bash ../sweep.sh
try_example python python3 ../example.py
signalbox-snakemake-status --help >/dev/null

echo "${package##*/} runs a demo, a live run, a report and the README's examples."
echo "It depends on: $(dpkg-deb --field "$package" Depends)"
