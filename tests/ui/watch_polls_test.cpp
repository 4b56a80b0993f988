// What the window makes of polls that renumber everything, fail, or are very large.

#include "core/analysis/recorded_states.h"
#include "core/formats/load.h"
#include "core/live/watch/watching.h"
#include "core/run/log_player.h"
#include "tests/ui/console.h"
#include "ui/pages/timeline/timeline_view.h"
#include "ui/widgets/text.h"

#include <QElapsedTimer>
#include <QTableView>
#include <QTimer>

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

namespace {

/// Shows whatever logs it is given.
class ScriptedWatch : public WatchHandle {
public:
    void show(const WatchLog& log) { show(snapshotOf(log)); }
    void show(SnapshotPtr snapshot) {
        publish(std::move(snapshot), {.info = {.name = "lab", .mode = Mode::Watched, .recorded = true}});
    }

    [[nodiscard]] Freshness freshness() const override { return fresh; }
    [[nodiscard]] bool pollsHere() const override { return true; }
    [[nodiscard]] bool accepts(const RunRequest& /*request*/) const override { return false; }
    std::future<void> send(RunRequest /*request*/) override { return refusedAsOver<void>(); }
    std::future<WhatIfAnswer> whatIf(std::vector<RunRequest> /*changes*/) override {
        return refusedAsOver<WhatIfAnswer>();
    }
    std::future<std::vector<StartOption>> when(JobRequest /*job*/) override {
        return refusedAsOver<std::vector<StartOption>>();
    }
    std::future<ClusterWhatIf> tryChange(QueueChange /*change*/) override { return refusedAsOver<ClusterWhatIf>(); }

    Freshness fresh{.age = 0s, .every = 30s};
};

/// Jobs `first` to `last` of users u0 to u6, on nodes of 8 CPUs. Those whose ids are multiples of 5 wait; the others
/// run.
WatchLog scriptedLog(int first, int last, int nodes) {
    std::string jobs = "JobID|User|Submit|Start|End|NCPUS|NodeList|State|Timelimit|JobName|Elapsed\n";
    for (int id = first; id <= last; ++id) {
        const bool waits = id % 5 == 0;
        jobs += fmt::format("{}|u{}|2026-03-02T08:00:00|{}|Unknown|1|{}|{}|04:00:00|step{}|{}\n", id, id % 7,
                            waits ? "Unknown" : "2026-03-02T08:30:00",
                            waits ? "None assigned" : fmt::format("n{}", 1 + id % nodes), waits ? "PENDING" : "RUNNING",
                            id % 3, waits ? "00:00:00" : "00:30:00");
    }
    const Scratch folder;
    const std::string machine = fmt::format("NodeName=n[1-{0}] CPUs=8\nPartitionName=all Nodes=n[1-{0}]\n", nodes);
    WatchLog log{loadScenario({.endpoints = folder.write("slurm.conf", machine),
                               .trace = folder.write("sacct.txt", jobs),
                               .wholeLog = true})
                     .scenario};
    log.scenario.strategy = asRecordedName;
    const Workload& tasks = *log.scenario.workload;
    const Time now = tasks.rows().front().arrival + 1h;
    log.status = {.name = "lab", .user = "u0", .polledAt = now};
    for (int node = 1; node <= nodes; ++node) {
        log.status.nodes.push_back({.name = fmt::format("n{}", node), .state = NodeStatus::State::Mixed});
    }
    for (const TaskId job : tasks.rows().ids()) {
        const bool waits = tasks.recordings[job].start == never;
        if (waits) {
            log.status.queue.push_back({.job = job, .reason = "Resources"});
        }
        log.status.forecasts.push_back(
            {job, {waits ? Estimate{now + 1h, now + 30min, now + 2h} : Estimate(), {now + 3h, now + 2h, now + 4h}}});
    }
    return log;
}

std::shared_ptr<ScriptedWatch> showScripted(const Console& console, const WatchLog& log) {
    auto watch = std::make_shared<ScriptedWatch>();
    watch->show(log);
    console.context().run().watch(watch);
    return watch;
}

} // namespace

class WatchPollsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theSelectionAndZoomSurviveRenumbering() {
        play([] {
            const Console console;
            const auto watch = showScripted(console, scriptedLog(100, 160, 12));
            console.openTab("Timeline");
            auto& view = console.find<ui::TimelineView>("Timeline");
            console.waitFor("the lanes", [&] { return view.run() != nullptr; });
            console.click("Zoom In");
            const ui::Range zoom = view.picture().x.values();
            console.openTab("Jobs");
            console.clickRow("Jobs", 55);
            QCOMPARE(console.text("inspected"), "Job 155");

            watch->show(scriptedLog(141, 170, 5));
            console.waitForText("30 jobs");
            QCOMPARE(console.text("inspected"), "Job 155");
            QCOMPARE(console.cell("Jobs", console.find<QTableView>("Jobs").currentIndex().row(), "Job"), "155");
            console.openTab("Timeline");
            console.waitFor("the new lanes", [&] { return view.picture().lanes.nodeCount() == 5; });
            QCOMPARE(view.picture().x.values(), zoom);

            watch->show(scriptedLog(200, 204, 2));
            console.waitFor("the forgotten job to be let go", [&] { return !console.context().selectedTask(); });
            for (const char* page : {"Overview", "Timeline", "Jobs", "Nodes", "Usage", "Log"}) {
                console.openTab(page);
                QVERIFY(!console.context().selectedTask());
                QVERIFY(!console.screenText().contains("Job 155"));
            }
        });
    }

    void whatIsStaleOrUnseenIsSaid() {
        play([] {
            WatchLog log = scriptedLog(1, 20, 4);
            log.status.blindSpots = {"Other users' jobs are <b>hidden</b>."};
            log.status.gaps = {{log.status.polledAt - 20min, log.status.polledAt - 10min}};
            log.status.nodes[2] = {"n3", NodeStatus::State::Down, "DOWN*", "Not responding"};
            const Console console;
            const auto watch = showScripted(console, log);
            console.openTab("Overview");
            console.waitForText("Other users' jobs are <b>hidden</b>. The cluster was not watched for 10 min");
            QCOMPARE(console.text("headline3"), "3 of 4");
            console.openTab("Nodes");
            console.choose("Show only", "Drained or down");
            console.waitForText("1 of 4 nodes");
            QCOMPARE(console.cell("Watched nodes", 0, "Reason"), "Not responding");

            watch->fresh = {.age = 5min, .stale = true, .problem = "the link is down", .every = 2min};
            console.waitForText(
                "Stale: last read at 09:00, 5 min ago. The link is down. The next try is within 2 min.");
            QVERIFY(console.screenText().contains("STALE"));
        });
    }

    /// Its result is the longest that the window's thread was held up.
    void aLargeClusterIsShownPollAfterPoll() {
        play([] {
            const WatchLog first = scriptedLog(1, 50'000, 5'000);
            const Console console;
            const auto watch = showScripted(console, first);
            const SnapshotPtr next = snapshotOf(scriptedLog(1'001, 51'000, 5'000));
            console.openTab("Timeline");
            auto& view = console.find<ui::TimelineView>("Timeline");
            console.waitFor("the lanes", [&] { return view.run() != nullptr; });

            qint64 longest = 0;
            QElapsedTimer sinceTick;
            sinceTick.start();
            QTimer ticker;
            connect(&ticker, &QTimer::timeout, [&] { longest = std::max(longest, sinceTick.restart()); });
            ticker.start(1);
            watch->show(next);
            console.waitFor("the next poll", [&] { return view.run() == next; });
            QCOMPARE(view.picture().lanes.count(), 5'000 + 1 + 10'000);
            console.openTab("Jobs");
            console.waitForText("50,000 jobs");
            QCOMPARE(console.cell("Jobs", 0, "Job"), "1001");
            console.openTab("Nodes");
            console.waitForText("5,000 nodes");
            console.openTab("Overview");
            console.waitFor("my jobs", [&] { return console.rowCount("My jobs") == 7'143; });
            QTest::setBenchmarkResult(static_cast<double>(longest), QTest::WalltimeMilliseconds);
        });
    }
};

SIGNALBOX_SUITE(WatchPollsTest)
#include "watch_polls_test.moc"
