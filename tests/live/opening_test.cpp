#include "core/live/open_run.h"
#include "core/run/sessions.h"
#include "core/store/session_writer.h"
#include "tests/live/desk.h"
#include "tests/support/suite.h"

#include <QScopeGuard>

using namespace signalbox;
using namespace signalbox::test;

class OpeningTest : public QObject {
    Q_OBJECT

    static void saveSimulatedRun(const Desk& desk) {
        Recorder(RunInputs(desk.scenario(), Mode::Simulated), {.session = desk.session()})
            .finish(RunProgress::Finished);
    }

private Q_SLOTS:
    void aSessionWithoutRunsOpensOnNone() {
        const Desk desk("name: empty");
        SessionWriter::open(desk.session());
        const OpenedRun opened = openRun(desk.session());
        QVERIFY(opened.runs.empty() && opened.handle == nullptr);
    }

    void opensTheNewestRunUnlessToldAnother() {
        const Desk desk("strategy: fcfs", {"command: 'true', duration: 1"});
        saveSimulatedRun(desk);
        saveSimulatedRun(desk);
        const OpenedRun opened = openRun(desk.session());
        QCOMPARE(opened.runs.size(), 2U);
        QCOMPARE(opened.handle->status().info.number, 2);
        QCOMPARE(opened.liveness, Liveness::Over);
        QCOMPARE(openRun(desk.session(), 1).handle->status().info.number, 1);
    }

    void prefersAnUnfinishedLiveRunAndResumesItPaused() {
        const Desk desk("strategy: fcfs\nendpoints: [{name: here, cpus: 1}]",
                        numbered(2, "echo {id} >>count; " + untilGo, ", duration: 1"));
        {
            const RunHandlePtr first = desk.launch();
            QVERIFY(desk.awaitLines("count", 1));
            const OpenedRun attached = openRun(desk.session());
            QCOMPARE(attached.liveness, Liveness::Driven);
            QVERIFY(!attached.recoverySummary && attached.handle->accepts(request::StopRun{}));
        }
        desk.write("go", "");
        saveSimulatedRun(desk);

        const OpenedRun saved = openRun(desk.session(), 0, IfInterrupted::ShowSaved);
        QCOMPARE(saved.handle->status().info.number, 1);
        QCOMPARE(saved.liveness, Liveness::Interrupted);
        QVERIFY(!saved.recoverySummary && !saved.handle->accepts(request::Resume{}));

        const OpenedRun resumed = openRun(desk.session());
        QVERIFY(resumed.recoverySummary.has_value());
        QVERIFY(eventually([&] { return resumed.handle->status().state == RunState::Paused; }));
        QCOMPARE(desk.lines("count").size(), 1U);
        resumed.handle->send(request::Resume{}).get();
        QCOMPARE(ending(resumed.handle)->totals.tasks.completed, 2U);
        QCOMPARE(openRun(desk.session()).handle->status().info.number, 2);
    }

    void resumesNothingWithoutConsent() {
        const Desk desk("strategy: fcfs\nendpoints: [{name: here, cpus: 1}]",
                        numbered(1, "echo {id} >>count; " + untilGo));
        {
            const RunHandlePtr first = desk.launch();
            QVERIFY(desk.awaitLines("count", 1));
        }
        desk.write("go", "");
        // Consent is remembered in the user's data folder, so another folder stands for another user.
        const auto restore = qScopeGuard([own = qgetenv("XDG_DATA_HOME")] { qputenv("XDG_DATA_HOME", own); });
        qputenv("XDG_DATA_HOME", desk.path("other-user").c_str());
        const OpenedRun opened = openRun(desk.session());
        QCOMPARE(opened.liveness, Liveness::Interrupted);
        QVERIFY(!opened.recoverySummary && !opened.handle->accepts(request::Resume{}));
    }
};

SIGNALBOX_SUITE(OpeningTest)
#include "opening_test.moc"
