#include "ui/figures/results/comparison_figures.h"
#include "ui/figures/results/run_charts.h"
#include "ui/figures/results/start_figures.h"
#include "ui/figures/timeline/timeline_picture.h"
#include "ui/figures/usage/usage_figures.h"
#include "ui/reports/reports.h"

namespace signalbox::ui {
namespace {

template <auto chartOf>
Figure ofRun(const RunResult& run, QSize size) {
    return figureOf(chartOf(*run.snapshot), size);
}

Chart everyPredictionChart(const Snapshot& run) {
    return predictedVsActualChart(run, std::max<std::size_t>(run.tasks.size(), 1));
}

template <Chart StartCharts::* which>
Figure ofStarts(const RunResult& run, QSize size) {
    return figureOf(startCharts(*run.snapshot).*which, size);
}

template <Curve curve>
Figure ofCurves(const Comparison& comparison, QSize size) {
    return figureOf(overlaidCurves(comparison, curve == Curve::CpuUse ? mainUseCurve(comparison) : curve), size);
}

template <TaskFigure figure>
Figure ofDistributions(const Comparison& comparison, QSize size) {
    return figureOf(overlaidDistributions(comparison, figure), size);
}

} // namespace

std::span<const NamedFigure<RunResult>> runFigures() {
    static constexpr NamedFigure<RunResult> figures[] = {
        {"utilization", "Utilization", ofRun<utilizationChart>},
        {"queue", "Waiting and running", ofRun<queueChart>},
        {"completed", "Tasks completed", ofRun<progressChart>},
        {"completion-times", "Waits and completion times", ofRun<completionTimesChart>},
        {"endpoints", "CPU utilization by endpoint", ofRun<endpointLoadChart>},
        {"timeline", "Timeline", [](const RunResult& run, QSize size) { return timelineFigure(run.snapshot, size); }},
        {"predicted-actual", "Predicted against actual", ofRun<everyPredictionChart>},
        {"eta-error", "ETA error", ofRun<etaErrorChart>},
        {"eta-coverage", "Finished inside the interval", ofRun<etaCoverageChart>},
        {"eta-sources", "Mean ETA error by source", ofRun<etaBaselinesChart>},
        {"predicted-wait", "Predicted against actual wait", ofStarts<&StartCharts::predictedWaits>},
        {"start-error", "Start error", ofStarts<&StartCharts::error>},
        {"start-coverage", "Started inside the interval", ofStarts<&StartCharts::coverage>},
        {"time-left", "Expected time left", ofRun<predictedEndChart>},
        {"usage", "CPUs allocated, by user", ofRun<usageByUserChart>},
    };
    return figures;
}

std::span<const NamedFigure<Comparison>> comparisonFigures() {
    static constexpr NamedFigure<Comparison> figures[] = {
        {"ranking", "Ranking", [](const Comparison& all, QSize size) { return figureOf(rankingChart(all), size); }},
        {"utilization", "Utilization", ofCurves<Curve::CpuUse>},
        {"queue", "Tasks waiting", ofCurves<Curve::Queued>},
        {"completed", "Tasks completed", ofCurves<Curve::Completed>},
        {"completion-times", "Completion times", ofDistributions<TaskFigure::Jct>},
        {"waits", "Waits", ofDistributions<TaskFigure::Wait>},
    };
    return figures;
}

} // namespace signalbox::ui
