#include "core/backends/scripts/command_template.h"
#include "core/backends/trainer/turns.h"
#include "core/model/measured_stages.h"
#include "tests/backends/rig.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

std::string trainCommand(const std::string& options) {
    return fmt::format("python3 -B {} {}", shellQuote(sourcePath("resources/trainer/train.py").string()), options);
}

struct TrainingRig : Rig {
    explicit TrainingRig(Endpoint endpoint = {.name = "here", .nodes = 2})
        : Rig(std::move(endpoint), {{.declared = {.name = "fit", .training = TrainingProfile{.stepsPerEpoch = 5}}},
                                    {.declared = {.name = "staged", .stages = StageProfile{}}}}) {}

    /// Servers on the first node, workers on the last.
    Launch sized(Launch launch, std::uint16_t servers, std::uint16_t workers) {
        const NodeId last(executor().catalog().nodeCount() - 1);
        launch.allocation.shares = {{.node = NodeId(0), .servers = servers}, {.node = last, .workers = workers}};
        return launch;
    }

    /// Waits until the attempt has made this many steps, and returns what poll() then said.
    Progress awaitSteps(AttemptId attempt, double steps) {
        Progress latest;
        const auto isOurs = [&](const Exited& exited) { return exited.attempt == attempt; };
        eventually([&] {
            std::vector<Report> reports;
            executor().poll({}, reports);
            for (const Report& report : reports) {
                if (const auto& progress = std::get<Progress>(report); progress.attempt == attempt) {
                    latest = progress;
                    losses.insert(losses.end(), progress.losses.begin(), progress.losses.end());
                }
            }
            QTest::qWait(20);
            return (latest.steps >= steps && latest.stepsPerSecond > 0) || std::ranges::any_of(seen<Exited>(), isOurs);
        });
        return latest;
    }

    [[nodiscard]] QJsonArray modelField(const char* file, const char* field) const {
        return QJsonDocument::fromJson(readFile(place.startFolder / file).c_str())[QLatin1String(field)].toArray();
    }

    std::vector<double> losses;
};

} // namespace

class TrainerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void probesWithoutLeavingATrace() {
        TrainingRig rig;
        const auto probe = [&](Launch launch, Duration length) {
            launch.attempt.number = AttemptId::beforeProbes + 1;
            launch.probeLength = length;
            return rig.run(launch);
        };
        const Launch fit = rig.prepare({.command = trainCommand("--steps 2 --read-delay 0.02 --output model")}, "fit");
        const Exited probed = probe(rig.sized(fit, 2, 2), 1ms);
        QCOMPARE(probed.exit, Exit::Measured);
        QVERIFY(probed.stepsPerSecond > 0 && probed.stepsPerSecond < 50); // No step beats its read delay.
        QVERIFY(fs::is_empty(rig.place.startFolder));

        const Exited failed = probe(rig.sized(rig.prepare({.command = "echo oops >&2; false"}, "fit"), 1, 1), 1s);
        QCOMPARE(failed.exit, Exit::Failed);
        QCOMPARE(failed.stepsPerSecond, 0.0);
        QVERIFY(rig.seen<Note>().back().text.contains("oops"));
    }

    void rescalesAndResumesToTheSameModel() {
        TrainingRig rig;
        // Until "go" exists, the job has far more to do than the test waits for.
        Launch launch = rig.prepare(
            {.command = trainCommand("--output model --read-delay 0.01 --steps $(cat go 2>/dev/null || echo 999999)"),
             .outputs = {"model"}},
            "fit");
        const auto preemptAfter = [&](double steps) {
            const Progress progress = rig.awaitSteps(launch.attempt, steps);
            rig.executor().execute({}, Stop{launch.attempt, Exit::Preempted});
            rig.await(launch.attempt);
            const std::vector<double> last = rig.seen<Progress>().back().losses;
            rig.losses.insert(rig.losses.end(), last.begin(), last.end());
            launch.resume = true;
            ++launch.attempt.number;
            return progress;
        };
        const AttemptId first = rig.start(rig.sized(launch, 1, 1));
        preemptAfter(7);
        QCOMPARE(rig.await(first).exit, Exit::Preempted);
        QCOMPARE(rig.await(first).message, "");
        const double stoppedAt = rig.seen<Progress>().back().steps;
        QVERIFY(rig.output(first).ends_with(fmt::format("stop at step {}\n", stoppedAt)));

        const AttemptId second = rig.start(rig.sized(launch, 2, 3));
        preemptAfter(stoppedAt + 7);
        QCOMPARE(rig.await(second).exit, Exit::Preempted);
        QCOMPARE(rig.seen<Progress>().back().workerSpeeds.size(), 3U);
        QVERIFY(rig.output(second).starts_with(fmt::format("from step {} with 2 servers and 3 workers", stoppedAt)));

        const double total = rig.seen<Progress>().back().steps + 7;
        rig.scratch.write("start/go", fmt::format("{}", total));
        QCOMPARE(rig.run(rig.sized(launch, 1, 2)).exit, Exit::Succeeded);
        QCOMPARE(std::distance(fs::directory_iterator(rig.place.startFolder), {}), 2); // The checkpoint is gone.
        const Launch whole = rig.prepare({.command = trainCommand("--output whole --steps $(cat go)")}, "fit");
        QCOMPARE(rig.run(rig.sized(whole, 1, 1)).exit, Exit::Succeeded);
        const QJsonArray weights = rig.modelField("whole", "weights");
        QCOMPARE(weights.size(), 32);
        for (qsizetype index = 0; index < weights.size(); ++index) {
            COMPARE_NEAR(rig.modelField("model", "weights").at(index).toDouble(), weights[index].toDouble(), 1e-9);
        }
        QCOMPARE(rig.losses.size(), static_cast<std::size_t>((total - 7) / 5));
        QVERIFY(rig.losses.back() < rig.losses.front());
        COMPARE_NEAR(rig.losses.back(), rig.modelField("whole", "losses").at(rig.losses.size() - 1).toDouble(), 1e-9);
    }

    void outlivesTheConsoleOverSsh() {
        REQUIRE_SSHD();
        Sshd sshd;
        TrainingRig rig(sshd.endpoint("lab"));
        const Launch launch =
            rig.sized(rig.prepare({.command = trainCommand("--steps 999999 --read-delay 0.01")}, "fit"), 1, 2);
        const double before = rig.awaitSteps(rig.start(launch), 3).steps;
        rig.crash();
        rig.executor().reattach(launch);
        QVERIFY(rig.awaitSteps(launch.attempt, before + 3).steps >= before + 3);
        rig.executor().execute({}, Stop{launch.attempt, Exit::Preempted});
        QCOMPARE(rig.await(launch.attempt).exit, Exit::Preempted);
        QVERIFY(rig.output(launch.attempt).starts_with("from step 0 with 1 servers and 2 workers\nstop at step"));
    }

    void endsAllWhenOneFailsAndBearsWithStrangers() {
        TrainingRig rig;
        const std::string script = "test $SIGNALBOX_ROLE = worker && exec sleep 600; echo no disk >&2; exit 4";
        const Exited failed = rig.run(rig.sized(rig.prepare({.command = script}, "fit"), 1, 2));
        QVERIFY(failed.exit == Exit::Failed && failed.exitCode == 4);
        QCOMPARE(failed.message, "server 0: no disk");
        QCOMPARE(rig.output(failed.attempt, Stream::Err), "no disk\n");

        const AttemptId mute = rig.start(rig.prepare({.command = "echo nonsense >&3; exec sleep 600"}, "staged"));
        QVERIFY(eventually([&] { return !rig.seen<Note>().empty(); }));
        QVERIFY(rig.seen<Note>().back().text.contains("not a JSON object"));
        rig.executor().execute({}, Stop{mute, Exit::Preempted});
        QTest::qWait(200);
        QCOMPARE(rig.seen<Exited>().size(), 1U); // It cannot checkpoint, so it runs on.
        rig.executor().execute({}, Stop{mute, Exit::Cancelled});
        QCOMPARE(rig.await(mute).exit, Exit::Cancelled);
    }

    void measuresATrainerThatTimesNoStages() {
        TrainingRig rig;
        // It first tells of the steps of its checkpoint, which are not new.
        rig.scratch.write("start/says", R"({"type": "register", "version": 1, "address": ""}
{"type": "progress", "steps": 7, "seconds": 0, "iteration_time": 0}
)");
        rig.scratch.write("start/later", R"({"type": "progress", "steps": 8, "seconds": 9, "iteration_time": 9}
{"type": "progress", "steps": 12, "seconds": 17, "iteration_time": 1.5, "cpus": 0.25, "gpus": 0.5, "read_rate": 9}
)");
        Launch launch = rig.command("cat says >&3; sleep 0.1; cat later >&3; head -n 1 <&3");
        launch.mayTrain = true;
        QCOMPARE(rig.run(launch).exit, Exit::Succeeded);
        const TrainerMeasured measured = rig.seen<TrainerMeasured>().back();
        QVERIFY(measured.startup >= 100ms && measured.checkpoint == 0ms);
        QCOMPARE(measured.stepsPerSecond, 0.5);
        QCOMPARE(measured.profile, (StageProfile{.iteration = 2s}));
        QCOMPARE(measuredIn(sampleOf(measured)), std::optional(measured));

        const StageProfile typed{{10ms, 0ms, 30ms}, 40ms};
        QCOMPARE(profileFrom(measured.profile, &typed).value(), (StageProfile{{500ms, 0ms, 1500ms}, 2s}));
        QCOMPARE(stagesFromUse(measured, Gpus::of(1)), (StageProfile{{500ms, 500ms, 1s, 0ms}, 2s}));
    }

    void keepsTeamMatesOutOfEachOthersStage() {
        TrainingRig rig;
        fs::copy(sourcePath("resources/trainer/signalbox_trainer.py"), rig.place.startFolder);
        rig.scratch.write("start/mate.py", R"(import os, time, signalbox_trainer
with signalbox_trainer.Trainer() as trainer, open("log", "a", 1) as log:
    trainer.register()
    print("ready", file=log)
    while open("log").read().count("ready") < 2:
        time.sleep(0.01)
    for step in range(10):
        for stage in ("cpu", "gpu"):
            with trainer.stage(stage):
                os.mkdir(stage)  # Fails if the other is in this stage.
                log.write(os.environ["SIGNALBOX_TASK"] + "\n")
                time.sleep(0.01)
                os.rmdir(stage)
)");
        std::vector<AttemptId> mates;
        for (const char* name : {"a", "b"}) {
            Launch launch = rig.prepare({.command = "python3 mate.py"}, "staged", name);
            launch.allocation.team = TeamId(0);
            mates.push_back(rig.start(launch));
        }
        QCOMPARE((rig.await(mates[0]).message + rig.await(mates[1]).message).c_str(), "");
        QCOMPARE(linesOf(rig.place.startFolder / "log").size(), 42U);
    }

    void givesATurnToAllProcessesOfAnAttempt() {
        const auto job = [](std::size_t task, std::uint32_t part) { return JobId{{TaskId(task), 1}, part}; };
        Turns turns;
        for (const JobId asker : {job(0, 1), job(1, 1), job(2, 1), job(1, 2), job(0, 2), job(1, 1)}) {
            turns.ask(TeamId(0), "network", asker);
        }
        turns.ask(TeamId(1), "network", job(3, 1));
        QVERIFY((turns.takeGranted() == std::vector{job(0, 1), job(0, 2), job(3, 1)}));
        turns.release(job(0, 1));
        QVERIFY(turns.takeGranted().empty());
        turns.ask(TeamId(0), "cpu", job(0, 2));
        QVERIFY((turns.takeGranted() == std::vector{job(1, 1), job(1, 2), job(0, 2)}));
    }
};

SIGNALBOX_SUITE(TrainerTest)
#include "trainer_test.moc"
