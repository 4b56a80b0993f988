#include "core/backends/scripts/command_template.h"
#include "core/formats/scenario_writer.h"
#include "core/model/trainer_measured.h"
#include "core/predict/models.h"
#include "core/run/sessions.h"
#include "core/strategy/startup.h"
#include "tests/live/desk.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

namespace {

/// Runs a script of the sources, which can import those of resources/trainer.
std::string trainerScript(const char* script) {
    return fmt::format("env PYTHONPATH={} python3 -B {}", shellQuote(sourcePath("resources/trainer").string()),
                       shellQuote(sourcePath(script).string()));
}

std::string paced(const char* options, const char* before = "") {
    return fmt::format("command: \"{}{} {}\"", before, trainerScript("tests/remote/paced_trainer.py"), options);
}

std::string headFor(const char* strategy, const char* node, const std::string& functions, const char* settings = "") {
    return fmt::format("strategy: {}\nsettings: {{keep_awake: false, {}}}\nendpoints: [{{name: node, {}}}]\n"
                       "functions: [{}]",
                       strategy, settings, node, functions);
}

constexpr const char* elasticProfile = "training: {steps_per_epoch: 5, ps: {cpus: 1}, worker: {cpus: 1}}";

Models learnedIn(const Desk& desk, const Snapshot& run) {
    return {run.inputs.sharedCatalog(), {}, {.learned = learnedModelsFor(desk.session())}};
}

/// Adds a task once the run's first has made a step, other than in a probe.
void submitAfterFirstStep(const RunHandlePtr& run, const std::string& head, const std::string& task) {
    const auto isStep = [](const TimedSample& timed) {
        const std::optional<TrainerMeasured> measured = measuredIn(timed.sample);
        return measured && !measured->attempt.isProbe();
    };
    eventually([&] {
        const SnapshotPtr now = run->snapshot();
        return std::ranges::any_of(now->policySamples, isStep);
    });
    run->send(request::SubmitTasks{{Desk(head, {task}).scenario().workload, {}}}).get();
}

bool hasTeam(const Snapshot& run) {
    return std::ranges::count_if(run.attempts, [](const AttemptRecord& attempt) {
               return attempt.allocation.team && attempt.started != never;
           }) >= 2;
}

} // namespace

/// Trainers as real processes under the real scheduler. Sleeps bound their times from below, whatever the load.
class TrainerRunsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void inventsNoRestartTime() {
        const Desk desk(headFor("muri-l", "cpus: 2, gpus: 1",
                                fmt::format("{{name: vgg19, gpus: 1, stages: [1ms, 1ms, 9ms, 1ms], {}}}",
                                            paced("--load 0.1 --gpu 0.01 --steps 5")),
                                "restart_cost: 14s"),
                        {"function: vgg19"});
        const Finished run = runLine(desk, "run s.yaml --live --session s.signalbox --json");
        QVERIFY2(run.status == 0, run.err);
        QCOMPARE(run.json()["attempts"].toObject()["restart_cost_s"].toDouble(-1), 0.0);
    }

    void measuresWhatARestartCosts_data() {
        QTest::addColumn<QString>("head");
        const auto functions = [](const char* profile) {
            return fmt::format("{{name: slow-to-stop, {0}, {1}}}, {{name: brief, {0}, {2}}}", profile,
                               paced("--load 0.3 --save 0.2 --gpu 0.01"), paced("--gpu 0.01", "touch go; "));
        };
        QTest::newRow("preempted, with no profile")
            << QString::fromStdString(headFor("srtf", "cpus: 2, gpus: 1", functions("gpus: 1")));
        QTest::newRow("rescaled") << QString::fromStdString(headFor("drf", "cpus: 4", functions(elasticProfile)));
    }

    void measuresWhatARestartCosts() {
        QFETCH(const QString, head);
        const Desk desk(head.toStdString(), {"function: slow-to-stop, duration: 1h, epochs: 9999"});
        const RunHandlePtr run = desk.launch();
        submitAfterFirstStep(run, head.toStdString(), "id: b, function: brief, duration: 1s, epochs: 1");
        const SnapshotPtr end = ending(run);
        QCOMPARE(end->totals.tasks.completed, 2U);
        const std::vector<AttemptIndex> attempts = end->attemptsOf(TaskId(0));
        QVERIFY(attempts.size() >= 2);
        const AttemptRecord& stopped = (*end)[attempts[0]];
        const AttemptRecord& resumed = (*end)[attempts[1]];
        QCOMPARE(stopped.startup, Duration{}); // A first start is no restart.
        QVERIFY(stopped.checkpoint >= 200ms && stopped.checkpoint < stopped.ended - stopped.sent);
        QVERIFY(resumed.startup >= 300ms && resumed.startup <= resumed.ended - resumed.sent);
        QVERIFY(end->totals.attempts.startupSeconds >= toSeconds(stopped.checkpoint + 200ms));

        const Models learned = learnedIn(desk, *end);
        const FunctionId function = end->inputs.task(TaskId(0)).function;
        QVERIFY(learned.startupTime(function, true) >= 300ms && learned.checkpointTime(function) > Duration{});
        QVERIFY(replayScenario(*end).functions.at(function.index()).declared.restart > Duration{});

        // It is what a strategy weighs, and what a forecast charges.
        const State state{.catalog = end->inputs.sharedCatalog(), .models = CopyOnWrite(learned), .live = true};
        const Duration cost = *learned.startupTime(function, true) + *learned.checkpointTime(function);
        QCOMPARE(simulatedStartup(state, {.task = end->inputs.task(TaskId(0)), .checkpointed = true}), cost);
    }

    void groupsJobsByTheStagesThatTheyReport() {
        const Desk desk(headFor("muri-l", "cpus: 2, gpus: 1",
                                fmt::format("{{name: reader, gpus: 1, {}}}, {{name: cruncher, gpus: 1, {}}}",
                                            paced("--storage 0.2"), paced("--gpu 0.2"))),
                        {"function: reader", "function: cruncher"});
        const auto saved = [&] { return loadSavedRun(desk.session()).snapshot; };
        QProcess console;
        desk.start(console);
        const bool grouped = eventually([&] { return desk.tell("status").status == 0 && hasTeam(*saved()); });

        // The team outlives its console.
        console.kill();
        console.waitForFinished();
        const std::size_t attempts = saved()->attempts.size();
        startSignalbox(console, desk, {"resume", "s.signalbox"});
        const bool kept = eventually([&] { return console.readAllStandardError().contains("2 still running"); }) &&
                          desk.tell("status").status == 0 && saved()->attempts.size() == attempts;
        desk.write("go", "");
        QCOMPARE(finishOf(console).status, 0);
        QVERIFY(grouped);
        QVERIFY(kept);
        const SnapshotPtr end = saved();
        QCOMPARE(end->totals.tasks.completed, 2U);

        const Scenario replay = replayScenario(*end);
        const StageProfile reader = replay.workload->rows()[TaskId(0)].details().stages.value();
        const StageProfile cruncher = replay.workload->rows()[TaskId(1)].details().stages.value();
        QVERIFY(reader.stages.at(0) >= 200ms && reader.stages.at(2) < reader.stages.at(0));
        QVERIFY(cruncher.stages.at(2) >= 200ms && cruncher.stages.at(0) < cruncher.stages.at(2));
        QVERIFY(reader.iteration >= 190ms && reader.stages.at(3) == Duration{});
    }

    void stopsOnlyARepeatableCommandThatIsNoTrainer_data() {
        QTest::addColumn<bool>("repeatable");
        QTest::newRow("repeatable") << true;
        QTest::newRow("once only") << false;
    }

    void stopsOnlyARepeatableCommandThatIsNoTrainer() {
        QFETCH(const bool, repeatable);
        const Desk desk(headFor("srtf", "nodes: 2, cpus: 2, gpus: 1", "{name: wide, gpus: 2}"),
                        {fmt::format("function: wide, duration: 1h, repeatable: {}, command: 'echo long >>starts; {}'",
                                     repeatable, untilGo),
                         "function: wide, duration: 1s, arrival: 1s, command: 'echo short >>starts'"});
        const RunHandlePtr run = desk.launch();
        QVERIFY(eventually([&] { return run->snapshot()->tasks[1].attempts > 0; }));
        QVERIFY(!repeatable || eventually([&] { return run->snapshot()->tasks[1].ended(); }));
        desk.write("go", "");
        const SnapshotPtr end = ending(run);
        QCOMPARE(end->totals.tasks.completed, 2U);
        QCOMPARE(end->totals.attempts.preemptions, repeatable ? 1U : 0U);
        QCOMPARE(end->totals.attempts.startupSeconds, 0.0);
        QCOMPARE(std::ranges::count(desk.lines("starts"), "short"), 1); // Not once on each node.
    }

    void learnsTheSpeedOfSlowSteps() {
        const Desk desk(headFor("drf", "cpus: 4",
                                fmt::format("{{name: slow, {}, {}}}", elasticProfile, paced("--gpu 1.3 --steps 2"))),
                        {"function: slow, epochs: 1"});
        const SnapshotPtr end = ending(desk.launch());
        const Models learned = learnedIn(desk, *end);
        QVERIFY(learned.training().speed(end->inputs.task(TaskId(0)).function).measured({2, 2}) >= 1.3);
    }

    void probesOnlyOnGpusOfTheirOwn() {
        const char* profile = "training: {steps_per_epoch: 5, ps: {cpus: 1}, worker: {cpus: 1, gpus: 1}}";
        const std::string head =
            headFor("optimus", "cpus: 8, gpus: 2",
                    fmt::format("{{name: early, {0}, {1}}}, {{name: late, {0}, {2}}}", profile, paced("--gpu 0.02"),
                                paced("--gpu 0.02", "test $SIGNALBOX_PROBE = 1 || touch go; ")),
                    "probe_time: 50ms, max_servers: 1");
        const Desk desk(head, {"function: early, epochs: 9999"});
        const RunHandlePtr run = desk.launch();
        submitAfterFirstStep(run, head, "id: b, function: late, epochs: 1");
        const SnapshotPtr end = ending(run);
        QCOMPARE(end->totals.tasks.completed, 2U);
        const AttemptRecord& probe = (*end)[end->attemptsOf(TaskId(1)).at(0)];
        QVERIFY(probe.exit == Exit::Measured && probe.ended < end->tasks[0].finish);
        QVERIFY(std::filesystem::exists(desk.path("gpu-0")));
        QCOMPARE(desk.lines("clashes"), std::vector<std::string>());
    }

    void replaysTrainingWithFittedCurves() {
        const Desk desk(headFor("drf", "cpus: 4",
                                fmt::format("{{name: fit, {}, command: \"{} --steps 40 --read-delay 0.01\"}}",
                                            elasticProfile, trainerScript("resources/trainer/train.py"))),
                        {"function: fit"});
        const SnapshotPtr end = ending(desk.launch());
        const TrainingTruth truth = replayScenario(*end).functions.at(0).truth.training.value();
        QVERIFY(StepCurve{truth.stepTime}.seconds(2, 2) >= 0.01);
        QVERIFY(LossCurve{truth.loss.value()}.at(8) < LossCurve{truth.loss.value()}.at(1));
        saveScenario(replayScenario(*end), desk.path("model.yaml"));
        const auto makespanOf = [&](const char* line) { return runLine(desk, line).json()["makespan_s"].toDouble(); };
        QVERIFY(makespanOf("run s.signalbox --json") >= 40 * 0.01);
        COMPARE_NEAR(makespanOf("run model.yaml --json"), makespanOf("run s.signalbox --json"), 1e-3);
        QVERIFY(runLine(desk, "compare s.signalbox").out.contains("Replayed unchanged under the policy drf"));
        for (const char* line : {"run --trace s.signalbox --strategy optimus", "compare s.signalbox"}) {
            const Finished replay = runLine(desk, line);
            QVERIFY2(replay.status == 0 && replay.err.contains("is a model of what the live run measured"), replay.err);
        }
    }

    void theExampleSpansMachinesAndAdmitsNoStranger() {
        REQUIRE_SSHD();
        const Sshd sshd;
        const std::string train = trainerScript("resources/trainer/train.py") + " --steps 12";
        const Desk desk("");
        desk.write("job.sh", fmt::format(R"(test $SIGNALBOX_ROLE = server && exec {0} >server.log
exec {1} server.log {0} --output spanned)",
                                         train, trainerScript("tests/remote/stranger.py")));
        desk.write("s.yaml",
                   fmt::format(R"(
strategy: drf
settings: {{keep_awake: false}}
endpoints:
  - {{name: a, hosts: [a], env: {{TRAIN_ADDRESS: 127.0.0.2}}, {0}}}
  - {{name: b, hosts: [b], env: {{TRAIN_ADDRESS: 127.0.0.2}}, {0}}}
functions:
  - {{name: fit, {1}, command: sh job.sh}}
tasks: [{{function: fit, epochs: 1}}]
)",
                               fmt::format("backend: ssh, cpus: 1, site: lab, workdir: '{}', ssh_config: '{}'",
                                           desk.path().string(), sshd.clientConfig().string()),
                               elasticProfile));
        const SnapshotPtr end = ending(desk.launch());
        QCOMPARE(std::string(end->messageOf(end->attempts[0])).c_str(), "");
        QCOMPARE(end->attempts[0].allocation.shares.size(), 2U);
        QVERIFY(desk.lines("server.log").at(0).starts_with("listening on 127.0.0.2 port"));

        const std::string alone = fmt::format("cd {} && SIGNALBOX_STEPS_PER_EPOCH=5 {} --output alone >alone.log",
                                              shellQuote(desk.path().string()), train);
        QCOMPARE(QProcess::execute("sh", {"-c", QString::fromStdString(alone)}), 0);
        QCOMPARE(readFile(desk.path("spanned")), readFile(desk.path("alone")));
    }
};

SIGNALBOX_SUITE(TrainerRunsTest)
#include "trainer_runs_test.moc"
