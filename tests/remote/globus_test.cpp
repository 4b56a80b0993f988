#include "core/backends/globus/calls.h"
#include "tests/backends/rig.h"
#include "tests/remote/globus_service.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

/// Each test has a server of its own, and every address of Globus leads to it.
class GlobusTest : public QObject {
    Q_OBJECT

    std::unique_ptr<GlobusService> far_;

    static Endpoint endpoint() { return GlobusService::endpoint(); }
    [[nodiscard]] std::vector<double> requests(std::string_view text) const { return far_->requests(text); }
    [[nodiscard]] std::vector<std::string> ran() const { return far_->ran(); }
    [[nodiscard]] EndpointCheck check(const Endpoint& given) const { return far_->check(given); }

private Q_SLOTS:
    void init() { far_ = std::make_unique<GlobusService>(); }
    void cleanup() { QCOMPARE(std::exchange(far_, {})->violations(), ""); }

    void framesInCodePoints() {
        QCOMPARE(globus::payload({}), "5\n11\n[]5\n11\n{}");
        QCOMPARE(globus::payload({{"scale", 10}}), "5\n11\n[]15\n11\n{\"scale\":10}");
        QCOMPARE(globus::frame("é😀"), "2\né😀");
    }

    void saysWhatIsWrong() {
        far_->write("status.json", R"({"status": "online", "details": {"total_workers": 6, "idle_workers": 1}})");
        Endpoint given = endpoint();
        QVERIFY(check(given).discovered.perNode.cpus == Cpus::of(6));
        given.access.setup = "[[ -e venv ]] || { source /dev/null && echo no venv >&2; false; }";
        QVERIFY(check(given).problems.at(0).contains("no venv"));
        far_->write("status.json", R"({"status": "offline"})");
        QVERIFY(check(given).problems.at(0).contains("offline"));
        given.access.setField("id", '2' + given.access.field("id").substr(1));
        QVERIFY(check(given).problems.at(0).contains("no such endpoint"));
        given.access.setField("id", "../functions");
        QVERIFY(check(given).problems.at(0).contains("not a UUID"));

        qputenv("GLOBUS_COMPUTE_CLIENT_SECRET", "mistyped");
        const std::string refused = check(endpoint()).problems.at(0);
        QVERIFY2(refused.contains("test-client:[hidden] Basic [hidden]"), refused.c_str());
        qputenv("SIGNALBOX_GLOBUS_AUTH_URL", qgetenv("SIGNALBOX_GLOBUS_AUTH_URL").replace("http:", "ftp:"));
        QVERIFY(check(endpoint()).problems.at(0).contains("unencrypted"));
        qunsetenv("GLOBUS_COMPUTE_CLIENT_SECRET");
        QVERIFY(check(endpoint()).problems.at(0).contains("GLOBUS_COMPUTE_CLIENT_SECRET"));
    }

    void runsABatchAndTellsEachEndApart() {
        Endpoint given = endpoint();
        given.access.env["VALUE"] = awkward + "😀";
        Rig rig(given, {{.declared = {.name = "add", .python = "add.py:add"}},
                        {.declared = {.name = "absent", .imports = {"no_such_module"}, .python = "add.py:add"}}});
        rig.scratch.write("start/add.py", "def add(a: int, b: int) -> int:\n    return a + b\n");
        Launch slow = rig.command("trap '' TERM; setsid sleep 600 & echo $! >pids; echo $$ >>pids; sleep 600");
        slow.task.timeLimit = 1s;
        const AttemptId late = rig.start(slow);
        const AttemptId echo = rig.start(rig.command(R"(printf '%s|%s\377' "$VALUE" "$GLOBUS_COMPUTE_CLIENT_SECRET")"));
        const AttemptId python = rig.start(rig.prepare({.args = "[2, 3]"}, "add"));
        const AttemptId raised = rig.start(rig.prepare({.args = "[2]"}, "add"));
        const AttemptId module = rig.start(rig.prepare({}, "absent"));
        const AttemptId loud = rig.start(rig.command("head -c 20000000 /dev/zero | tee /dev/stderr; echo last"));
        const AttemptId huge = rig.start(rig.command(": " + std::string(8'000'000, 'x')));
        QCOMPARE(rig.output(rig.await(echo).attempt), awkward + "😀|\377");
        QCOMPARE(rig.output(rig.await(python).attempt), "{\"value\": 5}\n");
        QVERIFY(rig.await(raised).message.starts_with("TypeError"));
        QCOMPARE(rig.await(module).exit, Exit::MissingModule);
        QVERIFY(rig.output(rig.await(loud).attempt).ends_with("last\n"));
        QVERIFY(rig.await(huge).message.contains("more than Globus Compute allows"));
        QCOMPARE(rig.await(late).exit, Exit::TimedOut);
        const std::vector<pid_t> processes = processesIn(far_->path("home/signalbox-work/pids"));
        QVERIFY(processes.size() == 2 && std::ranges::none_of(processes, isRunning));
        QCOMPARE(requests("/submit").size(), 2U); // One opens the group.
        QCOMPARE(requests("/token").size(), 1U);
    }

    void runsUnderBashAndGivesLeftoversTheirGrace() {
        Rig patient(endpoint());
        patient.place.grace = 10min;
        const AttemptId late = patient.start(patient.command("echo part{1..2} > >(sleep 1; cat >ran)"));
        Endpoint given = endpoint();
        given.access.shell = "dash";
        Rig rig(given);
        const Exited left = rig.run(
            rig.command("echo part{1..2}; setsid sleep 600 & echo $! >pids; env -i sleep 600 & echo $! >>pids"));
        QCOMPARE(left.exit, Exit::Succeeded);
        QCOMPARE(rig.output(left.attempt), "part{1..2}\n");
        QVERIFY(rig.seen<Note>().at(0).text.contains("left running (") &&
                rig.seen<Note>()[0].task == left.attempt.task);
        QVERIFY(eventually(
            [&] { return std::ranges::none_of(processesIn(far_->path("home/signalbox-work/pids")), isRunning); }));
        QCOMPARE(patient.await(late).exit, Exit::Succeeded);
        QCOMPARE(ran().at(0), "part1 part2");
        QVERIFY(patient.seen<Note>().empty());
    }

    void splitsLargeBatchesAndKeepsToTheRate() {
        Rig rig(endpoint());
        for (int count = 0; count < 150; ++count) {
            rig.start(rig.command("echo $SIGNALBOX_TASK >>ran"));
        }
        globus::Client other;
        int answered = 0;
        for (int count = 0; count < 22; ++count) {
            other.send(globus::endpointRequest(endpoint(), "v2", ""),
                       [&](const globus::Reply& reply) { answered += reply.ok(); });
        }
        QVERIFY(eventually([&] { return rig.seen<Exited>().size() == 150 && answered == 22; }));
        QCOMPARE(std::ranges::count(rig.seen<Exited>(), Exit::Succeeded, &Exited::exit), 150);
        QCOMPARE(ran().size(), 150U);
        QCOMPARE(requests("/submit").size(), 3U);
    }

    void retriesOnlyWhatCannotRunTwice() {
        far_->write("faults", "/functions expire\n/submit none\n/submit 429\n/submit hang-up\n/batch_status 502");
        Rig rig(endpoint());
        rig.place.heartbeatTimeout = 2s;
        const AttemptId first = rig.start(rig.command("echo >>ran; echo first"));
        const AttemptId second = rig.start(rig.command("echo >>ran; echo second"));
        QCOMPARE(rig.output(rig.await(first).attempt), "first\n");
        QCOMPARE(rig.output(rig.await(second).attempt), "second\n");
        QCOMPARE(requests("/token").size(), 2U);
        QCOMPARE(requests("/submit").size(), 3U);
        QVERIFY(requests("/submit")[2] - requests("/submit")[1] >= 2); // Retry-After

        far_->write("faults", "/submit 500");
        QCOMPARE(rig.run(rig.command("echo >>ran")).exit, Exit::Succeeded);
        QVERIFY(requests("/submit").back() > requests("/taskgroup").back());
        QCOMPARE(ran().size(), 3U);

        far_->write("faults", "/submit 403");
        const Exited refused = rig.run(rig.command("true"));
        QCOMPARE(refused.exit, Exit::LaunchFailed);
        QVERIFY2(refused.message.contains("Bearer [hidden]. A personal endpoint"), refused.message.c_str());
        for (const auto& entry : fs::recursive_directory_iterator(rig.place.folder)) {
            QVERIFY(entry.is_directory() || !readFile(entry).contains("token-"));
        }
    }

    void reattachesWithoutRunningAnythingTwice() {
        Rig rig(endpoint());
        rig.place.heartbeatTimeout = 2s;
        const Launch done = rig.command("echo >>ran; exit 3");
        const Launch running = rig.command("echo >>ran; " + awaitGo);
        const Launch unanswered = rig.command("echo >>ran");
        const Launch unsent = rig.command("echo >>ran");
        rig.start(running);
        rig.run(done);
        far_->write("faults", "/submit hang-up");
        rig.start(unanswered);
        QVERIFY(eventually([&] { return requests("/submit").size() == 3; }));
        rig.crash();
        for (const Launch& launch : {done, running, unanswered, unsent}) {
            rig.executor().reattach(launch);
        }
        QCOMPARE(rig.await(done.attempt).exitCode, 3);
        QCOMPARE(rig.await(unsent.attempt).exit, Exit::Withdrawn);
        QCOMPARE(rig.await(unanswered.attempt).exit, Exit::Succeeded);
        far_->write("forget", "");
        far_->write("home/signalbox-work/go", "");
        QCOMPARE(rig.await(running.attempt).exit, Exit::Lost);
        QCOMPARE(ran().size(), 3U);
    }

    void stopsAsFarAsItCan() {
        far_->write("hold", "");
        Rig rig(endpoint());
        rig.place.heartbeatTimeout = 2s;
        const AttemptId attempt = rig.start(rig.command("echo $$ >ran; exec sleep 600"));
        QVERIFY(eventually([&] { return !requests("/batch_status").empty(); }));
        QVERIFY(ran().empty());
        rig.executor().execute({}, Stop{attempt, Exit::Withdrawn});
        fs::remove(far_->path("hold"));
        QVERIFY(eventually([&] { return !ran().empty(); }));
        rig.executor().execute({}, Stop{attempt, Exit::Cancelled});
        QCOMPARE(rig.await(attempt).exit, Exit::Cancelled);
        QVERIFY(eventually([&] { return !isRunning(std::stoi(ran()[0])); }));
        far_->write("status.json", R"({"status": "offline"})");
        QVERIFY(eventually([&] { return !rig.seen<Silent>().empty(); }));
    }

    void movesFilesBothWays() {
        far_->write("faults", "/v0.10/transfer hang-up");
        Rig rig(endpoint());
        const FileRef input{.path = rig.scratch.write("start/in/" + awkward, "inside")};
        QCOMPARE(rig.stage({input}, SyncLevel::Exists).measured.value().size.steps(), 6);
        const Exited exited = rig.run(rig.prepare({.command = "mkdir out; cat {files} >out/copy; touch 1.log 2.log",
                                                   .files = {input},
                                                   .outputs = {"out", "*.log"}}));
        QCOMPARE(exited.message.c_str(), "");
        QCOMPARE(readFile(rig.place.startFolder / "out/copy"), "inside");
        QVERIFY(fs::exists(rig.place.startFolder / "2.log"));
        QCOMPARE(requests("/submission_id").size(), 2U);
        const AttemptId idle = rig.start(rig.prepare({.command = "true", .outputs = {"absent"}}));
        QVERIFY(!rig.stage({{.path = "1.log"}}, SyncLevel::Exists).measured);
        QVERIFY(rig.stage({{.path = "gone"}}, SyncLevel::Size).error.contains("FILE_NOT_FOUND"));
        QVERIFY(eventually([&] { return requests("/cancel").size() == 1; }));
        QCOMPARE(rig.await(idle).message, "it did not write absent");
    }
};

SIGNALBOX_SUITE(GlobusTest)
#include "globus_test.moc"
