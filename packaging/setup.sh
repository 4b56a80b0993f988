# shellcheck shell=bash
# Shared by ./run, ./check and .ci/run, which set $root first. All messages go to standard error.

: "${root:?}"

# install_packages PURPOSE...: installs what packages.txt lists for these purposes and the system lacks.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not a Debian system: install the equivalents of packaging/packages.txt yourself." >&2
        return
    fi
    local purpose packages package service missing=() sudo=()
    while read -r purpose packages; do
        [[ -n $purpose && " $* " == *" $purpose "* ]] || continue
        for package in $packages; do
            [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
        done
    done <"$root/packaging/packages.txt"
    ((${#missing[@]})) || return 0

    echo "Installing: ${missing[*]}" >&2
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq >&2 </dev/null
    (
        # The tests start their own sshd, munge, Slurm and MariaDB. Installing these must start no service, now or at boot.
        policy=/usr/sbin/policy-rc.d
        if [[ ! -e $policy ]]; then
            trap '"${sudo[@]}" rm -f "$policy"' EXIT
            printf '#!/bin/sh\nexit 101\n' | "${sudo[@]}" install -m 755 /dev/stdin "$policy"
        fi
        "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null || exit
        command -v systemctl >/dev/null || exit 0
        for package in "${missing[@]}"; do
            case $package in
            munge | slurmctld | slurmd | slurmdbd) service=$package ;;
            mariadb-server) service=mariadb ;;
            openssh-server) service=ssh ;;
            *) continue ;;
            esac
            "${sudo[@]}" systemctl --quiet disable "$service" >&2 || true
        done
    )
}

# configure [-DOPTION=VALUE]...: prepares build/, unless it is ready and no option is given.
configure() {
    if (($#)) || [[ ! -f $root/build/build.ninja ]]; then
        cmake -S "$root" -B "$root/build" -G Ninja --log-level=WARNING "$@" >&2
    fi
}

# build TARGET...: builds these targets.
build() {
    ninja -C "$root/build" -j "$(nproc)" "$@" </dev/null | sed '/^ninja: \(Entering\|no work\)/d' >&2
}
