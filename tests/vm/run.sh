#!/usr/bin/env bash
# Tries far memory under real swapping, in an emulated guest that has Debian's kernel, systemd, a disk and no network.
#   run.sh PROGRAMS WORK [TEST]...
# PROGRAMS holds signalbox and signalbox-agent. The kernel is unpacked in WORK, and never installed. The guest sees
# this computer's /usr, read-only. Nothing here needs root, or touches this computer's swap or cgroups.
set -euo pipefail
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
programs=$(readlink -f "$1")
mkdir -p "$2"
work=$(readlink -f "$2")
tests=("${@:3}")
PATH=$PATH:/usr/sbin

if [[ $(uname -m) != x86_64 ]]; then
    echo "The guest runs this computer's programs, and is x86-64." >&2
    exit 1
fi

fetch_kernel() {
    local package
    package=$(apt-cache depends linux-image-amd64 | sed -n 's/^ *Depends: \(linux-image-.*\)/\1/p' | head -n 1)
    kernel=$work/${package:?apt knows no linux-image-amd64; run apt-get update}
    [[ ! -d $kernel ]] || return 0
    rm -rf "$work/download"
    mkdir "$work/download"
    (cd "$work/download" && apt-get download -qq "$package" && dpkg-deb -x ./*.deb files)
    # Debian 13 keeps modules under /usr.
    [[ -d $work/download/files/lib ]] || ln -s usr/lib "$work/download/files/lib"
    depmod -b "$work/download/files" "${package#linux-image-}"
    mv "$work/download/files" "$kernel"
    rm -rf "$work/download"
}

make_initramfs() {
    local tree=$work/initramfs module
    rm -rf "$tree"
    mkdir -p "$tree"/{bin,modules,guest/etc}
    cp "$(command -v busybox)" "$tree/bin"
    cp "$here/init.sh" "$tree/init"
    modprobe -d "$kernel" -S "${kernel##*/linux-image-}" -C /dev/null --show-depends \
        -a virtio_pci virtio_blk 9pnet_virtio 9p crc32c_generic ext4 |
        awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
        cp "$module" "$tree/modules"
        basename "$module" >>"$tree/modules/order"
    done
    cp -a /etc/{alternatives,ld.so.cache,login.defs,os-release} "$tree/guest/etc"
    (cd "$tree" && find . | cpio --quiet -o -H newc -R 0:0) >"$work/initramfs.cpio"
}

# boot CGROUP_VERSION TEST...
boot() {
    local options="console=ttyS0 quiet panic=-1 systemd.show_status=error systemd.unit=check.service"
    local share=security_model=none,readonly=on,multidevs=remap
    [[ $1 == 2 ]] || options+=" systemd.unified_cgroup_hierarchy=0 SYSTEMD_CGROUP_ENABLE_LEGACY_FORCE=1"
    rm -f "$work/disk" "$work/verdict"
    truncate -s 3G "$work/disk"
    mkfs.ext4 -q -O ^has_journal "$work/disk"
    timeout --foreground 1h qemu-system-x86_64 -accel tcg -m 1G -nodefaults -nic none -display none -no-reboot \
        -serial stdio -serial "file:$work/verdict" -drive "file=$work/disk,format=raw,if=virtio,cache=unsafe" \
        -virtfs "local,path=/usr,mount_tag=usr,$share" -virtfs "local,path=$programs,mount_tag=programs,$share" \
        -virtfs "local,path=$here,mount_tag=checks,$share" -kernel "$kernel"/boot/vmlinuz-* \
        -initrd "$work/initramfs.cpio" -append "$options checks=\"${*:2}\"" </dev/null
    rm -f "$work/disk"
    grep -q passed "$work/verdict"
}

((${#tests[@]})) || tests=(Version2 Version1)
if printf '%s\n' "${tests[@]}" | grep -qvxE 'Version[12](\.\w+)?'; then
    echo "Name tests as Version2, Version1 or Version2.test_NAME; see tests/vm/checks.py." >&2
    exit 2
fi
fetch_kernel
make_initramfs
status=0
for version in 2 1; do
    mapfile -t chosen < <(printf '%s\n' "${tests[@]}" | grep "^Version$version")
    ((${#chosen[@]} == 0)) || boot "$version" "${chosen[@]}" || status=1
done
exit "$status"
