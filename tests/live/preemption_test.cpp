#include "tests/live/desk.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

class PreemptionTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aCommandThatIsNoTrainerIsNotPreempted_data() {
        QTest::addColumn<int>("status");
        QTest::newRow("succeeds") << 0;
        QTest::newRow("fails") << 1;
        QTest::newRow("exits as if it had checkpointed") << 75;
    }

    void aCommandThatIsNoTrainerIsNotPreempted() {
        QFETCH(const int, status);
        const std::string profile = "gpus: 1, stages: [0ms, 1ms, 40ms, 1ms], repeatable: false";
        const Desk desk(
            "strategy: srtf\nsettings: {keep_awake: false}\nendpoints: [{name: node, cpus: 4, gpus: 1}]",
            {fmt::format("id: long, duration: 1h, {}, command: 'echo long >>starts; {}; exit {}'", profile, untilGo,
                         status),
             fmt::format("id: short, duration: 1s, arrival: 1s, {}, command: 'echo short >>starts'", profile)});
        const RunHandlePtr run = desk.launch();
        QVERIFY(eventually([&] { return run->snapshot()->tasks[1].attempts > 0; }));
        QVERIFY(desk.awaitLines("starts", 1));
        QTest::qWait(300);
        desk.write("go", "");
        const SnapshotPtr last = ending(run);
        QCOMPARE(desk.lines("starts"), (std::vector<std::string>{"long", "short"}));
        QCOMPARE(last->tasks[0].phase, status == 0 ? TaskPhase::Completed : TaskPhase::Failed);
        QCOMPARE(last->totals.attempts.preemptions, 0U);
    }

    void aCommandThatIsNoTrainerIsProbedOnce() {
        const Desk desk(R"(
strategy: optimus
settings: {keep_awake: false, slot: 1s}
endpoints: [{name: node, cpus: 8}]
functions:
  - name: fit
    command: 'echo "$SIGNALBOX_PROBE $SIGNALBOX_ROLE $SIGNALBOX_RANK" >>starts; sleep 1.5'
    training: {mode: sync, steps_per_epoch: 5, ps: {cpus: 1}, worker: {cpus: 1}})",
                        {"function: fit, epochs: 3"});
        const Finished run = runLine(desk, "run s.yaml --live --session s.signalbox");
        QVERIFY2(run.status == 0 && run.err.contains("never registered as a trainer"), run.err);
        const std::vector<std::string> starts = desk.lines("starts");
        QCOMPARE(std::ranges::count_if(starts, [](const std::string& line) { return line.starts_with("1 "); }), 1);
        QCOMPARE(std::ranges::count_if(starts, [](const std::string& line) { return line.ends_with(" worker 0"); }), 2);
    }
};

SIGNALBOX_SUITE(PreemptionTest)
#include "preemption_test.moc"
