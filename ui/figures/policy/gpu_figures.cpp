#include "ui/figures/policy/policy_figures.h"
#include "ui/figures/policy/team_board.h"
#include "ui/figures/results/run_charts.h"
#include "ui/widgets/text.h"

#include <unordered_map>

namespace signalbox::ui {
namespace {

/// Means over equal stretches, if there are more steps than that. Else the dip of every restart would hide the levels.
TimeSeries evenedOut(const TimeSeries& level) {
    constexpr int stretches = 80;
    if (level.points().size() <= stretches) {
        return level;
    }
    const SeriesPoint whole = level.overall();
    const Duration width = (whole.to - whole.from) / stretches + Duration(1);
    TimeSeries means;
    for (Time from = whole.from; from < whole.to; from += width) {
        means.addLevel(from, std::min(from + width, whole.to), level.between(from, from + width).overall().mean);
    }
    return means;
}

Chart stageUseChart(const Snapshot& run, const StageUse& use) {
    constexpr std::array inks{Ink::Olive, Ink::Blue, Ink::Green, Ink::Pink};
    constexpr std::array strokes{Qt::DashLine, Qt::SolidLine, Qt::SolidLine, Qt::DotLine};
    const Axis share{.unit = Unit::Share, .max = 1};
    const bool simulated = run.inputs.mode() == Mode::Simulated;
    // A trainer may well do nothing with a GPU in the stage that it calls so.
    Chart chart = simulated ? chartOverTime(run, "Time that each resource is busy", share,
                                            "This fills in once a job with stage times runs.")
                            : chartOverTime(run, "Time in each stage", share,
                                            "Not measured: no trainer has reported its stages.");
    if (use.jobsStaged > 0) {
        chart.note = simulated ? "simulated" : "as trainers report it";
    }
    for (std::size_t stage = 0; stage < cycleSlots; ++stage) {
        chart.series.push_back(
            levelSeries(evenedOut(use.stages[stage]), stageNames[stage], inks[stage], Mark::Steps, false));
        chart.series.back().stroke = strokes[stage];
    }
    return chart;
}

Chart trainerUseChart(const Snapshot& run, const StageUse& use) {
    Chart chart =
        chartOverTime(run, "Kept busy by trainers", {}, "Not measured: no trainer has reported what it uses.");
    if (!use.cpus.empty()) {
        chart.series.push_back(levelSeries(use.cpus, "CPUs", Ink::Blue, Mark::Steps, false));
        chart.note = use.gpus.empty() ? "GPUs not measured" : "";
    }
    if (!use.gpus.empty()) {
        chart.series.push_back(levelSeries(use.gpus, "GPUs", Ink::Green, Mark::Steps, false));
    }
    return chart;
}

Chart teamSizeChart(const Snapshot& run) {
    Chart chart =
        chartOverTime(run, "Running jobs by size of team", {.unit = Unit::Count}, "This fills in once a job starts.");
    chart.note = "as it was formed";
    chart.stacked = true;
    chart.series = {{.name = "alone", .ink = Ink::Neutral},
                    {.name = "two", .ink = Ink::Sky},
                    {.name = "three", .ink = Ink::Blue},
                    {.name = "four", .ink = Ink::Indigo}};
    std::unordered_map<TeamId, std::size_t> sizes;
    for (const AttemptRecord& attempt : run.attempts) {
        ++sizes[attempt.allocation.team];
    }
    sizes[TeamId()] = 1;
    StackBuilder stack;
    for (const AttemptRecord& attempt : run.attempts) {
        stack.add(attempt, std::min(sizes[attempt.allocation.team], cycleSlots) - 1, 1);
    }
    stack.fill(run, chart.series);
    return chart;
}

QString measuredRestartsText(const Snapshot& run) {
    // The totals count an attempt only once it has ended.
    double seconds = run.totals.attempts.startupSeconds;
    for (const AttemptRecord& attempt : run.attempts) {
        seconds += !attempt.exit && run.includes(attempt.id.task) ? toSeconds(attempt.startup) : 0;
    }
    if (seconds > 0) {
        return secondsText(seconds);
    }
    return run.totals.attempts.preemptions > 0 ? "not measured" : "none";
}

} // namespace

PolicyFigures gpuSharingFigures(const Snapshot& run) {
    const AttemptCounts& attempts = run.totals.attempts;
    const TrainerPaces paces = trainerPacesOf(run);
    const StageUse use = stageUseOf(run, paces);
    PolicyFigures figures{"GPU sharing", {{"Preemptions", countText(attempts.preemptions)}}, teamBoard(run, paces)};
    figures.charts.push_back(stageUseChart(run, use));
    if (run.inputs.mode() == Mode::Simulated) {
        figures.totals.emplace_back("Starting and restarting", secondsText(attempts.startupSeconds));
    } else {
        figures.totals.emplace_back("Measured restarting", measuredRestartsText(run));
        figures.totals.emplace_back("Jobs with measured stages",
                                    QString("%1 of %2").arg(countText(use.jobsStaged), countText(use.jobs)));
        if (!use.readRate.empty()) {
            figures.totals.emplace_back("Mean read rate", formatValue(use.readRate.overall().mean, Unit::Bytes) + "/s");
        }
        figures.charts.push_back(trainerUseChart(run, use));
    }
    figures.charts.push_back(teamSizeChart(run));
    return figures;
}

} // namespace signalbox::ui
