"""What goes to a worker, and what comes back."""

import contextlib
import dataclasses
import datetime
import functools
import io
import os
import pickle
import signal
import sys
import threading
import time
import unittest
from fractions import Fraction
from pathlib import Path

import signalbox
from support import PATIENCE, Case, command, hold, holder, status

SCALE = 2
MODEL = None


@dataclasses.dataclass
class Point:
    x: int

    def scaled(self):
        return self.x * SCALE


class Spoilt(Exception):
    pass


class NeedsTwo(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def throw(error):
    raise error


def load_model(name):
    global MODEL
    MODEL = name
    with open("loads", "a") as log:
        print(os.getpid(), file=log)


class Values(Case):
    def test_any_callable_gives_its_real_value(self):
        pool = self.executor()
        offset = 5
        value = {"set": {1}, "bytes": b"\0\xff", "text": "é\n\udc80", 3: (Fraction(1, 3), 10**30, None)}
        for future, expected in [
            (pool.submit(lambda x: x + offset, 1), 6),
            (pool.submit(divmod, 7, 2), (3, 1)),
            (pool.submit(functools.partial(int, base=2), "101"), 5),
            (pool.submit(Point(4).scaled), 8),
            (pool.submit(Point, 3), Point(3)),
            (pool.submit(lambda: value), value),
            (pool.submit(dict, fn=1, self=2, cpus=3, timeout=4), {"fn": 1, "self": 2, "cpus": 3, "timeout": 4}),
        ]:
            self.assertEqual(future.result(PATIENCE), expected)
        self.assertEqual(pool.submit(lambda n: lambda x: x * n, 3).result()(2), 6)

    def test_a_call_sees_things_as_they_were_when_it_was_submitted(self):
        pool = self.executor(1)
        items = []
        futures = []
        for item in range(5):
            items.append(item)
            futures.append(pool.submit(lambda more: (len(items), len(more)), items))
        self.assertEqual([future.result() for future in futures], [(n, n) for n in range(1, 6)])

    def test_a_value_that_comes_back_leaves_its_class_alone(self):
        global SCALE
        method = Point.scaled
        point = self.executor().submit(Point, 3).result()
        self.assertIs(Point.scaled, method)
        SCALE = 10
        try:
            self.assertEqual(point.scaled(), 30)
        finally:
            SCALE = 2

    def test_a_spawned_process_can_send_its_scripts_functions(self):
        printed = self.run_script("""
            import multiprocessing, signalbox

            def double(n):
                return 2 * n

            def child():
                with signalbox.Executor(1, settings={"keep_awake": False}) as pool:
                    print(pool.submit(double, 4).result())

            if __name__ == "__main__":
                multiprocessing.get_context("spawn").Process(target=child).start()
            """)
        self.assertEqual(printed, "8\n")

    def test_large_arguments_and_values(self):
        data = os.urandom(20 << 20)
        self.assertTrue(self.executor().submit(lambda given: given * 4, data).result() == data * 4)

    def test_workers_stay_warm_and_are_initialised_once(self):
        pool = self.executor(1, initializer=load_model, initargs=["big"])
        answers = {pool.submit(lambda n=n: (os.getpid(), MODEL)).result() for n in range(5)}
        self.assertEqual(answers, {(int(Path("loads").read_text()), "big")})

    def test_what_a_call_prints_is_printed_here_before_its_value_comes(self):
        pool = self.executor()
        with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
            pool.submit(lambda: (print("état"), print("careful", file=sys.stderr), os.system("echo child"))).result()
        self.assertEqual(sorted(out.getvalue().split()), ["child", "état"])
        self.assertEqual(err.getvalue(), "careful\n")


class Failures(Case):
    def test_an_exception_keeps_its_type_and_traceback(self):
        pool = self.executor()
        for error in [Spoilt("milk", 2), KeyError("k"), FileNotFoundError(2, "gone"), SystemExit(3), MemoryError(),
                      KeyboardInterrupt(), ModuleNotFoundError("No module named 'nowhere'")]:
            with self.subTest(error=error):
                found = pool.submit(throw, error).exception(PATIENCE)
                self.assertEqual((type(found), found.args), (type(error), error.args))
                self.assertIsInstance(found.__cause__, signalbox.RemoteTraceback)
                self.assertIn("in throw", str(found.__cause__))

    def test_an_exception_that_cannot_travel_is_described(self):
        pool = self.executor()
        with self.assertRaisesRegex(signalbox.RemoteError, "NeedsTwo: a and b") as caught:
            pool.submit(lambda: throw(NeedsTwo("a", "b"))).result()
        self.assertIn("in throw", str(caught.exception.__cause__))
        with self.assertRaisesRegex(signalbox.RemoteError, "Spoilt: .*lock"):
            pool.submit(lambda: throw(Spoilt(threading.Lock()))).result()

    def test_what_cannot_be_pickled_fails_only_its_call(self):
        pool = self.executor()
        lock = threading.Lock()
        for future in [pool.submit(str, lock), pool.submit(lambda: lock), pool.submit(lambda: threading.Lock())]:
            with self.assertRaisesRegex((TypeError, pickle.PicklingError), "pickle"):
                future.result(PATIENCE)
        with self.assertRaisesRegex(TypeError, "second"):
            pool.submit(lambda: NeedsTwo("a", "b")).result()
        self.assertEqual(pool.submit(abs, -1).result(), 1)

    def test_a_worker_that_dies_fails_only_its_call(self):
        pool = self.executor()
        bystander = pool.submit(hold)
        holder()
        with self.assertRaisesRegex(signalbox.CallError, "SIGKILL"):
            pool.submit(lambda: os.kill(os.getpid(), signal.SIGKILL)).result()
        with self.assertRaisesRegex(signalbox.CallError, "status 3"):
            pool.submit(os._exit, 3).result()
        Path("go").touch()
        self.assertEqual(bystander.result(), "held")

    def test_retries_give_the_last_attempts_value(self):
        def flaky():
            return 1 / (int(os.environ["SIGNALBOX_ATTEMPT"]) - 1)

        self.assertEqual(self.executor(settings={"retries": 1}).submit(flaky).result(), 1)

    def test_a_run_that_cannot_begin_says_why(self):
        with self.assertRaisesRegex(signalbox.Error, "missing.yaml"):
            signalbox.Executor(endpoints=Path("missing.yaml"))
        with self.assertRaisesRegex(signalbox.Error, "retries"):
            signalbox.Executor(settings={"retires": 1})
        for arguments in [{"max_workers": 0}, {"ssh": []}]:
            with self.assertRaises(ValueError):
                signalbox.Executor(**arguments)
        os.environ["SIGNALBOX"] = "/nowhere/signalbox"
        with self.assertRaisesRegex(signalbox.Error, "/nowhere/signalbox"):
            signalbox.Executor()


class Options(Case):
    def test_resources_decide_where_a_call_runs(self):
        Path("two.yaml").write_text("endpoints: [{name: small, cpus: 1}, {name: big, cpus: 4, gpus: 1}]")
        pool = self.executor(None, endpoints="two.yaml")
        self.assertEqual(pool.cpus, 5)

        def endpoint(view):
            return view.submit(lambda: os.environ["SIGNALBOX_ENDPOINT"]).result(PATIENCE)

        self.assertEqual(endpoint(pool.options(cpus=3)), "big")
        self.assertEqual(endpoint(pool.options(gpus=1).options(memory="10MiB", repeatable=True)), "big")
        self.assertEqual(endpoint(pool.options(partition="small")), "small")
        with self.assertRaisesRegex(signalbox.CallError, "rejected.*9"):
            endpoint(pool.options(cpus=9))

    def test_a_bad_option_fails_only_its_call(self):
        pool = self.executor()
        futures = [pool.options(memory="lots" if n == 7 else 1).submit(abs, n) for n in range(20)]
        with self.assertRaisesRegex(signalbox.CallError, "memory"):
            futures.pop(7).result()
        self.assertEqual([future.result() for future in futures], [n for n in range(20) if n != 7])

    def test_a_time_limit_ends_a_call(self):
        limited = self.executor().options(time_limit=datetime.timedelta(seconds=0.5))
        with self.assertRaisesRegex(signalbox.CallError, "time"):
            limited.submit(time.sleep, 600).result(PATIENCE)

    def test_files_and_outputs_are_copied(self):
        Path("away").mkdir()
        Path("away.yaml").write_text("endpoints: [{name: away, workdir: away}]")
        Path("a, b.txt").write_text("text")
        view = self.executor(endpoints="away.yaml").options(files=Path("a, b.txt"), outputs=["out.txt"])
        view.submit(lambda: Path("out.txt").write_text(Path("a, b.txt").read_text().upper())).result()
        self.assertEqual(Path("out.txt").read_text(), "TEXT")


class Functions(Case):
    def functions_of(self, pool, futures):
        for future in futures:
            future.exception()
        return [task["function"] for task in status(pool.session, *(f.task_id for f in futures))["selected"]]

    def test_closures_of_one_name_share_a_function(self):
        def adder(n):
            return lambda x: x + n

        pool = self.executor()
        futures = [pool.submit(adder(n), 1) for n in range(300)]
        self.assertEqual([future.result() for future in futures], list(range(1, 301)))
        names = set(self.functions_of(pool, futures))
        self.assertEqual(len(names), 1)
        self.assertRegex(names.pop(), r"^calls_test\..*adder\.lambda:\d+$")
        others = [pool.submit(throw, Spoilt()), pool.submit(abs, 1), pool.options(name="mine").submit(abs, 1)]
        self.assertEqual(self.functions_of(pool, others), ["calls_test.throw", "builtins.abs", "mine"])

    def test_endless_names_end_in_one_function(self):
        pool = self.executor()
        futures = [pool.options(name=f"f{n}").submit(lambda n=n: n) for n in range(520)]
        self.assertEqual([future.result() for future in futures], list(range(520)))
        self.assertEqual(self.functions_of(pool, futures[-2:]), ["python", "python"])

    def test_a_large_closure_is_not_sent_with_each_call(self):
        def reader(data):
            return lambda position: data[position]

        pool = self.executor()
        for data in [os.urandom(1 << 20), os.urandom(1 << 20)]:
            self.assertEqual(bytes(pool.map(reader(data), range(50))), data[:50])
        pool.shutdown()
        self.assertLess(pool.session.stat().st_size, 8 << 20)

    def test_the_packages_that_a_function_needs_are_declared(self):
        for name in ["by_global", "at_top", "optional"]:
            Path(f"{name}.py").write_text("value = 1")
        self.run_script("""
            import json, signalbox, by_global

            def work():
                import at_top, os.path
                try:
                    import optional
                except ImportError:
                    pass
                return json.dumps(by_global.value)

            with signalbox.Executor(session="s.signalbox", settings={"keep_awake": False}) as pool:
                assert pool.submit(work).result() == "1"
                assert pool.submit(work, "one too many").exception()
            """)
        shown = command("rerun", "s.signalbox", env=os.environ | {"XDG_DATA_HOME": str(self.folder / "other")}).stderr
        self.assertIn("Python imports:\n  by_global\n  at_top\n", shown)
        self.assertNotIn("optional", shown)


if __name__ == "__main__":
    unittest.main()
