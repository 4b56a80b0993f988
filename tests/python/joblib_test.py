"""Real joblib.Parallel loops, run through Signalbox."""

import gc
import os
import threading
import unittest
from pathlib import Path

import joblib
import signalbox
from joblib import Parallel, delayed
from support import SETTINGS, Case, eventually, hold, holder, is_running, status


def square(n):
    return n * n, os.getpid(), os.environ["SIGNALBOX_TASK"]


class Joblib(Case):
    def test_loops_share_warm_workers_until_the_back_end_is_dropped(self):
        with joblib.parallel_backend("signalbox", n_jobs=2, session="s.signalbox", settings=SETTINGS):
            answers = [answer for _ in range(2) for answer in Parallel()(delayed(square)(n) for n in range(200))]
        values, workers, tasks = zip(*answers)
        self.assertEqual(values, tuple(n * n for n in range(200)) * 2)
        self.assertLessEqual(len(set(workers)), 2)
        self.assertNotIn(os.getpid(), workers)
        gc.collect()
        eventually(lambda: status("s.signalbox")["state"] == "finished")
        found = status("s.signalbox", "1")
        self.assertEqual(found["tasks"]["completed"], len(set(tasks)))
        self.assertEqual(found["selected"][0]["function"], "joblib_test.square[joblib]")

    def test_an_executor_of_one_cpu_still_gets_the_calls(self):
        with joblib.parallel_backend("signalbox", executor=self.executor(1).options(memory=1)):
            self.assertNotIn(os.getpid(), Parallel()(delayed(os.getpid)() for _ in range(3)))

    def test_a_loop_may_hold_another(self):
        with joblib.parallel_backend("signalbox", executor=self.executor()):
            sums = Parallel()(delayed(lambda n: sum(Parallel(2)(delayed(abs)(-k) for k in range(n))))(n)
                              for n in range(5))
        self.assertEqual(sums, [0, 0, 1, 3, 6])

    def test_an_exception_ends_the_loop_and_its_other_calls(self):
        with joblib.parallel_backend("signalbox", executor=self.executor()), Parallel(batch_size=1) as parallel:
            with self.assertRaises(ZeroDivisionError):
                parallel([delayed(lambda: holder() / 0)(), delayed(hold)()])
            eventually(lambda: not is_running(holder()))
            self.assertEqual(parallel(delayed(abs)(-n) for n in range(3)), [0, 1, 2])
            with self.assertRaisesRegex(TypeError, "pickle"):
                parallel(delayed(str)(threading.Lock()) for _ in range(2000))

    def test_a_loop_fails_with_its_run(self):
        pool = self.executor(1)
        threading.Thread(target=lambda: (holder(), pool._run.console._process.kill())).start()
        with joblib.parallel_backend("signalbox", executor=pool), self.assertRaises(signalbox.BrokenRun):
            Parallel()(delayed(hold)() for _ in range(100))
        Path("go").touch()
        eventually(lambda: not is_running(holder()))

    def test_joblib_may_be_imported_second(self):
        printed = self.run_script("""
            import os, sys, signalbox
            assert "joblib" not in sys.modules
            from joblib import Parallel, delayed
            print(Parallel(2, backend="signalbox")(delayed(os.getenv)("SIGNALBOX_ATTEMPT") for _ in range(2)))
            """)
        self.assertEqual(printed, "['1', '1']\n")


if __name__ == "__main__":
    unittest.main()
