// The cost of one frame of the timeline and of the charts with a million tasks. The target is 16 ms at the 95th
// percentile, which the counter p95_ms gives. Times are the drawing thread's CPU time, so load on the machine
// does not count.

#include "core/model/random.h"
#include "core/run/log_player.h"
#include "core/run/simulations.h"
#include "core/watch/cluster_watch.h"
#include "tests/benchmarks/busy_cluster.h"
#include "ui/figures/charts/chart_view.h"
#include "ui/figures/results/run_charts.h"
#include "ui/pages/timeline/timeline_view.h"

#include <QApplication>

#include <benchmark/benchmark.h>

#include <ctime>

using namespace signalbox;
using namespace signalbox::ui;

namespace {

constexpr std::size_t frameTasks = 1'000'000;
constexpr int frameCount = 200;

/// Tasks of eight functions and very mixed lengths, arriving at about the rate at which the CPUs can take them.
SnapshotPtr simulateForFrames(std::uint32_t nodes, int cpus) {
    auto workload = std::make_shared<Workload>();
    Random random(1, Purpose::Workload);
    double clock = 0;
    for (std::size_t task = 0; task < frameTasks; ++task) {
        const double seconds = 60 * std::exp(random.normal());
        clock += random.exponential() * 101 / (nodes * static_cast<double>(cpus));
        workload->add({.function = workload->functions.intern("f" + std::to_string(random.below(8))),
                       .arrival = timeAt(clock),
                       .timeLimit = fromSeconds(seconds * (1 + 3 * random.uniform())),
                       .truth = {.duration = fromSeconds(seconds)}});
    }
    Scenario scenario{.strategy = "fcfs", .settings = {{"eta", "requested"}}, .workload = workload};
    scenario.endpoints = {{.declared = {.name = "cluster", .nodes = nodes}}};
    scenario.endpoints[0].declared.perNode.cpus = Cpus::of(cpus);
    return simulateToEnd(scenario).snapshot;
}

/// Keeps only the last, since each takes most of a gigabyte.
const SnapshotPtr& runForFrames(std::int64_t nodes, std::int64_t cpus) {
    static std::pair<std::int64_t, std::int64_t> shape;
    static SnapshotPtr run;
    if (std::exchange(shape, {nodes, cpus}) != std::pair{nodes, cpus}) {
        run.reset();
        run = simulateForFrames(static_cast<std::uint32_t>(nodes), static_cast<int>(cpus));
    }
    return run;
}

double cpuMilliseconds() {
    timespec now{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

void measureFrames(benchmark::State& state, QWidget& widget, const std::function<void(int)>& change) {
    widget.show();
    QApplication::processEvents();
    std::vector<double> times;
    for ([[maybe_unused]] const auto iteration : state) {
        const double begun = cpuMilliseconds();
        change(static_cast<int>(times.size()));
        widget.repaint();
        times.push_back(cpuMilliseconds() - begun);
    }
    std::ranges::sort(times);
    state.counters["p95_ms"] = times[times.size() * 95 / 100];
    state.counters["max_ms"] = times.back();
}

/// Zooms from the whole run to a few tasks and back, with all rows in view or a tenth or a fiftieth of them.
void zoomTimeline(benchmark::State& state, const SnapshotPtr& run, std::int64_t rowZoom) {
    TimelineView view;
    view.resize(1366, 700);
    view.setRun(run);
    const auto awaitImage = [&] {
        while (!view.settled()) {
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        }
    };
    awaitImage();
    view.zoomRows(static_cast<double>(rowZoom));
    measureFrames(state, view, [&](int frame) {
        view.zoomTime(frame % 100 < 50 ? 1.12 : 1 / 1.12);
        awaitImage();
    });
}

void timelineFrame(benchmark::State& state) {
    zoomTimeline(state, runForFrames(state.range(0), state.range(1)), state.range(2));
}

/// A watch of 50,000 jobs on 5,000 nodes, with their forecasts.
void watchFrame(benchmark::State& state) {
    static const SnapshotPtr run = [] {
        const test::BusyCluster cluster(50'000);
        ClusterWatch watch(slurmSource(cluster.access()), std::chrono::days(1));
        watch.poll({});
        return snapshotOf(watch.log());
    }();
    zoomTimeline(state, run, state.range(0));
}

/// From the snapshot to the pixels.
void chartFrame(benchmark::State& state, Chart (*make)(const Snapshot&)) {
    const SnapshotPtr run = runForFrames(1000, 4);
    ChartView view;
    view.resize(680, 340);
    measureFrames(state, view, [&](int) { view.setChart(make(*run)); });
}

} // namespace

int main(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    applyTheme(ThemeChoice::Light);
    const std::pair<const char*, Chart (*)(const Snapshot&)> charts[] = {
        {"chart/utilization", [](const Snapshot& run) { return utilizationChart(run); }},
        {"chart/queue", [](const Snapshot& run) { return queueChart(run); }},
        {"chart/eta-error", [](const Snapshot& run) { return etaErrorChart(run); }},
        {"chart/predicted-actual", [](const Snapshot& run) { return predictedVsActualChart(run); }},
    };
    for (const auto& [name, make] : charts) {
        benchmark::RegisterBenchmark(name, chartFrame, make)->Iterations(frameCount);
    }
    auto* timeline = benchmark::RegisterBenchmark("timeline", timelineFrame);
    timeline->ArgNames({"nodes", "cpus", "row_zoom"})->Iterations(frameCount);
    for (const auto& [nodes, cpus] : {std::pair{1000, 4}, {1000, 1}, {1, 1000}}) {
        for (const int zoom : {1, 10, 50}) {
            timeline->Args({nodes, cpus, zoom});
        }
    }
    benchmark::RegisterBenchmark("timeline/watch", watchFrame)
        ->ArgName("row_zoom")
        ->Arg(1)
        ->Arg(50)
        ->Iterations(frameCount);
    benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
