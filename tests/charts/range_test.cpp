#include "core/analysis/cut.h"
#include "core/run/dated.h"
#include "tests/charts/sample_runs.h"
#include "tests/support/suite.h"
#include "ui/figures/charts/date_ticks.h"
#include "ui/figures/charts/readout.h"
#include "ui/figures/results/run_charts.h"

#include <QApplication>

using namespace signalbox;
using namespace signalbox::ui;

class RangeTest : public QObject {
    Q_OBJECT

    /// Time 0 is midnight in Berlin on Saturday 28 March 2026. The clocks skip an hour on the next day, and repeat one
    /// on 25 October.
    const Calendar berlin_{{.since1970 = std::chrono::seconds(1'774'652'400)}, "Europe/Berlin"};

    [[nodiscard]] QString ticksBetween(const char* from, const char* to) const {
        const Scale scale({toSeconds(*berlin_.parse(from)), toSeconds(*berlin_.parse(to))}, {0, 500});
        QStringList labels;
        for (const Tick& tick : dateTicks(scale, berlin_, 100)) {
            labels << tick.label;
        }
        return labels.join('|');
    }

private Q_SLOTS:
    void ticksFallOnLocalTimes() {
        QCOMPARE(ticksBetween("2026-03-28 17:00", "2026-03-29 19:00"), "28 Mar 18:00|29 Mar|06:00|12:00|18:00");
        QCOMPARE(ticksBetween("2026-03-29 00:30", "2026-03-29 05:10"), "29 Mar 01:00|03:00|04:00|05:00");
        QCOMPARE(ticksBetween("2026-10-25 00:30", "2026-10-25 04:10"), "25 Oct 01:00|02:00|02:00|03:00|04:00");
        QCOMPARE(ticksBetween("2026-03-27", "2026-03-31"), "27 Mar|28 Mar|29 Mar|30 Mar|31 Mar");
        QCOMPARE(ticksBetween("2026-03-01", "2026-03-31"), "2 Mar|9 Mar|16 Mar|23 Mar|30 Mar");
        QCOMPARE(ticksBetween("2026-10-20", "2027-02-10"), "Nov 2026|Dec|Jan 2027|Feb");
        QCOMPARE(ticksBetween("2019-06-01", "2027-01-01"), "2020|2022|2024|2026");
        QCOMPARE(ticksBetween("2026-03-27 12:00:01", "2026-03-27 12:00:20"),
                 "27 Mar 12:00:05|12:00:10|12:00:15|12:00:20");
    }

    void aDayIsAsLongAsTheClocksMakeIt() {
        const TimeRange saturday = parseTimeRange("2026-03-28", "2026-03-28", &berlin_);
        QCOMPARE(saturday, (TimeRange{Time(), timeAt(24 * 3600)}));
        const TimeRange sunday = shifted(saturday, 1, &berlin_);
        QCOMPARE(sunday, (TimeRange{timeAt(24 * 3600), timeAt(47 * 3600)}));
        QCOMPARE(rangeText(sunday, &berlin_), "Sun 29 Mar 2026");
        QCOMPARE(shifted(sunday, -1, &berlin_), saturday);
        QCOMPARE(rangeText(parseTimeRange("2026-03-28 06:00", "2026-03-28T09:30", &berlin_), &berlin_),
                 "28 Mar 2026 06:00 to 09:30");
        QCOMPARE(roundedRange(timeAt(3700), timeAt(9010), &berlin_), (TimeRange{timeAt(3660), timeAt(9060)}));
    }

    void badRangesAreRefused() {
        QVERIFY_THROWS_EXCEPTION(InputError, parseTimeRange("yesterday", "", &berlin_));
        QVERIFY_THROWS_EXCEPTION(InputError, parseTimeRange("2026-03-29", "2026-03-28", &berlin_));
        QVERIFY_THROWS_EXCEPTION(InputError, parseTimeRange("2026-03-29", "", nullptr));
        QCOMPARE(parseTimeRange("90min", "", nullptr), (TimeRange{timeAt(5400), never}));
    }

    void aCutHasTheTasksThatWaitedOrRanInIt() {
        const SnapshotPtr cut = cutTo(*test::storyRun().snapshot, {timeAt(50), timeAt(80)});
        QCOMPARE(cut->totals.tasks, (TaskCounts{.total = 2, .completed = 2}));
        QVERIFY(cut->includes(TaskId(0)) && cut->includes(TaskId(1)) && !cut->includes(TaskId(2)));
        QCOMPARE(cut->totals.wait->mean, 45);
        QCOMPARE(cut->totals.eta.count, 2U);
        // One of the three CPUs for 10 s, then two for 20 s.
        COMPARE_NEAR(*cut->totals.utilization.cpu, 50.0 / 90, 1e-9);
        COMPARE_NEAR(cut->curve(Curve::Queued).overall().mean, 1.0 / 3, 1e-9);
        QCOMPARE(cut->endpoints[EndpointId(0)].held.cpus, Cpus::of(2));
        QCOMPARE(cut->endpoints[EndpointId(0)].succeeded, 1U);
        QCOMPARE(cut->outages.size(), 1U);
        QCOMPARE(utilizationChart(*cut).x.min, 50);
        QCOMPARE(utilizationChart(*cut).x.max, 80);
    }

    void aCutOfEverythingKeepsTheTotals() {
        const SnapshotPtr run = test::storyRun().snapshot;
        const Totals cut = cutTo(*run, {})->totals;
        QCOMPARE(cut.tasks, run->totals.tasks);
        QCOMPARE(cut.attempts, run->totals.attempts);
        QCOMPARE(cut.wait, run->totals.wait);
        QCOMPARE(cut.eta, run->totals.eta);
        COMPARE_NEAR(*cut.utilization.cpu, *run->totals.utilization.cpu, 1e-9);
        for (const TimeRange outside : {TimeRange{timeAt(200), never}, {timeAt(-20), timeAt(-10)}}) {
            QCOMPARE(cutTo(*run, outside)->totals.tasks.total, 0U);
        }
    }

    void aCutOfALongRunHasEveryStep() {
        const SnapshotPtr cut = cutTo(*test::gridRun(1, 1, 9000), {timeAt(100), timeAt(110)});
        QCOMPARE(cut->curve(Curve::Completed).points().size(), 10U);
        QCOMPARE(cut->curve(Curve::Queued).overall().high, 8899);
    }

    void tasksThatHaveNotEndedAreInNoRangeAfterNow() {
        Snapshot run = *test::storyRun().snapshot;
        run.tasks.edit(1) = {.phase = TaskPhase::Waiting, .arrival = Time()};
        QCOMPARE(cutTo(run, {timeAt(90), never})->totals.tasks.waiting, 1U);
        QCOMPARE(cutTo(run, {timeAt(101), never})->totals.tasks.total, 0U);
    }

    void aLiveRunIsDatedFromItsLaunch() {
        const SnapshotPtr run = test::storyRun().snapshot;
        QVERIFY(!dated(run, {.startedAt = 1000}, "UTC")->calendar);
        const SnapshotPtr live = dated(run, {.mode = Mode::Live, .startedAt = 86'400'000}, "Asia/Kolkata");
        QCOMPARE(live->calendar->text(timeAt(60)), "1970-01-02 05:31:00");
    }

    void readoutsGiveDatesAndShadedPeriods() {
        const Chart chart{.x = {.unit = Unit::Seconds, .calendar = std::make_shared<Calendar>(berlin_)},
                          .series = {{.mark = Mark::Steps, .points = {{0, 1}, {86'400, 1}}}},
                          .shadings = {{.name = "Idle", .periods = {{3600, 10'800}}}},
                          .overTime = true};
        const ChartLayout layout(chart, {600, 300}, QApplication::font(), {});
        const auto at = [&](double seconds) {
            return readoutAt(chart, layout, {layout.x.pixel(seconds), layout.plot.center().y()});
        };
        QCOMPARE(at(7230).heading, "Sat 28 Mar 2026 02:00");
        QCOMPARE(at(7230).rows.back().value, "for 2 h");
        QCOMPARE(at(40'000).rows.size(), 1U);
        QCOMPARE(layout.legend.back().label, "Idle");
    }
};

SIGNALBOX_SUITE(RangeTest)
#include "range_test.moc"
