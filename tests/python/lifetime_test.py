"""However either side ends, the other neither hangs nor stays behind."""

import concurrent.futures
import gc
import os
import signal
import unittest
from pathlib import Path

import signalbox
from support import PATIENCE, SETTINGS, Case, command, eventually, hold, holder, is_running, status

PRELUDE = """
import os, time, signalbox
from support import SETTINGS, hold, holder

def start():
    pool = signalbox.Executor(1, session="s.signalbox", settings=SETTINGS)
    with open("console", "w") as file:
        print(pool._run.console._process.pid, file=file)
    return pool, [pool.submit(hold) for _ in range(3)]
"""


def parent_of(process):
    return int(Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2].split()[1])


class Lifetime(Case):
    def assert_stopped(self, worker):
        eventually(lambda: not is_running(worker) and not is_running(int(Path("console").read_text())))
        found = status("s.signalbox")
        self.assertEqual((found["state"], found["tasks"]["completed"]), ("stopped", 0))

    def test_ctrl_c_stops_the_run(self):
        for ending in ["with start()[0]: ready(); time.sleep(600)", "with start()[0]: ready()",
                       "pool, futures = start(); ready(); futures[0].result()"]:
            with self.subTest(ending):
                for name in ["held", "ready"]:
                    Path(name).unlink(missing_ok=True)
                script = self.start_script(f"{PRELUDE}\ndef ready(): open('ready', 'w').close()\n{ending}")
                worker = holder()
                eventually(Path("ready").exists)
                os.killpg(script.pid, signal.SIGINT)
                self.assertIn("KeyboardInterrupt", script.communicate(timeout=PATIENCE)[1])
                self.assert_stopped(worker)

    def test_a_ctrl_c_that_is_caught_spares_the_run(self):
        script = self.start_script(PRELUDE + "pool, futures = start()\ntry:\n print(flush=True); time.sleep(600)\n"
                                   "except KeyboardInterrupt:\n open('go', 'w').close(); print(futures[2].result())")
        script.stdout.readline()
        holder()
        os.killpg(script.pid, signal.SIGINT)
        self.assertEqual(script.communicate(timeout=PATIENCE), ("held\n", ""))

    def test_the_run_stops_with_a_killed_program_although_its_fork_lives(self):
        script = self.start_script(PRELUDE + "pool, _ = start()\nhold('fork') if os.fork() == 0 else time.sleep(600)")
        worker, fork = holder(), holder("fork")
        self.addCleanup(os.kill, fork, signal.SIGKILL)
        script.kill()
        self.assert_stopped(worker)

    def test_a_program_waits_for_its_calls_as_it_ends(self):
        Path("go").touch()
        self.run_script(PRELUDE + "pool, futures = start()")
        found = status("s.signalbox")
        self.assertEqual((found["state"], found["tasks"]["completed"]), ("finished", 3))
        self.assertIn(" script.py", command("sessions").stdout)

    def test_an_executor_that_is_dropped_finishes_its_calls(self):
        future = signalbox.Executor(session="s.signalbox", settings=SETTINGS).options(cpus=1).submit(hold)
        gc.collect()
        Path("go").touch()
        self.assertEqual(future.result(PATIENCE), "held")
        future._run.wait()
        self.assertEqual(status("s.signalbox")["state"], "finished")

    def test_the_futures_of_a_killed_console_fail_and_its_run_can_be_resumed(self):
        pool = self.executor(1)
        futures = [pool.submit(hold) for _ in range(3)]
        worker = holder()
        eventually(lambda: futures[-1].task_id)
        pool._run.console._process.kill()
        for future in futures:
            self.assertRaisesRegex(concurrent.futures.BrokenExecutor, "killed.*resume", future.result, PATIENCE)
        self.assertRaises(signalbox.BrokenRun, pool.submit, abs, 1)
        pool.shutdown()
        Path("go").touch()
        self.assertEqual(command("resume", pool.session).returncode, 0)
        self.assertEqual(status(pool.session)["tasks"]["completed"], 3)
        eventually(lambda: not is_running(worker))

    def test_stopping_the_run_from_the_shell_ends_every_future(self):
        pool = self.executor(1)
        futures = [pool.submit(hold) for _ in range(3)]
        eventually(lambda: futures[-1].task_id)
        command("cancel", pool.session, "--all")
        for future in futures:
            self.assertRaisesRegex(signalbox.CallCancelled, "stopped", future.result, PATIENCE)

    def test_calls_do_not_wait_for_ever_for_a_dead_endpoint(self):
        pool = self.executor(1, {"heartbeat_timeout": "5s", "give_up_after": "1s"})
        running, waiting = pool.submit(hold), pool.submit(abs, 1)
        agent = parent_of(parent_of(holder()))
        self.assertRegex(Path(f"/proc/{agent}/comm").read_text(), "^signalbox-")
        with self.assertLogs("signalbox") as logged:
            os.kill(agent, signal.SIGSTOP)
            self.addCleanup(os.kill, agent, signal.SIGCONT)
            self.assertRaisesRegex(signalbox.CallError, "lost", running.result, PATIENCE)
            self.assertRaisesRegex(signalbox.CallError, "No endpoint", waiting.result, PATIENCE)
        self.assertIn("is dead", "".join(logged.output))
        Path("go").touch()

    def test_a_session_may_have_a_long_and_odd_path(self):
        folder = self.folder / os.fsdecode(b"caf\xe9 " + b"x" * 150)
        folder.mkdir()
        pool = self.executor(session=folder / "s.signalbox")
        self.assertEqual((pool.submit(abs, -1).result(PATIENCE), pool.session), (1, folder / "s.signalbox"))

    def test_nothing_is_left_open(self):
        def use():
            with signalbox.Executor(1, settings=SETTINGS) as pool:
                return pool.submit(os.getpid).result()

        before = os.listdir("/proc/self/fd")
        worker = use()
        self.assertEqual(os.listdir("/proc/self/fd"), before)
        eventually(lambda: not is_running(worker))


if __name__ == "__main__":
    unittest.main()
