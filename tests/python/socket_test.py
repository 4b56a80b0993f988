"""The control socket's stream, `register` and `withdraw`, as any client would use them."""

import base64
import collections
import json
import os
import pickle
import subprocess
import sys
import unittest
from pathlib import Path

from signalbox._console import Connection, Refusal
from support import PATIENCE, Case, command, eventually

UNTIL_GO = "while test ! -e go; do sleep 0.02; done"


def encoded(value):
    return base64.b64encode(pickle.dumps(value)).decode()


def rest_of(stream):
    events = [stream.read_message()]
    while events[-1]["event"] != "over":
        events.append(stream.read_message())
    return events


class Socket(Case):
    def setUp(self):
        super().setUp()
        self.console = subprocess.Popen(
            [os.environ["SIGNALBOX"], "serve", "-j", "1", "--session", "s.signalbox", "--set", "keep_awake=false"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.addCleanup(self.console.__exit__, None, None, None)
        self.address = json.loads(self.console.stdout.readline())
        self.ask = self.connect().ask

    def connect(self):
        connection = Connection(Path(self.address["socket"]))
        self.addCleanup(connection.close)
        return connection

    def subscribe(self, **fields):
        stream = self.connect()
        stream.ask("subscribe", **fields)
        return stream

    def await_count(self, state, count):
        eventually(lambda: self.ask("status")["tasks"][state] >= count)

    def test_a_stream_tells_of_starts_and_ends(self):
        stream = self.subscribe()
        self.ask("submit", tasks=[{"id": "a", "command": f"{UNTIL_GO}; echo hello"},
                                  {"id": "b", "command": "echo broken >&2; exit 4"}])
        self.assertEqual(stream.read_message(), {"event": "started", "id": "a"})
        self.assertEqual(self.subscribe().read_message(), {"event": "started", "id": "a"})
        Path("go").touch()
        self.ask("close")
        a, b, over = [event for event in rest_of(stream) if event["event"] != "started"]
        self.assertEqual((a["id"], a["state"], Path(a["stdout_file"]).read_text()), ("a", "completed", "hello\n"))
        self.assertEqual((b["id"], b["state"], b["exit_code"]), ("b", "failed", 4))
        self.assertIn("broken", b["reason"])
        self.assertEqual(over, {"event": "over", "state": "finished"})
        self.assertEqual(self.console.wait(PATIENCE), 0)

    def test_every_subscriber_hears_of_each_end_once_however_late_or_slow(self):
        count = 3000  # Their lines are more than a socket holds.
        streams = [self.subscribe()]
        self.ask("submit", tasks=[{"command": "true"}] * count)
        for completed in [1, count // 2, count]:
            self.await_count("completed", completed)
            streams.append(self.subscribe())
        self.subscribe().close()
        heard = [collections.Counter() for _ in streams]
        for stream, ends in zip(streams, heard):
            while len(ends) < count:
                if (event := stream.read_message())["event"] == "ended":
                    ends[event["id"]] += 1
        self.ask("close")
        for stream, ends in zip(streams, heard):
            self.assertEqual(ends, {str(n + 1): 1 for n in range(count)})
            self.assertEqual(len(rest_of(stream)), 1)

    def test_a_subscriber_that_never_reads_does_not_keep_the_run_going(self):
        self.subscribe()
        self.ask("pause")
        self.ask("submit", tasks=[{"command": "true"}] * 10_000)
        self.console.stdin.close()
        self.assertEqual(self.console.wait(PATIENCE), 0)

    def test_only_what_was_never_sent_is_withdrawn(self):
        self.ask("submit", tasks=[{"command": "true"}, {"command": UNTIL_GO}, {"command": "touch ran"}])
        self.await_count("completed", 1)
        self.await_count("running", 1)
        self.assertEqual(self.ask("withdraw", tasks=["1", "2", "3", "3"])["ids"], ["3"])
        Path("go").touch()
        self.ask("close")
        self.console.wait(PATIENCE)
        self.assertFalse(Path("ran").exists())

    def test_each_kind_of_function_can_be_registered(self):
        Path("code").mkdir()
        Path("code/sums.py").write_text("def add(a, b):\n    return a + b\n")
        functions = [{"name": "greet", "command": "echo hello {who}", "time_limit": "1h"},
                     {"name": "add", "python": "sums.py:add"},
                     {"name": "power", "pickled": {"callable": encoded(pow), "interpreter": sys.executable}}]
        for _ in range(2):
            self.ask("register", functions=functions, folder=str(self.folder / "code"))
        self.ask("submit", tasks=[{"function": "greet", "who": "you"}, {"function": "add", "args": [1, 2]},
                                  {"function": "power", "args": {"call": encoded(((2, 10), {}))}}])
        self.await_count("completed", 3)
        self.assertEqual([command("result", "s.signalbox", task).stdout for task in "12"], ["hello you\n", "3\n"])
        stream = self.subscribe(results=True)
        *others, power = [stream.read_message() for _ in range(3)]
        self.assertFalse(any("result" in event for event in others))
        self.assertEqual((power["result"]["raised"], power["result"]["text"]), (False, "1024"))
        self.assertEqual(pickle.loads(stream.read_bytes(power["result"]["pickle_bytes"])), 1024)

    def test_a_bad_function_is_refused_with_those_beside_it(self):
        self.ask("register", functions=[{"name": "f", "command": "true"}])
        for function, complaint in [
            ({"name": "f", "command": "false"}, "another function named 'f'"),
            ({"name": "good", "command": "false"}, "another function named 'good'"),
            ({"name": "g", "comand": "true"}, "command"),
            ({"name": "g", "command": "true", "pickled": {}}, "no `command`"),
            ({"name": "g", "pickled": {"callable": "not base64!"}}, "base64"),
            ({"name": "g", "pickled": {"path": [1]}}, "path"),
            ({"name": "g", "pickled": {"colable": ""}}, "colable"),
            ({"name": "g", "pickled": "text"}, "not an object"),
            ({"command": "true"}, "name"),
            ("g", "not an object"),
        ]:
            with self.subTest(function), self.assertRaisesRegex(Refusal, complaint):
                self.ask("register", functions=[{"name": "good", "command": "true"}, function])
        self.assertRaisesRegex(Refusal, "nothing to run", self.ask, "submit", tasks=[{"function": "good"}])

    def test_a_stranger_must_consent_to_pickles(self):
        self.ask("pause")
        self.ask("register", functions=[{"name": "make", "pickled": {"callable": encoded(os.mkdir)}}])
        self.ask("submit", tasks=[{"function": "make", "args": {"call": encoded((("made",), {}))}}])
        self.console.kill()
        self.console.wait()
        refused = command("resume", "s.signalbox", env=os.environ | {"XDG_DATA_HOME": str(self.folder / "other")})
        self.assertEqual(refused.returncode, 2)
        self.assertRegex(refused.stderr, "Pickled Python functions.*\n  make")
        self.assertFalse(Path("made").exists())


if __name__ == "__main__":
    unittest.main()
