// What a pickled call is given, and what comes back.

#include "core/backends/calls/pickled_calls.h"
#include "tests/backends/call_rig.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

class CallsTest : public QObject {
    Q_OBJECT

    static std::string loaded(const CallResult& result, const std::string& expression) {
        return inPython(fmt::format("value = pickle.loads(given)\nprint({}, end='')", expression), result.pickle);
    }

private Q_SLOTS:
    void initTestCase() { REQUIRE_CLOUDPICKLE(); }

    void keepsTheValueApartFromWhatIsPrinted() {
        CallRig rig;
        const AttemptId loud = rig.end("print('out', end=''); print('err', file=sys.stderr)\n"
                                       "import ctypes; ctypes.CDLL(None).printf(b' from C')\n{1: b'\\n\\xff'}")
                                   .attempt;
        const AttemptId quiet = rig.end("None").attempt;
        QCOMPARE(rig.result(loud).summary(), "{1: b'\\n\\xff'}");
        QCOMPARE(loaded(rig.result(loud), "value[1].hex()"), "0aff");
        QCOMPARE(rig.output(loud), "out from C");
        QCOMPARE(rig.output(loud, Stream::Err), "err\n");
        QCOMPARE(rig.result(quiet).text, "None");
        QCOMPARE(readCallResult(rig.place, quiet)->pickle, "");
        // Two streams of the first call, and the log of answers with its index.
        QCOMPARE(std::distance(std::filesystem::directory_iterator(rig.place.outputFolder()), {}), 4);
    }

    void givesExceptionsWithTheirTracebacks() {
        CallRig rig;
        const pid_t worker = rig.worker();
        const Exited raised = rig.end("def inner(): raise KeyError('é')\ntry: inner()\n"
                                      "except KeyError as error: raise ValueError('one\\ntwo \\udcff') from error\n0");
        QCOMPARE(raised.exit, Exit::Failed);
        QCOMPARE(raised.message, "ValueError: one");
        const CallResult result = rig.result(raised.attempt);
        QVERIFY(result.raised && result.type == "ValueError" && result.text == "one\ntwo \\udcff");
        QVERIFY2(result.traceback.contains("in inner\nKeyError: 'é'") && !result.traceback.contains("signalbox"),
                 result.traceback.c_str());
        QCOMPARE(loaded(result, "type(value).__name__"), "ValueError");

        QCOMPARE(rig.value("sys.exit(3)"), "SystemExit: 3");
        QCOMPARE(rig.end("__import__('no_such_module')").exit, Exit::Failed);
        QCOMPARE(rig.value("(x for x in [])"), "TypeError: cannot pickle 'generator' object");
        QCOMPARE(rig.result(rig.end("raise OSError(x for x in [])\n0").attempt).pickle, "");
        QCOMPARE(rig.value("class Shy: __repr__ = None\nShy()"), "<Shy that cannot be shown>");
        QVERIFY(rig.value(rig.prepare({.args = "[1,\n2]"}, "f")).contains("must be {\"call\""));
        QCOMPARE(rig.worker(), worker);
    }

    void keepsTheResultOfEachAttempt() {
        CallRig rig;
        Launch launch = rig.prepare({.args = callWith("os.environ['SIGNALBOX_ATTEMPT']")}, "f");
        for (const std::uint32_t number : {2U, 1U, 3U}) {
            launch.attempt.number = number;
            rig.run(launch);
        }
        for (const std::uint32_t number : {1U, 2U, 3U}) {
            QCOMPARE(rig.result({launch.attempt.task, number}).text, fmt::format("'{}'", number));
        }
        QVERIFY(!readCallResult(rig.place, {launch.attempt.task, 4}));
    }

    void loadsTheCallableAfreshButKeepsAssignedGlobals() {
        CallRig rig({.name = "here"}, pickledFunction("base, calls = None, 0\n"
                                                      "def start(value):\n    global base\n    base = [value]\n"
                                                      "def make(seen):\n"
                                                      "    def f(text):\n        global calls\n        calls += 1\n"
                                                      "        seen.append(text); base.append(text)\n"
                                                      "        return seen, base, calls\n"
                                                      "    return f\n"
                                                      "f, initializer = make([]), (start, (7,))"));
        QCOMPARE(rig.value("a"), "(['a'], [7, 'a'], 1)");
        QCOMPARE(rig.value("b"), "(['b'], [7, 'a', 'b'], 2)");
        const std::string own = inPython("print(json.dumps({'callable': pack(lambda a, b: a - b),"
                                         " 'call': pack(((5,), {'b': 2}))}))");
        QCOMPARE(rig.value(rig.prepare({.args = own}, "f")), "3");
    }

    void runsTheInitializerBeforeImportsAndKeepsItsClasses() {
        CallRig rig(
            {.name = "here"},
            pickledFunction("class State: value = None\n"
                            "def start(): State.value = os.environ['THREADS'] = '2'\n"
                            "f, initializer = lambda name: (State.value, sys.modules[name].threads), (start, ())"),
            {"tuned"});
        rig.scratch.write("start/tuned.py", "import os\nthreads = os.environ.get('THREADS')");
        QCOMPARE(rig.value("tuned"), "('2', '2')");
    }

    void triesAFailedInitializerAgain() {
        CallRig rig({.name = "here"}, pickledFunction("f, initializer = len, (os.stat, ('needed',))"));
        QVERIFY(rig.value("abc").starts_with("FileNotFoundError"));
        rig.scratch.write("start/needed", "");
        QCOMPARE(rig.value("abc"), "3");
    }

    void carriesLargeArgumentsAndValues() {
        CallRig rig({.name = "here"}, pickledFunction("f = lambda text: text + '!'"));
        rig.place.outputCap = mebibytes(1);
        const AttemptId attempt = rig.end(std::string(60'000'000, 'x')).attempt; // Over a frame, in base64.
        QVERIFY(readCallResult(rig.place, attempt)->text.starts_with("<str, 60,000,0"));
        QCOMPARE(loaded(rig.result(attempt), "value.count('x'), value[-1]"), "60000000 !");
        std::filesystem::resize_file(rig.place.answerFile({attempt}), 50'000'000);
        QVERIFY(!readCallResult(rig.place, attempt));
    }

    void measuresImportsApartFromTheRunTime() {
        CallRig rig({.name = "here"}, evaluator(), {"listed", "no_such_module"});
        rig.scratch.write("start/listed.py", "import nested, time\ntime.sleep(0.1)");
        rig.scratch.write("start/nested.py", "import time\ntime.sleep(0.2)");
        rig.scratch.write("start/inside.py", "import time\ntime.sleep(0.5)");
        const Exited first = rig.end("began = time.monotonic()\nimport inside\ntime.monotonic() - began");
        rig.end("import inside, listed\n0");
        std::multimap<std::string, Duration> times;
        for (const Imported& imported : rig.seen<Imported>()) {
            times.emplace(imported.package, imported.time);
        }
        QVERIFY(times.count("listed") == 1 && times.count("inside") == 1);
        QVERIFY(!times.contains("nested") && !times.contains("no_such_module"));
        QVERIFY(times.find("listed")->second >= fromSeconds(0.3) && times.find("inside")->second >= fromSeconds(0.5));
        QVERIFY(first.runTime < fromSeconds(std::stod(rig.result(first.attempt).text)));
    }

    void findsTheSubmittersModulesOrSaysThatTheyAreMissing() {
        const Scratch library;
        library.write("own.py", "def f(text): return text.upper()");
        PickledFunction function =
            pickledFunction(fmt::format("sys.path.insert(0, '{}')\nfrom own import f", library.path().string()));
        CallRig rig({.name = "here"}, function);
        rig.scratch.write("start/json.py", "raise RuntimeError('this is not the module that the worker wants')");
        QCOMPARE(rig.value("a"), "'A'");
        function.path.erase(function.path.begin());
        const Exited missing = CallRig({.name = "here"}, function).end("a");
        QCOMPARE(missing.exit, Exit::MissingModule);
        QCOMPARE(missing.message, "ModuleNotFoundError: No module named 'own'");
    }

    void needsTheSamePythonButNoCloudpickle() {
        const Scratch far;
        inPython(fmt::format("import venv; venv.create('{}', symlinks=True)", far.path("bare").string()));
        const Access bare{.env = {{"XDG_CACHE_HOME", far.path("cache")}},
                          .setup = fmt::format(". {}/bin/activate; unset PYTHONPATH", far.path("bare").string())};
        QCOMPARE(CallRig({.name = "here", .access = bare}).value("os.path.basename(sys.prefix)"), "'bare'");
        QVERIFY(std::filesystem::exists(far.path("cache")));

        PickledFunction function = evaluator();
        function.path.clear();
        QVERIFY(CallRig({.name = "here", .access = bare}, function).value("0").contains("named 'cloudpickle'"));
        function.version = "3.99";
        const Exited other = CallRig({.name = "here"}, function).end("0");
        QCOMPARE(other.exit, Exit::MissingProgram);
        QVERIFY2(other.message.contains("Python 3.99") && other.message.contains("python3 is 3."),
                 other.message.c_str());
    }

    void runsPoolsOfEveryStartMethod() {
        CallRig rig({.name = "here"}, pickledFunction("import multiprocessing\ndef cube(x):\n    return x ** 3\n"
                                                      "def f(method):\n"
                                                      "    with multiprocessing.get_context(method).Pool(1) as pool:\n"
                                                      "        return pool.map(cube, [1, 2, 3])"));
        for (const char* method : {"fork", "spawn", "forkserver"}) {
            QCOMPARE(rig.value(method), "[1, 8, 27]");
        }
    }

    void bringsResultsBackFromAHost() {
        REQUIRE_SSHD();
        Sshd sshd;
        CallRig rig(sshd.endpoint("lab"));
        const pid_t worker = rig.worker();
        const AttemptId large = rig.end("print('said')\nbytes(range(256)) * 4000").attempt;
        QCOMPARE(loaded(rig.result(large), "value == bytes(range(256)) * 4000"), "True");
        QCOMPARE(rig.output(large), "said\n");

        const AttemptId cut = rig.start(rig.call(fmt::format("os.system('echo $$ >>runs; {}')\n1 / 0", awaitGo)));
        const std::filesystem::path there = sshd.home() / "signalbox-work";
        QVERIFY(eventually([&] { return !linesOf(there / "runs").empty(); }));
        sshd.dropConnections();
        QVERIFY(eventually([&] { return sshd.logins() > 1; }));
        QVERIFY(QFile(there / "go").open(QIODevice::WriteOnly));
        QCOMPARE(rig.await(cut).message, "ZeroDivisionError: division by zero");
        QCOMPARE(linesOf(there / "runs").size(), 1U);
        QCOMPARE(rig.value("6 * 7"), "42");
        rig.executor().finish();
        QVERIFY(eventually([&] { return rig.executor().finished(); }));
        QVERIFY(!isRunning(worker));
    }

    void runsWithoutAWorker() {
        CallRig rig({.name = "here", .access = {.setup = "echo set up; export WORD=yes"}});
        const auto alone = [&](const std::string& code) {
            const Job job = withoutWorker(rig.executor().makeJob(rig.call(code)), Bytes(100'000));
            const ProcessResult ended =
                runProcess({.argv = {"/bin/sh", rig.scratch.write("script", job.script).string()}});
            rig.scratch.write(fmt::format("run/output/{}.out", job.id.name()), ended.out);
            Exited how{.attempt = job.id.attempt, .exit = ended.ok() ? Exit::Succeeded : Exit::Failed};
            CallEnds(rig.place).settle(how, "");
            return std::pair(rig.result(how.attempt).summary(), ended.err + rig.output(how.attempt));
        };
        const auto [value, printed] = alone("print('said')\nos.environ['WORD']");
        QCOMPARE(value, "'yes'");
        QCOMPARE(printed, "set up\nsaid\n");
        QCOMPARE(alone("1 / 0").first, "ZeroDivisionError: division by zero");
        QVERIFY(alone("bytes(100_000)").first.contains("brings back 100,000 at most"));
    }
};

SIGNALBOX_SUITE(CallsTest)
#include "calls_test.moc"
