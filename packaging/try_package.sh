#!/usr/bin/env bash
# Unpacks a .deb into a temporary folder and uses it from there: a demo, a live run and a report.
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
echo "${package##*/} runs a demo, a live run and a report. It depends on: $(dpkg-deb --field "$package" Depends)"
