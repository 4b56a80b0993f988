#include "ui/figures/results/run_charts.h"

#include "core/analysis/breakdown.h"
#include "core/analysis/start_scores.h"
#include "core/model/random.h"
#include "core/run/guesses.h"
#include "ui/figures/charts/thinning.h"
#include "ui/figures/results/comparison_figures.h"
#include "ui/figures/results/eta_figures.h"
#include "ui/figures/results/mean_use.h"
#include "ui/figures/results/pilot_text.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/results/watch_text.h"
#include "ui/widgets/text.h"

#include <bit>

namespace signalbox::ui {
namespace {

const char* const noTasksYet = "This fills in once the first task arrives.";
const char* const noEtasYet = "This fills in as tasks that were given an ETA complete.";

/// Beyond this many points, a level's mean says more than a solid block between its extremes.
constexpr std::size_t mostReadableSteps = 240;
/// Peaks are thin lines, so more of them can be told apart.
constexpr std::size_t mostReadablePeaks = 800;

Ink baselineInk(EtaSource source) {
    return source == EtaSource::Requested ? Ink::Neutral : Ink::Orange;
}

void addPoint(Series& series, Time at, double value) {
    series.points.emplace_back(toSeconds(at), value);
}

/// A band that keeps the peaks which the means of levelSeries() lose.
Series extremesSeries(const TimeSeries& level, QString name, Ink ink) {
    Series series{.name = std::move(name), .mark = Mark::Band, .ink = ink};
    for (const SeriesPoint& point :
         level.thinned(level.points()[0].from, level.points().back().to, mostReadableSteps / 2)) {
        for (const Time at : {point.from, point.to}) {
            addPoint(series, at, point.mean);
            series.low.push_back(point.low);
            series.high.push_back(point.high);
        }
    }
    return series;
}

/// The ends of each period without a task, in which no forecast is made and no time is left.
std::vector<QPointF> noTimeLeft(const RunSummary& run) {
    std::vector<QPointF> points;
    for (const SeriesPoint& point : run.curve(Curve::Running).points()) {
        if (point.high > 0) {
            continue;
        }
        const TimeSeries queued = run.curve(Curve::Queued).between(point.from, point.to);
        for (const SeriesPoint& part : queued.points()) {
            if (part.high == 0 && part.from < part.to) {
                points.emplace_back(toSeconds(part.from), 0);
                points.emplace_back(std::nextafter(toSeconds(part.to), toSeconds(part.from)), 0);
            }
        }
    }
    return points;
}

struct UseLine {
    Curve curve;
    const char* name;
    Ink ink;
    Qt::PenStyle stroke;
    std::optional<double> Utilization::* mean = nullptr; ///< If the chart's note gives it.
};

constexpr UseLine useLines[] = {
    {Curve::CpuUse, "CPU", Ink::Blue, Qt::DashDotLine, &Utilization::cpu},
    {Curve::GpuUse, "GPU", Ink::Green, Qt::DashDotLine, &Utilization::gpu},
    {Curve::MemoryUse, "Memory", Ink::Orange, Qt::DashLine, &Utilization::memory},
    {Curve::FarMemoryUse, "Far memory", Ink::Pink, Qt::DotLine, &Utilization::farMemory},
    {Curve::BandwidthUse, "Network", Ink::Olive, Qt::DashDotDotLine},
    {Curve::MeasuredCpuUse, "CPU measured", Ink::Indigo, Qt::DotLine},
    {Curve::MeasuredMemoryUse, "Memory measured", Ink::Vermilion, Qt::DotLine},
};

/// The first curve is filled, unless GPUs are what the run is short of. Others that stay at 0 are left out.
Chart useChart(const Snapshot& run, QString title, std::vector<Curve> curves) {
    if (const auto gpus = std::ranges::find(curves, Curve::GpuUse); gpus != curves.end() && gpuBound(run.totals)) {
        std::iter_swap(curves.begin(), gpus);
    }
    // A live task may never touch what it is given.
    const bool live = run.inputs.mode() == Mode::Live;
    Chart chart = chartOverTime(run, std::move(title), {.unit = Unit::Share, .min = 0, .max = 1}, noTasksYet);
    const MeanUse use = meanUseOf(run);
    QStringList means;
    for (std::size_t place = 0; place < curves.size(); ++place) {
        const UseLine& line = *std::ranges::find(useLines, curves[place], &UseLine::curve);
        const TimeSeries& level = run.curve(line.curve);
        if (level.empty() || (place > 0 && level.overall().high <= 0)) {
            continue;
        }
        const bool first = chart.series.empty();
        const bool measured = line.curve == Curve::MeasuredCpuUse || line.curve == Curve::MeasuredMemoryUse;
        const QString label = QString(line.name) + (live && !measured ? " allocated" : "");
        chart.series.push_back(stroked(levelSeries(level, label, line.ink, first ? Mark::Area : Mark::Steps, false),
                                       first ? Qt::SolidLine : line.stroke));
        if (place < 2 && line.mean != nullptr && use.shares.*line.mean) {
            const QString name = line.name;
            means << (name.isUpper() ? name : name.toLower()) + ' ' +
                         formatValue(*(use.shares.*line.mean), Unit::Share);
        }
    }
    if (!means.isEmpty()) {
        chart.note = (live ? "mean allocated: " : "mean ") + means.join(", ") +
                     (sizeIsGuessed(run.inputs) ? ", of a guessed size" : "");
    }
    if (use.from) {
        chart.shadings.push_back(
            {.name = "Log incomplete; not in the mean", .periods = {{toSeconds(run.begin), toSeconds(*use.from)}}});
    }
    markGaps(chart, run);
    return chart;
}

} // namespace

Series stroked(Series series, Qt::PenStyle stroke) {
    series.stroke = stroke;
    return series;
}

Series levelSeries(const TimeSeries& level, QString name, Ink ink, Mark mark, bool keepPeaks) {
    Series series{.name = std::move(name), .mark = mark, .ink = ink};
    if (level.empty()) {
        return series;
    }
    const auto add = [&](const SeriesPoint& point) {
        if (keepPeaks && point.high > point.low) {
            addPoint(series, point.from, point.low);
            addPoint(series, point.from, point.high);
        }
        addPoint(series, point.from, point.mean);
    };
    const Time end = level.points().back().to;
    if (keepPeaks || level.points().size() <= mostReadableSteps) {
        std::ranges::for_each(level.points(), add);
    } else {
        std::ranges::for_each(level.thinned(level.points()[0].from, end, mostReadableSteps / 2), add);
    }
    addPoint(series, end, series.points.back().y());
    return series;
}

Series runningMeanSeries(const TimeSeries& samples, QString name, Ink ink, std::size_t columns) {
    Series series{.name = std::move(name), .ink = ink};
    if (!samples.empty()) {
        for (const SeriesPoint& point :
             samples.thinned(samples.points()[0].from, samples.points().back().to, columns)) {
            addPoint(series, point.from + (point.to - point.from) / 2, point.mean);
        }
    }
    return series;
}

Series distributionSeries(const std::vector<double>& quantiles, QString name, Ink ink) {
    Series series{.name = std::move(name), .mark = Mark::Steps, .ink = ink};
    const auto steps = static_cast<double>(std::max<std::size_t>(quantiles.size(), 2) - 1);
    for (std::size_t rank = 0; rank < quantiles.size(); ++rank) {
        series.points.emplace_back(quantiles[rank], static_cast<double>(rank) / steps);
    }
    return series;
}

Chart chartOverTime(const RunSummary& run, QString title, Axis y, QString emptyText) {
    Chart chart{.title = std::move(title),
                .x = {.unit = Unit::Seconds, .calendar = run.calendar},
                .y = std::move(y),
                .overTime = true,
                .emptyText = std::move(emptyText)};
    if (run.begin < run.now) {
        chart.x.min = toSeconds(run.begin);
        chart.x.max = toSeconds(run.now);
    }
    return chart;
}

Chart utilizationChart(const Snapshot& run) {
    using enum Curve;
    return useChart(run, "Utilization",
                    {CpuUse, GpuUse, MemoryUse, FarMemoryUse, BandwidthUse, MeasuredCpuUse, MeasuredMemoryUse});
}

Chart processorChart(const Snapshot& run) {
    return useChart(run, "Utilization", {Curve::CpuUse, Curve::GpuUse, Curve::MeasuredCpuUse});
}

Chart memoryChart(const Snapshot& run) {
    return useChart(run, "Memory", {Curve::MemoryUse, Curve::FarMemoryUse, Curve::MeasuredMemoryUse});
}

Chart queueChart(const Snapshot& run) {
    Chart chart = chartOverTime(run, "Waiting and running",
                                {.title = qs(wordsOf(run).task.manyTitle), .unit = Unit::Count}, noTasksYet);
    const TimeSeries& queued = run.curve(Curve::Queued);
    const TimeSeries& running = run.curve(Curve::Running);
    const bool raw = std::max(queued.points().size(), running.points().size()) <= mostReadablePeaks;
    chart.series = {levelSeries(queued, "Waiting", Ink::Orange, raw ? Mark::Area : Mark::Steps, raw),
                    levelSeries(running, "Running", Ink::Blue, Mark::Steps, raw)};
    if (!raw) {
        chart.series.push_back(extremesSeries(queued, "Fewest to most waiting", Ink::Orange));
    }
    if (!queued.empty()) {
        chart.note = "at most " + formatValue(queued.overall().high, Unit::Count) + " waiting";
    }
    markGaps(chart, run);
    return chart;
}

Chart progressChart(const Snapshot& run) {
    const Noun& noun = wordsOf(run).task;
    Chart chart =
        chartOverTime(run, qs(noun.manyTitle) + (isRecorded(run.inputs) ? " that ran to an end" : " completed"),
                      {.title = qs(noun.manyTitle), .unit = Unit::Count}, noTasksYet);
    const TaskCounts& tasks = run.totals.tasks;
    Series completed = levelSeries(run.curve(Curve::Completed), {}, Ink::Green, Mark::Area, false);
    if (run.range) {
        chart.note = "counted from the start of the range";
        chart.series = {std::move(completed)};
        return chart;
    }
    if (!completed.points.empty()) {
        addPoint(completed, run.now, static_cast<double>(tasks.completed));
    }
    chart.series = {std::move(completed)};
    chart.guides = {{Guide::Kind::Horizontal, static_cast<double>(tasks.total), "all " + qs(noun.many)}};
    chart.note = countText(tasks.completed) + " of " + countText(tasks.total);
    return chart;
}

Chart predictedEndChart(const RunSummary& run) {
    // It shows time left: the predicted end of a long trace rises with the clock, and that slope would hide its
    // interval.
    Chart chart = chartOverTime(run, "Expected time left", {.unit = Unit::Seconds},
                                "This fills in once there is a forecast for the tasks that have arrived.");
    chart.note = "without later arrivals";
    const std::vector<QPointF> idle = noTimeLeft(run);
    const auto timeLeft = [&](Curve curve, const char* name, Mark mark) {
        Series series{.name = name, .mark = mark};
        const TimeSeries& ends = run.curve(curve);
        for (const SeriesPoint& point : ends.thinned(std::min(run.begin, run.now), run.now, 150)) {
            const Time middle = point.from + (point.to - point.from) / 2;
            for (const Time at : point.low == point.high ? std::vector{point.from, point.to} : std::vector{middle}) {
                addPoint(series, at, std::max(point.mean - toSeconds(at), 0.0));
            }
        }
        if (!series.points.empty()) {
            const double first = series.points.front().x();
            std::ranges::copy_if(idle, std::back_inserter(series.points), [&](QPointF it) { return it.x() > first; });
            std::ranges::stable_sort(series.points, {}, &QPointF::x);
        }
        return series;
    };
    Series band = timeLeft(Curve::PredictedEnd, "80% interval", Mark::Band);
    const Series low = timeLeft(Curve::PredictedEndLow, "", Mark::Line);
    const Series high = timeLeft(Curve::PredictedEndHigh, "", Mark::Line);
    for (const QPointF& point : band.points) {
        // The three curves are merged at different moments, which could leave the line outside its own band.
        band.low.push_back(std::min(valueAt(low.points, false, point.x()).value_or(point.y()), point.y()));
        band.high.push_back(std::max(valueAt(high.points, false, point.x()).value_or(point.y()), point.y()));
    }
    chart.series = {timeLeft(Curve::PredictedEnd, "Expected", Mark::Line)};
    if (!high.points.empty()) {
        chart.series.push_back(std::move(band));
    }
    return chart;
}

Chart etaErrorChart(const RunSummary& run) {
    Chart chart = chartOverTime(run, "ETA error", {.title = "Mean error", .unit = Unit::Seconds}, noEtasYet);
    chart.series.push_back(runningMeanSeries(run.curve(Curve::EtaError), ownEtaTitle(run.totals), Ink::Blue));
    for (const EtaSource source : baselinesOf(run.totals)) {
        chart.series.push_back(
            stroked(runningMeanSeries(run.curve(baselineErrorCurve(source)), titleOf(source), baselineInk(source)),
                    source == EtaSource::Requested ? Qt::DashLine : Qt::DotLine));
    }
    if (run.totals.eta.meanAbsError) {
        chart.note = "mean " + secondsText(*run.totals.eta.meanAbsError);
    }
    return chart;
}

Chart etaCoverageChart(const RunSummary& run) {
    return coverageChart(run, "Finished inside the interval", run.curve(Curve::EtaCoverage), run.totals.eta,
                         "This fills in as tasks complete whose ETA came with a range. Only forecasts give one.");
}

Chart etaBaselinesChart(const RunSummary& run) {
    std::vector<ScoredSource> sources{{ownEtaTitle(run.totals), Ink::Blue, run.totals.eta}};
    for (const EtaSource source : baselinesOf(run.totals)) {
        sources.push_back(
            {titleOf(source), baselineInk(source), run.totals.baselines[static_cast<std::size_t>(source)]});
    }
    return meanErrorsChart("Mean ETA error by source", sources, noEtasYet);
}

Chart endpointLoadChart(const Snapshot& run) {
    constexpr std::ptrdiff_t mostAtEachEnd = 6;
    Chart chart{.title = "CPU utilization by " + qs(wordsOf(run).endpoint.one),
                .x = {.unit = Unit::Share, .max = 1},
                .emptyText = noTasksYet};
    std::vector<std::pair<double, EndpointId>> loads;
    for (const EndpointId id : run.endpoints.ids()) {
        const EndpointRecord& record = run[id];
        const Endpoint& endpoint = run.inputs.catalog()[id];
        const double offered = endpoint.perNode.cpus.value() * nodeSecondsOf(run, id);
        if (record.present && offered > 0) {
            const double open = record.held.cpus.value() * toSeconds(run.now - record.lastChange);
            loads.emplace_back((record.cpuSeconds + open) / offered, id);
        }
    }
    chart.note = sizeIsGuessed(run.inputs) ? "of a guessed size" : "";
    if (std::ssize(loads) > 2 * mostAtEachEnd) {
        chart.note = "the busiest and idlest of " + countText(loads.size()) +
                     (chart.note.isEmpty() ? chart.note : ", " + chart.note);
        std::ranges::sort(loads, std::greater());
        loads.erase(loads.begin() + mostAtEachEnd, loads.end() - mostAtEachEnd);
    }
    Series bars{.mark = Mark::Bars};
    for (const auto& [load, id] : loads) {
        bars.points.emplace_back(load, static_cast<double>(chart.y.categories.size()));
        chart.y.categories << qs(run.inputs.catalog()[id].name);
    }
    chart.series = {std::move(bars)};
    return chart;
}

Chart predictedVsActualChart(const Snapshot& run, std::size_t mostTasks) {
    Chart chart{.title = "Predicted against actual",
                .x = {.title = "Actual time to finish", .unit = Unit::Seconds, .log = true},
                .y = {.title = "Predicted", .unit = Unit::Seconds, .log = true},
                .guides = {{.kind = Guide::Kind::Diagonal}},
                .emptyText = run.depth < Depth::Tasks ? "Reading the run's tasks…" : noEtasYet};
    const auto& functions = run.inputs.catalog().functions();
    // Marks are told apart by function only while there are few enough to see, and a colour for each.
    const bool byFunction = run.totals.eta.count <= mostScatterMarks && functions.size() <= seriesInkCount;
    chart.series.resize(byFunction ? functions.size() : 1, {.mark = Mark::Scatter});
    for (std::size_t index = 0; byFunction && index < functions.size(); ++index) {
        chart.series[index].name = qs(functions[FunctionId(index)].name);
        chart.series[index].ink = functionInk(FunctionId(index));
    }
    // A power of two, with a fixed pick from each stride, so that the sample holds still as the run grows.
    const std::size_t stride = std::bit_ceil((run.totals.eta.count + mostTasks - 1) / mostTasks);
    const std::size_t present = std::min(run.tasks.size(), run.inputs.taskCount());
    for (std::size_t first = 0; first < present && run.totals.eta.count > 0; first += stride) {
        const std::size_t index = first + (stride > 1 ? Random(0, Purpose::Probe, first).below(stride) : 0);
        const TaskRecord& task = run.tasks[std::min(index, present - 1)];
        if (index < present && finishIsScored(run.inputs, task) && task.eta.expected != never) {
            chart.series[byFunction ? run.inputs.task(TaskId(index)).function.index() : 0].points.emplace_back(
                toSeconds(task.finish - task.arrival), toSeconds(task.eta.expected - task.arrival));
        }
    }
    chart.note = stride > 1 ? QString("1 %1 in %2 drawn").arg(qs(wordsOf(run).task.one), countText(stride)) : QString();
    return chart;
}

Chart completionTimesChart(const Snapshot& run) {
    Chart chart{
        .title = "Waits and completion times",
        .x = {.title = "Time since arrival", .unit = Unit::Seconds, .log = true},
        .y = {.title = isRecorded(run.inputs) ? QString("Jobs that ran") : "Completed " + qs(wordsOf(run).task.many),
              .unit = Unit::Share,
              .min = 0,
              .max = 1},
        .emptyText = "This fills in as tasks complete."};
    chart.series = {stroked(distributionSeries(quantiles(run, TaskFigure::Wait), "Started", Ink::Orange), Qt::DashLine),
                    distributionSeries(quantiles(run, TaskFigure::Jct), "Finished", Ink::Blue)};
    if (run.totals.jct) {
        chart.note = "half finish within " + secondsText(run.totals.jct->p50);
    }
    return chart;
}

} // namespace signalbox::ui
