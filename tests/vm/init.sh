#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process. It lays out a root on the empty disk, round the host's /usr, and hands over to systemd.
set -eu
/bin/busybox --install -s /bin
mkdir -p /dev /new
mount -t devtmpfs dev /dev
while read -r module; do
    case $module in
    *.xz) unxz "/modules/$module" ;;
    esac
    insmod "/modules/${module%.xz}" 2>/dev/null || true # Some are for processors that are not emulated.
done </modules/order

mount -t ext4 /dev/vda /new
cd /new
cp -a /guest/etc .
mkdir -p usr opt/programs opt/checks dev proc sys run tmp root var/lib var/log etc/pam.d etc/systemd/system
chmod 1777 tmp
for folder in bin sbin lib lib64; do
    ln -s "usr/$folder" "$folder"
done
for share in usr opt/programs opt/checks; do
    mount -t 9p -o trans=virtio,ro,cache=loose,msize=512000 "${share#*/}" "$share"
done

cat >etc/passwd <<END
root:x:0:0::/root:/bin/bash
sshd:x:100:100::/run/sshd:/bin/false
messagebus:x:101:101::/:/bin/false
END
# Each check has a user of its own, whose systemd therefore starts afresh.
for id in $(seq 1000 1019); do
    echo "user$id:x:$id:$id::/home/user$id:/bin/bash" >>etc/passwd
done
awk -F: '{ print $1 ":x:" $4 ":" }' etc/passwd >etc/group
echo "127.0.0.1 localhost" >etc/hosts
: >etc/machine-id
ln -s /dev/null etc/systemd/system/proc-sys-fs-binfmt_misc.automount
for service in sshd systemd-user; do
    printf '%s required pam_permit.so\n' auth account >"etc/pam.d/$service"
    echo "session optional pam_systemd.so" >>"etc/pam.d/$service"
done

# The kernel passes on the option checks=... as a variable.
cat >etc/systemd/system/check.service <<END
[Unit]
Requires=dbus.service systemd-logind.service
After=dbus.service systemd-logind.service
SuccessAction=poweroff-immediate
FailureAction=poweroff-immediate

[Service]
Type=oneshot
ExecStart=/usr/bin/python3 -B -u /opt/checks/checks.py -v ${checks:?}
ExecStart=/bin/sh -c 'echo passed >/dev/ttyS1'
StandardOutput=tty
TTYPath=/dev/console
END
exec switch_root /new /usr/lib/systemd/systemd
