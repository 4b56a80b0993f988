"""The guest as its administrator and its users see it. Only for the guest: this changes swap and cgroups."""

import itertools
import mmap
import re
import subprocess
import sys
from pathlib import Path

KEY = "/etc/ssh/key"
PATH = "/opt/programs:/usr/sbin:/usr/bin"
Finished = subprocess.CompletedProcess[str]

if "systemd.unit=check.service" not in Path("/proc/cmdline").read_text():
    sys.exit("This runs only in the guest of ./check vm.")


def run(argv: list[str], script: str = "") -> Finished:
    return subprocess.run(argv, input=script, capture_output=True, text=True, timeout=1800, env={"PATH": PATH})


def as_root(script: str) -> str:
    finished = run(["bash", "-e"], script)
    if finished.returncode != 0:
        raise RuntimeError(f"{script}\n{finished.stderr}")
    return finished.stdout


def start_sshd() -> None:
    """On loopback, with one key for every user. Its logins go through pam_systemd, as they do on a real host."""
    as_root(f"""
        mkdir -p /etc/ssh /run/sshd
        ssh-keygen -q -t ed25519 -N '' -f {KEY}
        printf '%s\\n' 'ListenAddress 127.0.0.1' 'HostKey {KEY}' 'AuthorizedKeysFile {KEY}.pub' 'UsePAM yes' \\
            'KexAlgorithms curve25519-sha256' >/etc/ssh/sshd_config
        echo "localhost $(cat {KEY}.pub)" >/etc/ssh/ssh_known_hosts
        echo 'IdentityFile {KEY}' >/etc/ssh/ssh_config
        /usr/sbin/sshd""")


def commands_in(advice: str) -> str:
    """The commands of Signalbox's advice, as a script for root."""
    return 'sudo() { "$@"; }\n' + "".join(re.findall(r"^    (.*\n)", advice, re.MULTILINE))


def swapped_bytes() -> tuple[int, int]:
    """In and out, since the guest started."""
    counters = dict(line.split() for line in Path("/proc/vmstat").read_text().splitlines())
    return int(counters["pswpin"]) * mmap.PAGESIZE, int(counters["pswpout"]) * mmap.PAGESIZE


class User:
    """An ordinary user who has not logged in before."""

    ids = itertools.count(1000)

    def __init__(self) -> None:
        self.id = next(User.ids)
        self.name = f"user{self.id}"
        self.home = Path("/home") / self.name
        as_root(f"install -d -o {self.name} {self.home}")

    def login(self, command: str) -> Finished:
        return run(["ssh", f"{self.name}@localhost", f"PATH={PATH} LANG=C.UTF-8 {command}"])

    def without_login(self, command: str, first: str = "") -> Finished:
        """As from cron or su. Root runs `first` in the same shell."""
        return run(["bash", "-e"], f"{{ :\n{first}\n}} >&2; cd {self.home}; HOME={self.home} LANG=C.UTF-8 "
                                   f"setpriv --reuid {self.id} --regid {self.id} --clear-groups {command}")
