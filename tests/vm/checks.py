"""What ./check vm tries in its guest, with the real signalbox. Where it is refused, its advice is followed."""

import json
import os
import time
import unittest
from pathlib import Path

from guest import Finished, User, as_root, commands_in, run, start_sshd, swapped_bytes

MIB = 1 << 20
WORKLOAD = "python3 -B /opt/checks/workload.py"
LIVE = "signalbox run s.yaml --live --json"


def scenario(tasks: str, endpoint: str = "") -> str:
    """Two tasks of the function `f` fit on the node only with 60% of their memory local."""
    return f"""
strategy: far-uniform
endpoints: [{{name: node, cpus: 3, memory: 96MiB, far_memory: 64MiB, {endpoint}}}]
functions: [{{name: f, memory: 80MiB, far: {{min_ratio: 0.5, duration_polynomial: [-20, 40]}}}}]
tasks: {tasks}
"""


TRIVIAL = scenario("[{function: f, command: 'true'}]")
RESIZED = f"""
  - {{function: f, command: {WORKLOAD} resized 64}}
  - {{id: gate, command: 'until test -e alone; do sleep 0.5; done'}}
  - {{function: f, after: gate, command: 'until test -e squeezed; do sleep 0.5; done'}}"""


def setUpModule() -> None:
    print(f"Linux {os.uname().release}, {as_root('systemctl --version').splitlines()[0]}")
    start_sshd()


class FarMemoryCase(unittest.TestCase):
    def setUp(self) -> None:
        self.user = User()
        self.write(TRIVIAL)
        as_root("""swapon --show=NAME --noheadings | grep -qx /var/swap || {
            fallocate -l 512M /var/swap; chmod 600 /var/swap; mkswap -q /var/swap; swapon /var/swap; }""")

    def write(self, text: str) -> None:
        (self.user.home / "s.yaml").write_text(text)

    def succeeds(self, finished: Finished) -> Finished:
        self.assertEqual(finished.returncode, 0, finished.stderr + finished.stdout)
        return finished

    def refused(self, finished: Finished, cause: str) -> str:
        """Returns the advice."""
        self.assertEqual(finished.returncode, 3, finished.stderr + finished.stdout)
        self.assertIn(cause, finished.stderr)
        return finished.stderr

    def check_resizing(self, finished: Finished, before: tuple[int, int]) -> str:
        """After a run of RESIZED. Returns the cgroup of its first task."""
        far = json.loads(self.succeeds(finished).stdout)["far_memory"]
        alone, squeezed, released = (json.loads((self.user.home / phase).read_text())
                                     for phase in ("alone", "squeezed", "released"))
        kernel_in, kernel_out = (now - then for now, then in zip(swapped_bytes(), before))
        for name, seen in (("alone", alone), ("squeezed", squeezed), ("released", released)):
            figures = (f"{key} {seen[key] / MIB:.1f} MiB" for key in ("limit", "local", "far"))
            print(f"\n  {name:9}", ", ".join(figures), end="")
            self.assertLessEqual(seen["local"], seen["limit"] + MIB)
        print(f"\n  reported  out {far['bytes_out'] / MIB:.1f} MiB, in {far['bytes_in'] / MIB:.1f} MiB, "
              f"at most {far['peak_pages']} far pages"
              f"\n  kernel    out {kernel_out / MIB:.1f} MiB, in {kernel_in / MIB:.1f} MiB")
        self.assertEqual([seen["limit"] for seen in (alone, squeezed, released)], [80 * MIB, 48 * MIB, 80 * MIB])
        self.assertEqual(alone["far"], 0)
        self.assertGreater(squeezed["far"], 16 * MIB)
        self.assertGreater(released["local"], 64 * MIB)
        self.assertLess(released["far"], squeezed["far"] / 2)
        self.assertEqual(far["source"], "measured")
        self.assertAlmostEqual(far["peak_bytes"], squeezed["far"], delta=6 * MIB)
        self.assertGreater(min(far["bytes_in"], far["bytes_out"]), 16 * MIB)
        self.assertAlmostEqual(far["bytes_in"], kernel_in, delta=MIB)
        self.assertAlmostEqual(far["bytes_out"], kernel_out, delta=MIB)
        return str(alone["cgroup"])


class Version2(FarMemoryCase):
    def check_scope(self, cgroup: str) -> None:
        self.assertRegex(cgroup, rf"/user@{self.user.id}\.service/.*signalbox-\w+\.scope/signalbox-\d+")
        scope = Path("/sys/fs/cgroup" + cgroup.removeprefix("0::")).parent
        for _ in range(60):
            if not scope.exists():
                return
            time.sleep(0.5)
        self.fail(f"{scope} is still there")

    def test_limits_a_task_in_a_scope_of_the_users_systemd(self) -> None:
        as_root(f"loginctl enable-linger {self.user.name}")
        self.write(scenario(RESIZED))
        before = swapped_bytes()
        finished = self.user.login(f"{LIVE} --session s.signalbox")
        self.check_scope(self.check_resizing(finished, before))
        self.assertNotIn("linger", finished.stderr)
        self.succeeds(self.user.login("signalbox report s.signalbox --output report.html"))
        report = (self.user.home / "report.html").read_text()
        self.assertIn("Most far pages, measured", report)
        self.assertNotIn("odelled", report)

    def test_limits_a_task_on_an_ssh_host(self) -> None:
        self.write(scenario(RESIZED, f"backend: ssh, hosts: [{self.user.name}@localhost], workdir: {self.user.home}"))
        before = swapped_bytes()
        finished = run(["bash"], f"cd /root; HOME=/root signalbox run {self.user.home}/s.yaml --live --json")
        self.check_scope(self.check_resizing(finished, before))
        self.assertIn("loginctl enable-linger", finished.stderr)

    def test_measures_a_slowdown_curve(self) -> None:
        finished = self.succeeds(self.user.login(f"signalbox slowdown --repeat 3 {WORKLOAD} skewed 64"))
        print(f"\n{finished.stdout}{finished.stderr}")
        table, profile = finished.stdout.split("\n\n")
        times = [float(row.split()[3]) for row in table.splitlines()[1:]]
        self.assertEqual(len(times), 6)
        self.assertGreater(times[-1], 1.5 * times[0])
        function = "".join(f"    {line}\n" for line in profile.splitlines())
        self.write(f"endpoints: [{{name: node}}]\nfunctions:\n  - name: f\n{function}tasks: [{{function: f}}]")
        simulated = json.loads(self.succeeds(self.user.login("signalbox run s.yaml --json")).stdout)
        self.assertAlmostEqual(simulated["makespan_s"], float(table.splitlines()[1].split()[6]), delta=0.01)

    def test_says_when_swap_runs_out(self) -> None:
        as_root(f"systemctl set-property user-{self.user.id}.slice MemorySwapMax=12M")
        finished = self.user.login(f"signalbox slowdown --ratios 0.95,0.9,0.5 --time 40s {WORKLOAD} skewed 64")
        self.succeeds(finished)
        self.assertIn("memory.swap.max allows no more swap", finished.stderr)
        self.assertRegex(finished.stderr, r"At a ratio of 0\.5 .* the command timed out")
        self.assertIn("min_ratio: 0.9,", finished.stdout)

    def test_advice_without_swap(self) -> None:
        as_root("swapoff --all")
        as_root(commands_in(self.refused(self.user.login(LIVE), "There is no swap")))
        self.succeeds(self.user.login(LIVE))

    def test_advice_where_swap_is_forbidden(self) -> None:
        as_root(f"systemctl set-property user-{self.user.id}.slice MemorySwapMax=0; sysctl vm.swappiness=0")
        advice = self.refused(self.user.login(LIVE), "memory.swap.max allows no swap")
        self.assertIn("swappiness is 0", advice)
        as_root(commands_in(advice))
        self.succeeds(self.user.login(LIVE))

    def test_advice_where_memory_is_not_delegated(self) -> None:
        as_root("""mkdir -p /etc/systemd/system/user@.service.d
            printf '[Service]\\nDelegate=\\nDelegate=pids\\n' >/etc/systemd/system/user@.service.d/no-memory.conf
            printf '[Manager]\\nDefaultMemoryAccounting=no\\n' >/etc/systemd/system.conf
            systemctl daemon-reexec""")
        as_root(commands_in(self.refused(self.user.login(LIVE), "the memory controller is not delegated")))
        as_root(f"systemctl stop user@{self.user.id}.service")
        self.succeeds(self.user.login(LIVE))

    def test_advice_without_a_login(self) -> None:
        linger, by_hand = self.refused(self.user.without_login(LIVE), "systemd gives no cgroup").split("Otherwise")
        self.succeeds(self.user.without_login(LIVE, first=commands_in(by_hand)))
        as_root(commands_in(linger) + f"systemctl start user@{self.user.id}.service")
        self.succeeds(self.user.without_login(LIVE))


class Version1(FarMemoryCase):
    def test_limits_a_task_in_a_cgroup_made_by_hand(self) -> None:
        advice = self.refused(self.user.login(LIVE), "It never does under cgroup v1")
        self.write(scenario(RESIZED))
        before = swapped_bytes()
        cgroup = self.check_resizing(self.user.without_login(LIVE, first=commands_in(advice)), before)
        self.assertRegex(cgroup, r":memory:/signalbox/signalbox-\d+")


if __name__ == "__main__":
    unittest.main()
