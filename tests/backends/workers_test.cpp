// The lives of warm workers.

#include "tests/backends/call_rig.h"
#include "tests/support/suite.h"

#include <csignal>

using namespace signalbox;
using namespace signalbox::test;

class WorkersTest : public QObject {
    Q_OBJECT

    /// Adds its worker's id to the file "pids", and waits for the file "go".
    static std::string waiting() {
        return "print(os.getpid(), file=open('pids', 'a'), flush=True)\n"
               "while not os.path.exists('go'): time.sleep(0.02)\n'done'";
    }

    static std::vector<pid_t> awaitWorkers(const Rig& rig, std::size_t count) {
        eventually([&] { return processesIn(rig.place.startFolder / "pids").size() >= count; });
        return processesIn(rig.place.startFolder / "pids");
    }

    static Launch onGpus(CallRig& rig, double gpus) {
        Launch launch = rig.call("os.getpid(), os.environ['CUDA_VISIBLE_DEVICES']");
        launch.allocation.shares[0].held.gpus = Gpus::of(gpus);
        return launch;
    }

private Q_SLOTS:
    void initTestCase() { REQUIRE_CLOUDPICKLE(); }

    void setsUpOnceAndGivesEachCallItsOwnSurroundings() {
        CallRig rig({.name = "here", .access = {.env = {{"B", awkward}}, .setup = "echo >>setups; export A=1"}});
        const pid_t worker = rig.worker();
        const std::string show = "print(*map(os.environ.get, ['A', 'B', 'SIGNALBOX_TASK', 'SIGNALBOX_ENDPOINT']),"
                                 " os.listdir(), sys.stdin.read(), end='')\nos.chdir('/')";
        for (const std::string& name : {awkward, std::string("second")}) {
            QCOMPARE(rig.output(rig.run(rig.prepare({.args = callWith(show)}, "f", name)).attempt),
                     fmt::format("1 {} {} here ['setups'] ", awkward, name));
            QCOMPARE(rig.run(rig.command("true")).exit, Exit::Succeeded);
        }
        QCOMPARE(rig.worker(), worker);
        QCOMPARE(linesOf(rig.place.startFolder / "setups").size(), 3U); // The worker, and each command.
    }

    void failsOnlyTheCallWhoseWorkerDies_data() {
        QTest::addColumn<QString>("code");
        QTest::addColumn<QString>("message");
        QTest::newRow("crash") << "os.kill(os.getpid(), signal.SIGSEGV)" << "its worker was ended by SIGSEGV";
        QTest::newRow("killed") << "os.kill(os.getpid(), signal.SIGKILL)" << "its worker was ended by SIGKILL";
        QTest::newRow("exit 0") << "os._exit(0)" << "its worker exited with status 0 before the call returned";
        QTest::newRow("exit 3") << "os.write(2, b'why')\nos._exit(3)"
                                << "its worker exited with status 3 before the call returned: why";
        QTest::newRow("garbled") << "os.write(3, b'noise\\n')\ntime.sleep(600)" << "its worker was ended by SIGTERM";
    }

    void failsOnlyTheCallWhoseWorkerDies() {
        QFETCH(QString, code);
        QFETCH(QString, message);
        CallRig rig;
        rig.place.grace = fromSeconds(600);
        const AttemptId other = rig.start(rig.call(waiting()));
        const Exited died = rig.end("import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
                                    "print(subprocess.Popen(['sleep', '600']).pid)\n" +
                                    code.toStdString());
        QCOMPARE(died.exit, Exit::Failed);
        QCOMPARE(died.message.c_str(), message);
        QVERIFY(!readCallResult(rig.place, died.attempt));
        QVERIFY(!isRunning(std::stoi(rig.output(died.attempt))));
        QCOMPARE(rig.value("1 + 1"), "2");
        rig.scratch.write("start/go", "");
        QCOMPARE(rig.result(rig.await(other).attempt).text, "'done'");
    }

    void replacesAWorkerThatDiesBetweenCalls() {
        CallRig rig;
        const pid_t idle = rig.worker();
        QCOMPARE(::kill(idle, SIGKILL), 0);
        QVERIFY(eventually([&] { return !isRunning(idle); }));
        const pid_t stopped = rig.worker();
        // This one dies with the next call already on its way.
        QCOMPARE(::kill(stopped, SIGSTOP), 0);
        const AttemptId sent = rig.start(rig.call("os.getpid()"));
        QVERIFY(eventually([&] { return rig.seen<Started>().back().attempt == sent; }));
        QCOMPARE(::kill(stopped, SIGKILL), 0);
        QVERIFY(std::stoi(rig.result(rig.await(sent).attempt).text) != stopped);
    }

    void answersOnceWhenACallForks() {
        CallRig rig;
        QCOMPARE(rig.value("child = os.fork()\nchild and os.waitpid(child, 0)[1] == 0"), "True");
        QCOMPARE(rig.value("'next'"), "'next'");
    }

    void stopsACallAtItsLimitOrOnRequest() {
        CallRig rig;
        const AttemptId deaf = rig.start(rig.call("signal.signal(signal.SIGTERM, signal.SIG_IGN)\n" + waiting()));
        const pid_t worker = awaitWorkers(rig, 1).at(0);
        rig.executor().execute({}, Stop{deaf});
        QCOMPARE(rig.await(deaf).exit, Exit::Cancelled);
        QVERIFY(!isRunning(worker));

        const pid_t next = rig.worker();
        Launch slow = rig.call("time.sleep(600)");
        slow.task.timeLimit = fromSeconds(0.2);
        QCOMPARE(rig.run(slow).exit, Exit::TimedOut);
        QVERIFY(!isRunning(next));
        QCOMPARE(rig.value("1"), "1");
    }

    void givesOtherGpusAnotherWorker() {
        Endpoint endpoint{.name = "here", .access = {.env = {{"CUDA_VISIBLE_DEVICES", "3,5"}}}};
        endpoint.perNode.gpus = Gpus::of(2);
        CallRig rig(endpoint);
        const std::string none = rig.value(onGpus(rig, 0));
        const std::string one = rig.value(onGpus(rig, 1));
        QVERIFY2(none.ends_with(", '')") && one.ends_with(", '3')"), one.c_str());
        QCOMPARE(rig.value(onGpus(rig, 0)), none);
        QCOMPARE(rig.value(onGpus(rig, 1)), one);
        QVERIFY(rig.value(onGpus(rig, 2)).ends_with(", '3,5')"));
        QVERIFY(eventually([&] { return !isRunning(std::stoi(one.substr(1))); })); // It may have held memory there.
        QCOMPARE(rig.value(onGpus(rig, 0)), none);
    }

    void keepsFewIdleWorkersOfOtherKinds() {
        std::vector<FunctionEntry> functions(7);
        for (std::size_t index = 0; index < functions.size(); ++index) {
            functions[index].declared.name = std::to_string(index);
            functions[index].declared.pickled = evaluator();
            functions[index].declared.pickled->interpreter += std::string(index, '-');
        }
        Rig rig({.name = "here"}, functions);
        rig.scratch.write("start/go", "");
        for (const FunctionEntry& function : functions) {
            QCOMPARE(rig.run(rig.prepare({.args = callWith(waiting())}, function.declared.name)).message, "");
        }
        QCOMPARE(std::ranges::count_if(awaitWorkers(rig, functions.size()), isRunning), 4);
    }

    void endsWorkersWithTheirRun() {
        CallRig rig;
        const pid_t worker = rig.worker();
        const pid_t left = std::stoi(rig.value("import atexit; atexit.register(os.mkdir, 'farewell')\n"
                                               "subprocess.Popen(['setsid', 'sleep', '600']).pid"));
        rig.executor().finish();
        QVERIFY(eventually([&] { return rig.executor().finished(); }));
        QVERIFY(!isRunning(worker) && !isRunning(left));
        QVERIFY(std::filesystem::exists(rig.place.startFolder / "farewell"));
    }

    void endsWorkersWhoseSlotAgentOrConsoleHasGone() {
        CallRig rig;
        const std::function<void(pid_t)> losses[] = {
            [](pid_t worker) { signalProgram(parentOf(worker), SIGKILL); },
            [](pid_t worker) { signalProgram(parentOf(parentOf(worker)), SIGKILL); },
            [&](pid_t /*worker*/) { rig.crash(); },
        };
        for (const auto& lose : losses) {
            const pid_t left = std::stoi(rig.value("subprocess.Popen(['sleep', '600']).pid"));
            const pid_t worker = parentOf(left);
            lose(worker);
            QVERIFY(eventually([&] { return !isRunning(worker) && !isRunning(left); }));
        }
    }

    void runsEachCallOnceThroughACrashOfTheConsole() {
        CallRig rig;
        const Launch shortOne = rig.call(waiting());
        const Launch longOne = rig.call(waiting() + " * 100_000");
        rig.start(shortOne);
        rig.start(longOne);
        const std::vector<pid_t> workers = awaitWorkers(rig, 2);
        rig.crash();
        rig.scratch.write("start/go", "");
        QVERIFY(eventually([&] { return std::ranges::none_of(workers, isRunning); }));
        rig.executor().reattach(shortOne);
        rig.executor().reattach(longOne);
        QCOMPARE(rig.result(rig.await(shortOne.attempt).attempt).text, "'done'");
        QVERIFY(rig.result(rig.await(longOne.attempt).attempt).pickle.size() > 400'000);
        QCOMPARE(awaitWorkers(rig, 2).size(), 2U);
        QCOMPARE(rig.value("1"), "1");
    }
};

SIGNALBOX_SUITE(WorkersTest)
#include "workers_test.moc"
