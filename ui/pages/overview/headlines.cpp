#include "ui/pages/overview/headlines.h"

#include "core/analysis/current_estimates.h"
#include "core/analysis/recorded_states.h"
#include "core/run/guesses.h"
#include "ui/figures/charts/chart.h"
#include "ui/figures/results/mean_use.h"
#include "ui/figures/results/status_text.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

Headline recordedHeadline(const Snapshot& run) {
    const Totals& totals = run.totals;
    const std::size_t failed = totals.recorded[Ending::Failed];
    const QString detail = "of " + countText(totals.tasks.total) +
                           (failed > 0 ? "; " + countText(failed) + " failed" : ' ' + qs(wordsOf(run).task.many));
    if (totals.recorded[Ending::Completed] + failed == 0) {
        return {"Ran to an end", countText(totals.tasks.completed), detail};
    }
    return {"Completed", countText(totals.recorded[Ending::Completed]), detail};
}

Headline rangeHeadline(const Snapshot& run) {
    const auto within = [&](Time TaskRecord::* moment) {
        const auto happened = [&](const TaskRecord& task) { return run.range->contains(task.*moment); };
        return countText(static_cast<std::size_t>(std::ranges::count_if(run.tasks, happened)));
    };
    return {"Arrived in this range", within(&TaskRecord::arrival),
            within(&TaskRecord::start) + " started, " + within(&TaskRecord::finish) + " ended"};
}

Headline tasksHeadline(const Snapshot& run) {
    if (isRecorded(run.inputs)) {
        return recordedHeadline(run);
    }
    const Totals& totals = run.totals;
    const TaskCounts& tasks = totals.tasks;
    const std::size_t unsuccessful = tasks.ended() - tasks.completed;
    QString detail = "of " + countOf(tasks.total, wordsOf(run).task);
    if (unsuccessful > 0) {
        detail += "; " + countText(unsuccessful) + (unsuccessful == tasks.failed ? " failed" : " did not");
    } else if (totals.deadlineMisses > 0) {
        detail += "; " + countText(totals.deadlineMisses) + " late";
    }
    return {"Completed", countText(tasks.completed), detail};
}

Headline endHeadline(const Snapshot& snapshot, bool over) {
    const TaskCounts& tasks = snapshot.totals.tasks;
    if (snapshot.range) {
        return rangeHeadline(snapshot);
    }
    if (over) {
        const std::optional<double> makespan = snapshot.totals.makespan;
        return {isRecorded(snapshot.inputs) ? "The log covers" : "Took", makespan ? secondsText(*makespan) : noFigure,
                (tasks.ended() < tasks.total ? "last seen at " : "ended at ") + momentText(snapshot, snapshot.now)};
    }
    if (isRecorded(snapshot.inputs)) {
        return {"Waiting", countText(tasks.waiting), countText(tasks.running) + " running"};
    }
    // A forecast does not know of future arrivals, so until the last it covers only the tasks that have arrived.
    const bool allArrived = tasks.ended() + tasks.waiting + tasks.running == tasks.total;
    const QString caption =
        allArrived ? QString("Predicted end") : "Arrived " + qs(wordsOf(snapshot).task.many) + " finish at";
    const Estimate end = currentPredictedEnd(snapshot);
    if (tasks.waiting + tasks.running == 0) {
        return {caption, noFigure, "none is waiting or running"};
    }
    if (end.expected == never) {
        return {caption, noFigure, "no estimate yet"};
    }
    const auto moment = [&](Time time) { return momentText(snapshot, std::max(time, snapshot.now)); };
    if (end.low == never || end.high == never) {
        return {caption, moment(end.expected), "no range yet"};
    }
    return {caption, moment(end.expected), moment(end.low) + " to " + moment(end.high)};
}

Headline useHeadline(const Snapshot& snapshot, bool over) {
    const auto [mean, from] = meanUseOf(snapshot);
    const Utilization& use = over ? mean : snapshot.inUse;
    std::vector<std::pair<QString, double>> shares;
    for (const auto& [name, share] :
         {std::pair{"GPUs", use.gpu}, {"CPUs", use.cpu}, {"memory", use.memory}, {"far", use.farMemory}}) {
        if (share) {
            shares.emplace_back(name, *share);
        }
    }
    if (shares.empty()) {
        return {"Allocated", noFigure, {}};
    }
    // Whichever of GPUs and CPUs has the higher mean use comes first, so that the headline does not alternate.

    if (use.gpu && use.cpu && mean.gpu.value_or(0) <= mean.cpu.value_or(0)) {
        std::swap(shares[0], shares[1]);
    }
    QStringList others;
    for (const auto& [name, share] : shares | std::views::drop(1)) {
        others << name + ' ' + percentText(share);
    }
    if (sizeIsGuessed(snapshot.inputs)) {
        others = {"of a guessed size"};
    }
    if (from && over) {
        others = {"from " + momentText(snapshot, *from) + (sizeIsGuessed(snapshot.inputs) ? "; guessed" : "")};
    }
    if (others.isEmpty() && !over && mean.cpu) {
        others << "mean " + percentText(*mean.cpu);
    }
    return {capitalised(shares.front().first) + (over ? " held, on average" : " allocated"),
            percentText(shares.front().second), others.join(", ")};
}

Headline waitHeadline(const Snapshot& run, bool over) {
    // The first tasks to complete are those that hardly waited, so until the end all that have started count.
    if (const StartedWaits& started = run.startedWaits; !over && !run.range && started.count > 0) {
        return {"Mean wait", secondsText(started.sum / static_cast<double>(started.count)),
                "longest " + secondsText(started.longest)};
    }
    const std::optional<Spread>& wait = run.totals.wait;
    if (!wait) {
        return {"Mean wait", noFigure, over || run.range ? "none completed" : "none has started"};
    }
    return {"Mean wait", secondsText(wait->mean), "longest " + secondsText(wait->max)};
}

Headline etaHeadline(const Snapshot& run) {
    const EtaScore& eta = run.totals.eta;
    if (!eta.meanAbsError) {
        const std::optional<Spread>& times = run.totals.jct;
        return {"Mean time to finish", times ? secondsText(times->mean) : noFigure,
                times ? "longest " + secondsText(times->max) : QString("none completed")};
    }
    return {"Mean ETA error", secondsText(*eta.meanAbsError),
            eta.coverage ? percentText(*eta.coverage) + " within range"
                         : "over " + countOf(eta.count, wordsOf(run).task)};
}

} // namespace

QString percentText(double share) {
    return formatValue(share, Unit::Share);
}

bool headlinesAreQuick(const Snapshot& snapshot) {
    constexpr std::size_t mostTasks = 50'000;
    return snapshot.inputs.taskCount() <= mostTasks || (!snapshot.range && !isRecorded(snapshot.inputs));
}

std::array<Headline, headlineCount> headlinesOf(const Snapshot& snapshot, bool over) {
    return {tasksHeadline(snapshot), endHeadline(snapshot, over), useHeadline(snapshot, over || snapshot.range),
            waitHeadline(snapshot, over), etaHeadline(snapshot)};
}

} // namespace signalbox::ui
