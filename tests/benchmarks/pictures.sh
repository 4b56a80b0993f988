#!/usr/bin/env bash
# Takes pictures of the window at 1366x768. It needs no display, and build/bin/bench_pictures, which is built with
# -DSIGNALBOX_BENCHMARKS=ON.
#   pictures.sh                           retakes docs/images; build again to get them into the manual
#   pictures.sh demos FOLDER [DEMO]...    every page of every demo, or of these, light and dark
#   pictures.sh forms FOLDER              the forms and dialogs, light and dark
set -euo pipefail
root=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../..
subject=${1:-docs}
folder=${2:-$root/docs/images}
if [[ $subject != docs && $# -lt 2 ]]; then
    echo "usage: pictures.sh [(demos | forms) FOLDER [DEMO]...]" >&2
    exit 2
fi

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
export XDG_CONFIG_HOME=$home XDG_DATA_HOME=$home XDG_STATE_HOME=$home XDG_RUNTIME_DIR=$home
echo '{"screens": [{"name": "laptop", "width": 1366, "height": 768, "logicalDpi": 96}]}' >"$home/screen.json"
export QT_QPA_PLATFORM=offscreen:configfile=$home/screen.json
export QT_LOGGING_RULES=default.warning=false # The offscreen platform warns of each menu and dialog.

mkdir -p "$folder"
"${SIGNALBOX_PROGRAMS:-$root/build/bin}/bench_pictures" "$subject" "$folder" "${@:3}"
# The docs' pictures are compiled into the program, and a palette makes them a third of the size.
if [[ $subject == docs ]] && command -v mogrify >/dev/null; then
    mogrify -strip +dither -colors 256 -define png:format=png8 "$folder"/*.png
fi
