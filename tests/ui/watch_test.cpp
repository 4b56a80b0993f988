// The demo's watched cluster, worked by clicks.

#include "core/live/watch/watching.h"
#include "tests/ui/console.h"
#include "ui/figures/results/watch_text.h"
#include "ui/pages/timeline/timeline_view.h"
#include "ui/widgets/notices.h"
#include "ui/widgets/text.h"

#include <QAction>
#include <QScopeGuard>

#include <set>

using namespace signalbox;
using namespace signalbox::test;

namespace {

void openWatchDemo(const Console& console) {
    console.click(ui::watchDemoTitle);
    console.waitForText("This cluster is simulated");
}

/// Whether the list of jobs has rows, and each has this text in the column.
bool allJobsHave(const Console& console, const QString& column, const QString& text) {
    const int rows = console.rowCount("Jobs");
    return rows > 0 && std::ranges::all_of(std::views::iota(0, rows),
                                           [&](int row) { return console.cell("Jobs", row, column) == text; });
}

} // namespace

class WatchTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyPageSaysThatTheDemoIsSimulated() {
        play([] {
            const Console console;
            openWatchDemo(console);
            QVERIFY(console.window.windowTitle().startsWith("SIMULATED"));
            console.waitFor("my jobs", [&] { return console.rowCount("My jobs") > 0; });
            for (const char* page : {"Timeline", "Jobs", "Nodes", "Usage", "ETA", "Log", "Overview"}) {
                console.openTab(page);
                QVERIFY(console.text("freshness").contains("simulated"));
                QCOMPARE(console.text("mode"), "SIMULATED WATCH");
            }
            for (const ui::Command command : {ui::Command::Pause, ui::Command::CancelTask, ui::Command::CancelListed,
                                              ui::Command::ChangeStrategy, ui::Command::DrainEndpoint}) {
                QVERIFY(!console.context().action(command)->isVisible());
            }
            console.click("Stop Watching");
            console.waitForText("It is not being watched");
            QVERIFY(console.text("freshness").contains("simulated"));
        });
    }

    void myWaitingJobsHaveRangesAndReasons() {
        play([] {
            const Console console;
            openWatchDemo(console);
            console.click("Stop Watching");
            console.waitForState(RunState::Stopped);
            console.openTab("Jobs");
            console.choose("Show only", "Running");
            console.waitFor("only running jobs", [&] { return allJobsHave(console, "State", "running"); });
            QVERIFY(!console.cell("Jobs", 0, "Start").contains(u'≈'));
            QVERIFY(console.cell("Jobs", 0, "Finish").contains(u'≈'));

            console.choose("Show only", "Waiting");
            console.click("Mine");
            console.waitFor("only my jobs", [&] {
                return allJobsHave(console, "User", ui::qs(console.snapshot().cluster->user)) &&
                       console.text("count") != "Working…";
            });
            std::set<QString> states;
            for (int row = 0; row < console.rowCount("Jobs"); ++row) {
                const QString state = *states.insert(console.cell("Jobs", row, "State")).first;
                const QString times = console.cell("Jobs", row, "Start") + console.cell("Jobs", row, "Finish");
                QVERIFY2(state == "held" ? times.isEmpty() : times.count(u'≈') == 2 && times.count(u'–') == 2,
                         qPrintable(times));
                console.clickRow("Jobs", row);
                QCOMPARE(console.text("inspected"), "Job " + console.cell("Jobs", row, "Job"));
                QCOMPARE(console.text("why"), console.cell("Jobs", row, "Why"));
            }
            QCOMPARE(states, (std::set<QString>{"held", "waiting"}));
        });
    }

    void theTimelineOpensAroundNowWithLanesForWaitingJobs() {
        play([] {
            const Console console;
            openWatchDemo(console);
            console.click("Stop Watching");
            console.waitForState(RunState::Stopped);
            console.openTab("Timeline");
            auto& view = console.find<ui::TimelineView>("Timeline");
            console.waitFor("the lanes", [&] { return view.run().get() == &console.snapshot(); });
            const Snapshot& run = console.snapshot();
            const ui::TimelinePicture& picture = view.picture();
            const double now = picture.x.pixel(toSeconds(run.now));
            QVERIFY(now > picture.plot.left() + 100 && now < picture.plot.right() - 100);
            QCOMPARE(picture.lanes.count(), run.nodes.size() + 1 + run.cluster->queue.size());

            const double firstWaiting = picture.y.pixel(picture.lanes.top(run.nodes.size() + 1)) + 3;
            QTest::mouseClick(&view, Qt::LeftButton, {}, QPointF(now + 50, firstWaiting).toPoint());
            const TaskId picked = console.context().selectedTask();
            QVERIFY(picked && run[picked].phase == TaskPhase::Waiting && ui::isMine(run, picked));
        });
    }

    void whenGivesEachPartitionAndRefusesNonsense() {
        play([] {
            const Console console;
            openWatchDemo(console);
            console.command(ui::Command::AskWhen);
            console.waitForText("From the simulated cluster as it was read at");
            for (const std::string& partition : console.snapshot().inputs.catalog().partitions().all()) {
                console.waitForText(ui::qs(partition) + ": ");
            }
            console.type("Time limit", "90");
            console.click("Forecast");
            console.waitForText("'90' is not valid for 'Time limit'");
            console.type("Time limit", "90min");
            console.type("CPUs in all", "1000000");
            console.click("Forecast");
            console.waitForText(": never");
        });
    }

    void whatIfForecastsAChangeAndCannotApplyIt() {
        play([] {
            const Console console;
            openWatchDemo(console);
            console.command(ui::Command::WhatIf);
            console.type("Nodes to drain", "nowhere7");
            console.click("Forecast");
            console.waitFor("a refusal", [&] { return console.text("problem").contains("nowhere7"); });

            console.openTab("Maintenance");
            console.type("Begins in", "1min");
            console.type("Lasts", "2d");
            console.click("Forecast");
            QVERIFY(console.text("verdict").startsWith("Maintenance"));
            QVERIFY(console.cell("Outcomes", 0, "With the change").contains(" d"));
            QVERIFY(!console.cell("Outcomes", 0, "Without the change").contains(" d"));
            QVERIFY(console.rowCount("Shifts of my jobs") > 0);

            console.openTab("Burst of jobs");
            console.click("Forecast");
            QVERIFY(console.text("verdict").startsWith("Burst"));
            console.click("Close");
            console.waitForDialogsToClose();
        });
    }

    void aSavedWatchIsStaleUntilItCarriesOn() {
        play([] {
            const Scratch folder;
            const std::filesystem::path session = folder.path("watch.signalbox");
            startWatch({.demo = true, .session = session});
            Console console;
            console.drop({session});
            console.waitForText("It is not being watched");
            QVERIFY(console.screenText().contains("STALE"));
            QVERIFY(!console.context().action(ui::Command::WhatIf)->isEnabled());

            console.click("Carry On Watching");
            console.waitForText("It is read every");
            QVERIFY(!console.screenText().contains("STALE"));

            console.command(ui::Command::Quit);
            console.find("Go On in the Background");
            console.click("Stop Watching");
            console.waitFor("the window to close", [&] { return !console.window.isVisible(); });
            QCOMPARE(openWatch(session)->status().state, RunState::Stopped);
        });
    }

    void theDialogStaysOpenWithItsProblem() {
        play([] {
            const Scratch noCommands;
            const auto restore = qScopeGuard([path = qgetenv("PATH")] { qputenv("PATH", path); });
            qputenv("PATH", noCommands.path("").c_str());
            const Console console;
            console.click("Watch a cluster");
            console.type("Read it every", "often");
            console.click("Watch");
            console.waitForText("'often' is not valid for 'Read it every'");
            console.type("Read it every", "1min");
            console.click("Watch");
            console.waitFor("the cause", [&] { return console.text("problem").contains("Slurm"); });
            QVERIFY(!console.context().run().handle());
        });
    }

    void eachChosenNoticeIsGivenOnce() {
        play([] {
            using enum Notice::Kind;
            const Console console;
            console.command(ui::Command::ChooseNotices);
            console.click("A node goes down");
            console.click("Close");
            const auto restore = qScopeGuard([] { ui::setWantsNotices(NodeDown, true); });

            ClusterStatus status{.notices = {{1, {}, JobEnded, "From before."}}};
            ui::NoticeFeed feed;
            QVERIFY(feed.take(status).empty());
            status.notices.push_back({2, {}, NodeDown, "Not wanted."});
            status.notices.push_back({3, {}, JobStarted, "Job 7 has started."});
            QCOMPARE(ui::noticeText(feed.take(status)), "Job 7 has started.");
            QVERIFY(feed.take(status).empty());
        });
    }
};

SIGNALBOX_SUITE(WatchTest)
#include "watch_test.moc"
