"""The executor keeps the promises of concurrent.futures."""

import asyncio
import concurrent.futures
import itertools
import random
import time
import unittest
from pathlib import Path

import signalbox
from support import PATIENCE, Case, command, eventually, hold, holder, is_running, status


def mark(name):
    Path(f"ran-{name}").touch()
    return name


def marks():
    return {int(path.name.removeprefix("ran-")) for path in Path().glob("ran-*")}


class Cancelling(Case):
    def test_only_a_call_that_has_not_started_is_cancelled(self):
        pool = self.executor(1)
        first = pool.submit(hold)
        accepted = pool.submit(mark, 1)
        eventually(lambda: first.running() and accepted.task_id)
        told = []
        accepted.add_done_callback(told.append)
        self.assertFalse(first.cancel())
        self.assertFalse(accepted.running())
        self.assertTrue(accepted.cancel() and accepted.cancel() and accepted.cancelled())
        self.assertTrue(pool.submit(mark, 2).cancel())
        self.assertEqual(told, [accepted])
        self.assertEqual(concurrent.futures.wait([accepted], timeout=0).done, {accepted})
        self.assertRaises(concurrent.futures.CancelledError, accepted.result)
        Path("go").touch()
        pool.shutdown()
        self.assertEqual((first.result(), first.cancel(), marks()), ("held", False, set()))

    def test_cancel_is_true_exactly_for_the_calls_that_never_run(self):
        pool = self.executor()
        futures = dict(enumerate(pool.submit(mark, n) for n in range(600)))
        chosen = random.Random(1).choices(range(600), k=400)
        with concurrent.futures.ThreadPoolExecutor(4) as threads:
            answers = list(threads.map(lambda n: futures[n].cancel(), chosen))
        pool.shutdown()
        self.assertEqual(answers, [futures[n].cancelled() for n in chosen])
        self.assertEqual(marks(), {n for n, future in futures.items() if not future.cancelled()})
        self.assertFalse(concurrent.futures.wait(futures.values(), timeout=0).not_done)

    def test_a_running_call_can_be_killed_from_here_or_the_shell(self):
        pool = self.executor()
        here, there = pool.submit(hold, "here"), pool.submit(hold, "there")
        workers = [holder("here"), holder("there")]
        here.kill()
        eventually(lambda: there.task_id)
        self.assertEqual(command("cancel", pool.session, there.task_id).returncode, 0)
        for future in [here, there]:
            self.assertRaises(signalbox.CallCancelled, future.result, PATIENCE)
        eventually(lambda: not any(map(is_running, workers)))
        self.assertEqual(pool.submit(abs, -1).result(), 1)

    def test_shutdown_can_cancel_what_waits(self):
        pool = self.executor(1)
        first = pool.submit(hold)
        holder()
        rest = [pool.submit(mark, n) for n in range(1200)]
        pool.shutdown(wait=False, cancel_futures=True)
        self.assertTrue(all(future.cancelled() for future in rest))
        self.assertRaisesRegex(RuntimeError, "after shutdown", pool.submit, abs, 1)
        Path("go").touch()
        pool.shutdown()
        self.assertEqual((first.result(0), marks(), status(pool.session)["state"]), ("held", set(), "finished"))


class Mapping(Case):
    def test_values_come_in_order(self):
        pool = self.executor()
        for chunksize in [1, 7, 1000]:
            self.assertEqual(list(pool.map(pow, range(50), itertools.repeat(2), chunksize=chunksize)),
                             [n * n for n in range(50)])
        self.assertEqual(list(pool.map(abs, [])), [])
        self.assertRaises(ValueError, pool.map, abs, [1], chunksize=0)

    def test_an_exception_comes_in_its_turn(self):
        values = self.executor().map(lambda n: 1 / n, [1, 0, 2])
        self.assertEqual(next(values), 1)
        self.assertRaises(ZeroDivisionError, next, values)

    def test_a_timeout_cancels_the_rest(self):
        pool = self.executor(1)
        pool.submit(hold)
        holder()
        self.assertRaises(concurrent.futures.TimeoutError, list, pool.map(mark, range(5), timeout=0.1))
        Path("go").touch()
        pool.shutdown()
        self.assertEqual(marks(), set())

    def test_a_buffer_allows_endless_input(self):
        values = self.executor().map(abs, itertools.count(), buffersize=4)
        self.assertEqual(list(itertools.islice(values, 20)), list(range(20)))


class Waiting(Case):
    def test_max_workers_calls_run_at_once(self):
        pool = self.executor(5)
        futures = [pool.submit(hold, f"held-{n}") for n in range(6)]
        self.assertEqual(len({holder(f"held-{n}") for n in range(5)}), 5)
        self.assertEqual(status(pool.session)["tasks"]["waiting"], 1)
        Path("go").touch()
        self.assertEqual(set(concurrent.futures.as_completed(futures, PATIENCE)), set(futures))

    def test_wait_returns_at_the_first_exception(self):
        pool = self.executor()
        slow, bad = pool.submit(hold), pool.submit(int, "x")
        done, left = concurrent.futures.wait([slow, bad], PATIENCE, concurrent.futures.FIRST_EXCEPTION)
        self.assertEqual((done, left), ({bad}, {slow}))

    def test_asyncio_can_await_calls(self):
        async def both(pool):
            return await asyncio.gather(asyncio.get_running_loop().run_in_executor(pool, abs, -1),
                                        asyncio.wrap_future(pool.submit(abs, -2)))

        self.assertEqual(asyncio.run(both(self.executor())), [1, 2])

    def test_a_callback_may_submit_and_cancel(self):
        pool = self.executor(1)
        first, second, third = pool.submit(hold), pool.submit(time.sleep, 600), pool.submit(mark, 1)
        later = []
        first.add_done_callback(lambda _: later.append((third.cancel(), pool.submit(abs, -3), second.kill())))
        Path("go").touch()
        eventually(lambda: later)
        self.assertEqual((later[0][0], later[0][1].result(PATIENCE)), (True, 3))

    def test_threads_share_an_executor_with_the_shell(self):
        pool = self.executor()
        with concurrent.futures.ThreadPoolExecutor(6) as threads:
            squares = threads.map(lambda n: pool.submit(pow, n, 2).result(PATIENCE), range(200))
            self.assertEqual(command("submit", pool.session, "--", "true").returncode, 0)
            self.assertEqual(list(squares), [n * n for n in range(200)])

    def test_eta_counts_the_calls_ahead(self):
        pool = self.executor(1)
        self.assertEqual(list(pool.map(time.sleep, [0.3] * 3)), [None] * 3)
        command("steer", pool.session, "pause")
        futures = [pool.submit(time.sleep, 0.3) for _ in range(200)]
        command("steer", pool.session, "continue")
        eventually(lambda: (futures[-1].eta() or 0) > 10)
        self.assertLess(futures[0].eta() or 0, futures[-1].eta())
        futures[0].result()
        self.assertEqual(futures[0].eta(), 0)


if __name__ == "__main__":
    unittest.main()
