#include "core/analysis/stage_use.h"
#include "tests/live/staged_trainer.h"
#include "tests/support/suite.h"

#include <QJsonArray>

using namespace signalbox;
using namespace signalbox::test;

namespace {

/// True once both jobs have reported their pace from within one team.
bool measuredAsATeam(const Snapshot& run) {
    const TrainerPaces paces = trainerPacesOf(run);
    return run.tasks.size() == 2 && std::ranges::all_of(run.tasks, [&](const TaskRecord& task) {
               return task.lastAttempt && run[task.lastAttempt].allocation.team &&
                      paces.contains(run[task.lastAttempt].id);
           });
}

QJsonObject runSeriesIn(const Desk& desk) {
    return QJsonDocument::fromJson(readFile(desk.path("series.json")).c_str())["run"].toObject();
}

/// The mean of the point of a series in which the time lies, or -1.
double levelAt(const QJsonValue& series, double time) {
    const QJsonArray points = series.toArray();
    for (const QJsonValue point : points) {
        if (point[0].toDouble() <= time && time < point[1].toDouble()) {
            return point[2].toDouble();
        }
    }
    return -1;
}

} // namespace

class InterleavingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void measuredStagesFormTheTeam_data() {
        QTest::addColumn<QString>("strategy");
        QTest::addColumn<QString>("typed");
        QTest::newRow("muri-l, none typed") << "muri-l" << "repeatable: false";
        QTest::newRow("muri-s, none typed") << "muri-s" << "duration: 1h";
        // By these, the two would be slower together than in turn.
        QTest::newRow("wrongly typed") << "muri-l" << "stages: [0ms, 0ms, 40ms, 0ms]";
    }

    void measuredStagesFormTheTeam() {
        QFETCH(const QString, strategy);
        QFETCH(const QString, typed);
        const StagedDesk desk(strategy, typed);
        const RunHandlePtr run = desk.launch();
        const bool teamed = eventually([&] { return measuredAsATeam(*run->snapshot()); });
        desk.write("go", "");
        const SnapshotPtr last = ending(run);
        QVERIFY(teamed);
        QCOMPARE(last->totals.tasks.completed, 2U);
        QVERIFY(!last->attempts[0].allocation.team);
        QVERIFY(last->totals.attempts.startupSeconds > 0);

        const StageUse use = stageUseOf(*last, trainerPacesOf(*last));
        QCOMPARE(use.jobsStaged, 2U);
        QVERIFY(use.stages[0].overall().high > 0 && use.stages[3].overall().high > 0);
        QCOMPARE(use.stages[2].overall().high, 0.0);
        QVERIFY(!use.cpus.empty() && use.gpus.empty());
    }

    void plainCommandsTakeTurnsUndisturbed() {
        const Desk desk("strategy: muri-l\nsettings: {keep_awake: false}\nendpoints: [{name: n, cpus: 4, gpus: 1}]",
                        {"gpus: 1, command: sleep 0.5", "gpus: 1, arrival: 100ms, command: 'true'"});
        const SnapshotPtr last = ending(desk.launch());
        QCOMPARE(last->totals.tasks.completed, 2U);
        QCOMPARE(last->attempts.size(), 2U);
        QVERIFY(last->attempts[1].bound >= last->attempts[0].ended);
    }

    void typedStagesAreUseOnlyInASimulation() {
        const Desk desk(R"(
strategy: muri-l
settings: {keep_awake: false, restart_cost: 5s}
endpoints: [{name: node, cpus: 4, gpus: 2}]
functions:
  - {name: reader, gpus: 2, command: sleep 0.1, stages: [400ms, 0ms, 100ms, 0ms], iterations: 100}
  - {name: solver, gpus: 2, command: sleep 0.1, stages: [100ms, 0ms, 400ms, 0ms], iterations: 200})",
                        {"function: reader", "function: solver"});
        QCOMPARE(runLine(desk, "run s.yaml --series-json series.json").status, 0);
        const QJsonObject simulated = runSeriesIn(desk);
        // The team takes 10 s to start and 65.5 s for its 100 cycles of 500 ms. Then the solver goes on alone.
        for (const auto& [time, storage, gpu] :
             {std::tuple{9.0, 0.0, 0.0}, {11, 1.015 / 1.33, 1.015 / 1.33}, {76, 0.2, 0.8}}) {
            COMPARE_NEAR(levelAt(simulated["stage_storage"], time), storage, 1e-5);
            COMPARE_NEAR(levelAt(simulated["stage_gpu"], time), gpu, 1e-5);
            QCOMPARE(levelAt(simulated["stage_cpu"], time), 0.0);
            QCOMPARE(levelAt(simulated["stage_network"], time), 0.0);
        }

        const Finished live = runLine(desk, "run s.yaml --live --session s.signalbox --series-json series.json --json");
        QCOMPARE(live.status, 0);
        QCOMPARE(live.json()["attempts"].toObject()["restart_cost_s"].toDouble(-1), 0.0);
        QVERIFY(live.json()["attempts"].toObject()["restart_cost_measured"].toBool());
        QVERIFY(runSeriesIn(desk).contains("gpu"));
        QCOMPARE(runSeriesIn(desk).keys().filter("stage_"), QStringList());
    }
};

SIGNALBOX_SUITE(InterleavingTest)
#include "interleaving_test.moc"
