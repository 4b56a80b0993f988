#!/usr/bin/env bash
# Builds the libFuzzer program and runs its targets, one at a time: run.sh [SECONDS [TARGET]...]
# The default is ten minutes for each of all. Corpora, logs and any failing input are kept in build/fuzz.
set -euo pipefail
root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
folder=$root/build/fuzz
seconds=${1:-600}
targets=("${@:2}")

cmake -S "$root/tests/fuzz/libfuzzer" -B "$folder" -G Ninja --log-level=WARNING \
    -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 >&2
ninja -C "$folder" -j "$(nproc)" >&2
if ((${#targets[@]} == 0)); then
    all=$(env -u SIGNALBOX_FUZZ "$folder/fuzz")
    mapfile -t targets <<<"$all"
fi

status=0
for target in "${targets[@]}"; do
    mkdir -p "$folder/corpus/$target"
    log=$folder/$target.log
    if SIGNALBOX_FUZZ=$target "$folder/fuzz" "$folder/corpus/$target" -max_total_time="$seconds" -max_len=4096 \
        -timeout=60 -rss_limit_mb=4096 -artifact_prefix="$folder/$target-" >"$log" 2>&1; then
        echo "$target: $(grep '^Done' "$log")"
    else
        echo "$target: FAILED, see $log"
        status=1
    fi
done
exit "$status"
