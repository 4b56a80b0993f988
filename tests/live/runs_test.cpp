#include "core/model/errors.h"
#include "core/run/sessions.h"
#include "tests/live/desk.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

#include <QScopeGuard>

#include <set>

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

class RunsTest : public QObject {
    Q_OBJECT

    static std::string sshEndpoint(const Sshd& sshd) {
        return fmt::format("{{name: lab, backend: ssh, hosts: [lab], cpus: 2, ssh_config: {}}}",
                           sshd.clientConfig().string());
    }

    static bool logHas(const Snapshot& snapshot, std::string_view text) {
        return std::ranges::any_of(snapshot.log, [&](const LogEntry& entry) {
            const auto* note = std::get_if<Note>(&entry.event.what);
            return note != nullptr && note->text.contains(text);
        });
    }

private Q_SLOTS:
    void runsTwoHundredCommands_data() {
        QTest::addColumn<QString>("strategy");
        for (const char* strategy : {"", "round-robin", "smallest-eta", "easy"}) {
            QTest::newRow(*strategy != 0 ? strategy : "default") << strategy;
        }
    }

    void runsTwoHundredCommands() {
        QFETCH(QString, strategy);
        const Desk desk("name: sweep",
                        numbered(200, "echo out {id}; echo err {id} >&2; exit $(({id} % 10 ? 0 : {id} / 10))"));
        Scenario scenario = desk.scenario();
        scenario.strategy = strategy.toStdString();
        const RunHandlePtr run = launchLive(scenario, desk.options());
        const SnapshotPtr last = ending(run);
        QCOMPARE(run->status().state, RunState::Finished);
        QCOMPARE(last->totals.tasks, (TaskCounts{.total = 200, .completed = 180, .failed = 20}));
        const RunHandlePtr saved = openSavedRun(desk.session());
        QCOMPARE(ending(saved)->totals.tasks, last->totals.tasks);
        for (int id = 1; id <= 200; ++id) {
            const TaskRecord& task = (*last)[TaskId(id - 1)];
            QCOMPARE(task.exitCode, id % 10 != 0 ? 0 : id / 10);
            const TaskOutput output = taskOutput(id % 2 == 0 ? *run : *saved, {TaskId(id - 1), task.attempts}, 100);
            QCOMPARE(output.out + output.err, fmt::format("out {0}\nerr {0}\n", id));
        }
        QVERIFY_THROWS_EXCEPTION(InputError, run->send(request::Pause{}).get());
    }

    void aSecondRunStartsInformed() {
        const Desk desk("functions: [{name: nap, command: sleep 0.2}]", {"function: nap"});
        QCOMPARE(ending(desk.launch())->tasks[0].eta.expected, never);
        fs::remove(desk.session());
        const TaskRecord second = ending(desk.launch())->tasks[0];
        QVERIFY(second.eta.expected != never && second.eta.expected > timeAt(0.15));
    }

    void mixesEndpointsAndBringsOutputsHome() {
        REQUIRE_SSHD();
        const Sshd sshd;
        const Desk desk(fmt::format("strategy: round-robin\nendpoints: [{{name: here, cpus: 1, workdir: work}}, {}]",
                                    sshEndpoint(sshd)),
                        numbered(8, "cat {files} >{outputs}; echo $SIGNALBOX_ENDPOINT >>{outputs}",
                                 ", files: in.txt, outputs: 'r{id}.txt'"));
        desk.write("in.txt", "input\n");
        const SnapshotPtr last = ending(desk.launch());
        QCOMPARE(last->totals.tasks.completed, 8U);
        QCOMPARE(last->endpoints[EndpointId(1)].succeeded, 4U);
        for (int id = 1; id <= 8; ++id) {
            QCOMPARE(readFile(desk.path(fmt::format("r{}.txt", id))), id % 2 != 0 ? "input\nhere\n" : "input\nlab\n");
        }
        QCOMPARE(sshd.logins(), 1);
        QVERIFY2(learnedModelsFor({}).contains("transfer"), learnedModelsFor({}).c_str());
        QVERIFY2(learnedModelsFor({}).contains("calibration"), learnedModelsFor({}).c_str());
    }

    void movesOnlyRepeatableWorkFromADeadHost() {
        REQUIRE_SSHD();
        Sshd sshd;
        const std::string command =
            "command: 'echo $$ >>pids; test $SIGNALBOX_ENDPOINT = here || { " + untilGo + "; }'";
        const Desk desk(fmt::format("strategy: fcfs\nsettings: {{heartbeat_timeout: 2, give_up_after: 0.5}}\n"
                                    "endpoints: [{}, {{name: here, cpus: 1}}]",
                                    sshEndpoint(sshd)),
                        {"repeatable: true, " + command, command});
        const RunHandlePtr run = desk.launch();
        const fs::path work = sshd.home() / "signalbox-work";
        QVERIFY(eventually([&] { return linesOf(work / "pids").size() == 2; }));
        sshd.stop();
        const SnapshotPtr last = ending(run);
        fs::create_directory(work / "go");
        QCOMPARE(last->tasks[0].phase, TaskPhase::Completed);
        QCOMPARE(last->tasks[1].phase, TaskPhase::Lost);
        QCOMPARE(desk.lines("pids").size(), 1U);
        QVERIFY(eventually([&] { return std::ranges::none_of(processesIn(work / "pids"), isRunning); }));
    }

    void blocksAnEndpointThatLacksTheProgram() {
        const Desk desk("strategy: round-robin\nfunctions: [{name: f, command: $TOOL}]\n"
                        "endpoints: [{name: bare, cpus: 1, env: {TOOL: no-such-program}}, {name: good, cpus: 1, env: "
                        "{TOOL: 'true'}}]",
                        std::vector<std::string>(6, "function: f"));
        const SnapshotPtr last = ending(desk.launch());
        QCOMPARE(last->totals.tasks.completed, 6U);
        QCOMPARE(last->endpoints[EndpointId(0)].blocked.size(), 1U);
    }

    void quarantinesAnEndpointThatFailsEverything() {
        const Desk desk("strategy: first-fit\nsettings: {retries: 5}\n"
                        "endpoints: [{name: bad, cpus: 1}, {name: good, cpus: 1}]",
                        numbered(40, "test $SIGNALBOX_ENDPOINT = good"));
        const SnapshotPtr last = ending(desk.launch());
        QCOMPARE(last->totals.tasks.completed, 40U);
        QVERIFY(last->endpoints[EndpointId(0)].failed <= 5);
    }

    void stagesFromAThirdSite() {
        REQUIRE_SSHD();
        const Sshd sshd;
        const Desk desk(
            fmt::format("endpoints: [{{name: here, site: desk, workdir: work}}, {}]", sshEndpoint(sshd)),
            {"id: make, partition: lab, command: 'mkdir d; echo made >d/data'",
             "after: make, partition: here, files: 'lab:d/data:5', command: 'cp {files} copy', outputs: copy"});
        QCOMPARE(ending(desk.launch())->totals.tasks.completed, 2U);
        QCOMPARE(readFile(desk.path("copy")), "made\n");
    }

    void cancelsALosingBackup() {
        std::vector<std::string> tasks = numbered(10, "true", ", function: backed");
        tasks.emplace_back("function: backed, repeatable: true, after: '1;2;3;4;5;6;7;8;9;10', command: 'mkdir first "
                           "&& echo $$ >pid && exec sleep 600; until test -s pid; do sleep 0.01; done'");
        const Desk desk("strategy: smallest-eta\nsettings: {max_backups: 1}\n"
                        "endpoints: [{name: a, group: g, cpus: 1}, {name: b, group: g, cpus: 1}]",
                        tasks);
        const SnapshotPtr last = ending(desk.launch());
        QCOMPARE(last->totals.tasks.completed, 11U);
        QCOMPARE(last->totals.attempts.backups, 1U);
        QVERIFY(!isRunning(processesIn(desk.path("pid")).at(0)));
    }

    void resumesPausedWithAnAccount() {
        const Desk desk("strategy: fcfs\nendpoints: [{name: here, cpus: 2}]",
                        {"command: 'true'", "command: 'echo $$ >>pids; exec sleep 600'",
                         "command: 'echo $$ >>pids; " + untilGo + "'", "command: touch last"});
        {
            const RunHandlePtr first = desk.launch();
            QVERIFY(desk.awaitLines("pids", 2));
            QCOMPARE(livenessOf(desk.session()), Liveness::Driven);
        }
        QCOMPARE(livenessOf(desk.session()), Liveness::Interrupted);
        desk.write("go", "");
        QVERIFY(eventually([&] { return std::ranges::count_if(processesIn(desk.path("pids")), isRunning) == 1; }));

        LiveOptions options = desk.options();
        options.paused = true;
        const auto [run, account] = resumeLive(options);
        QCOMPARE(account.get().c_str(), "1 of 4 tasks had ended before the interruption. Of the attempts under way: 1 "
                                        "ended meanwhile, 1 still running.");
        QVERIFY(run->accepts(request::Resume{}) && !fs::exists(desk.path("last")));
        run->send(request::CancelTask{TaskId(1)}).get();
        run->send(request::Resume{}).get();
        QCOMPARE(ending(run)->totals.tasks, (TaskCounts{.total = 4, .completed = 3, .cancelled = 1}));
        QCOMPARE(livenessOf(desk.session()), Liveness::Over);
    }

    void callsLostWhatItHasNoRecordOf() {
        const Desk desk("strategy: fcfs\nendpoints: [{name: here, cpus: 1}]",
                        numbered(2, "echo {id} >>count; " + untilGo));
        {
            const RunHandlePtr first = desk.launch();
            QVERIFY(desk.awaitLines("count", 1));
        }
        desk.write("go", "");
        fs::copy(desk.session(), desk.path("copy.signalbox"));
        const ResumedRun copy = resumeLive({.record = {.session = desk.path("copy.signalbox")}});
        QCOMPARE(ending(copy.handle)->totals.tasks, (TaskCounts{.total = 2, .completed = 1, .lost = 1}));
        QVERIFY(copy.summary.get().contains("1 lost"));
        QCOMPARE(desk.lines("count").size(), 2U);
    }

    void attachesAndGoesOnInTheBackground() {
        const Desk desk("endpoints: [{name: here, cpus: 2}]", numbered(4, "echo {id} | tee -a count; " + untilGo));
        const RunHandlePtr own = desk.launch();
        QVERIFY(desk.awaitLines("count", 1));
        continueInBackground(own);
        QCOMPARE(own->status().state, RunState::Interrupted);
        QVERIFY(eventually([&] { return livenessOf(desk.session()) == Liveness::Driven; }));

        const RunHandlePtr attached = attachLive(desk.session());
        QVERIFY(eventually([&] { return attached->output({TaskId(0), 1}, 10).out == "1\n"; }));
        QCOMPARE(attached->whatIf({request::ChangeStrategy{"fcfs"}}).get().changed.tasks, 4U);
        attached->send(request::Pause{}).get();
        QVERIFY(eventually([&] { return attached->status().state == RunState::Paused; }));
        attached->send(request::SubmitTasks{{desk.scenario().workload, {}}}).get();
        attached->send(request::CancelTask{TaskId(3)}).get();
        QVERIFY_THROWS_EXCEPTION(InputError, attached->send(request::ChangeStrategy{"nonsense"}).get());
        attached->send(request::Resume{}).get();
        desk.write("go", "");
        QCOMPARE(ending(attached)->totals.tasks, (TaskCounts{.total = 8, .completed = 7, .cancelled = 1}));
        QCOMPARE(attached->status().state, RunState::Finished);
        QCOMPARE(desk.lines("count").size(), 7U);
    }

    void keepsTheComputerAwakeOrWarns() {
        const Desk desk("name: night", numbered(1, untilGo));
        const QByteArray path = qgetenv("PATH");
        const auto restore = qScopeGuard([&] { qputenv("PATH", path); });
        qputenv("PATH", desk.path("bin:").c_str() + path);
        const std::string script =
            fmt::format("#!/bin/sh\necho $1 >{}; until test -e {}; do sleep 0.02; done; echo Access denied >&2",
                        desk.path("asked").string(), desk.path("refuse").string());
        fs::permissions(desk.write("bin/systemd-inhibit", script), fs::perms::owner_all);
        const RunHandlePtr run = desk.launch();
        QVERIFY(desk.awaitLines("asked", 1));
        QCOMPARE(desk.lines("asked").at(0), "--what=sleep");
        desk.write("refuse", "");
        QVERIFY(eventually([&] { return logHas(*run->snapshot(), "cannot be kept awake (Access denied)"); }));
        run->send(request::StopRun{});
        QCOMPARE(ending(run)->totals.tasks.cancelled, 1U);
        QCOMPARE(run->status().state, RunState::Stopped);
    }

    void refusesBeforeAnythingStarts() {
        const Desk broken("endpoints: [{name: fine}, {name: odd, setup: 'false'}]", numbered(1, "touch ran"));
        QVERIFY_THROWS_EXCEPTION(EnvironmentError, std::ignore = broken.launch());
        QVERIFY(!fs::exists(broken.path("ran")) && !fs::exists(broken.session()));
        QVERIFY_THROWS_EXCEPTION(InputError, std::ignore = Desk("name: idle", {"duration: 5"}).launch());
    }

    /// Users' records of consent hold this value, so it must never change.
    void anEndpointKeepsItsFingerprint() {
        const Desk desk("endpoints: [{name: here, login: l, account: a, qos: q, sbatch_args: --x y, id: i, "
                        "collection: c, setup: 'true', env: {K: v}, constraint: f, gpu_type: g, "
                        "user_endpoint_config: {a: 1}, collection_root: /r, shell: bash}]",
                        {"command: work"});
        QCOMPARE(consentToTest(desk.scenario().endpoints[0].declared).fingerprints.at(0),
                 "4727ab945a3683d6333def9ab98db3d5351dbe394c7bbf7022fb4582bf4a263e");
    }

    void consentCoversAllThatDecidesWhatRuns() {
        const Desk desk("endpoints: [{name: lab, backend: ssh, hosts: [far], ssh_config: config, setup: prepare}]",
                        {"command: \"work \\e[2K\\u202e\""});
        desk.write("config", "ProxyCommand hop");
        const auto consent = [&](const auto& change) {
            Scenario scenario = desk.scenario();
            change(scenario);
            return consentToLaunch(scenario, desk.path());
        };
        const Consent plain = consent([](Scenario&) {});
        for (const char* shown : {"hosts: far", "setup: prepare", "ProxyCommand hop", "work <U+001b>[2K<U+202e>"}) {
            QVERIFY2(plain.text.contains(shown), plain.text.c_str());
        }
        QVERIFY(!plain.given());
        plain.grant();
        QVERIFY(consent([](Scenario& scenario) { scenario.seed = 7; }).given());
        QVERIFY(consentToTest(desk.scenario().endpoints[0].declared).given());
        QVERIFY(
            !consent([](Scenario& scenario) { scenario.endpoints[0].declared.access.env["BASH_ENV"] = "x"; }).given());
        QVERIFY(!consent([](Scenario& scenario) {
                     scenario.functions.push_back({{.name = "f", .command = "x"}});
                 }).given());
        QVERIFY(!consentToLaunch(desk.scenario(), "/").given());
        desk.write("config", "ProxyCommand other");
        QVERIFY(!consent([](Scenario&) {}).given());
    }

    void consentCoversEachPartOfAPickle() {
        std::set<std::string> prints;
        const auto isNew = [&](std::optional<PickledFunction> pickled) {
            const AddedTasks added{std::make_shared<Workload>(), {{{.name = "f", .pickled = std::move(pickled)}}}};
            return prints.insert(consentToAdd(added, "/").fingerprints.at(0)).second;
        };
        QVERIFY(isNew(std::nullopt) && isNew(PickledFunction{}));
        QVERIFY(isNew(PickledFunction{.callable = "AAAA"}) && isNew(PickledFunction{.initializer = "AAAA"}));
        QVERIFY(isNew(PickledFunction{.interpreter = "AAAA"}) && isNew(PickledFunction{.path = {"AAAA"}}));
        QVERIFY(!isNew(PickledFunction{.callable = "AAAA"}));
    }
};

SIGNALBOX_SUITE(RunsTest)
#include "runs_test.moc"
