# shellcheck shell=bash
# Shared by ./run, ./check and .ci/run, which set $root first. All messages go to standard error.

: "${root:?}"

# wanted_packages PURPOSE...: prints what packages.txt lists for these purposes, one to a line.
wanted_packages() {
    awk -v purposes=" $* " 'NF && index(purposes, " " $1 " ") { for (i = 2; i <= NF; i++) print $i }' \
        "$root/packaging/packages.txt"
}

# present_packages: prints each installed package, and each name that one provides, one to a line.
present_packages() {
    dpkg-query -W -f '${db:Status-Status},${Package},${Provides}\n' | sed -n 's/ ([^)]*)//g; s/^installed,//p' | tr -s ', ' '\n'
}

# Until the first build has succeeded, tells the user of a system without apt what to install.
explain_packages() {
    [[ ! -x $root/build/bin/signalbox || $* != build ]] || return 0
    cat >&2 <<END
This system has no apt, so nothing is installed for you. Signalbox needs GCC 12 or later, CMake, Ninja and Qt 6.4 or later.
Install your distribution's packages for these, which are Debian's names (-dev is -devel on Fedora and openSUSE):
$(wanted_packages "$@" | xargs | fold -s -w 110 | sed 's/^/    /')
END
}

# install_packages PURPOSE...: installs what packages.txt lists for these purposes and the system lacks.
install_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        explain_packages "$@"
        return
    fi
    local package service missing sudo=()
    mapfile -t missing < <(wanted_packages "$@" | grep -vxFf <(present_packages))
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
