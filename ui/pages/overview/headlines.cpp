#include "ui/pages/overview/headlines.h"

#include "core/analysis/current_estimates.h"
#include "ui/figures/charts/chart.h"
#include "ui/figures/results/status_text.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

const QString noFigure = "–";

QString percentText(double share) {
    return formatValue(std::round(share * 100) / 100, Unit::Share);
}

Headline tasksHeadline(const Totals& totals) {
    const TaskCounts& tasks = totals.tasks;
    const std::size_t unsuccessful = tasks.ended() - tasks.completed;
    QString detail = "of " + counted(tasks.total, "task");
    if (unsuccessful > 0) {
        detail += "; " + countText(unsuccessful) + " did not";
    } else if (totals.deadlineMisses > 0) {
        detail += "; " + countText(totals.deadlineMisses) + " late";
    }
    return {"Completed", countText(tasks.completed), detail};
}

Headline endHeadline(const Snapshot& snapshot, bool over) {
    const TaskCounts& tasks = snapshot.totals.tasks;
    if (over) {
        const std::optional<double> makespan = snapshot.totals.makespan;
        return {"Took", makespan ? secondsText(*makespan) : noFigure,
                (tasks.ended() < tasks.total ? "last seen at " : "ended at ") + momentText(snapshot, snapshot.now)};
    }
    // A forecast does not know of future arrivals, so until the last it covers only the tasks that have arrived.
    const bool allArrived = tasks.ended() + tasks.waiting + tasks.running == tasks.total;
    const QString caption = allArrived ? "Predicted end" : "Current tasks end";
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
    const Utilization& use = over ? snapshot.totals.utilization : snapshot.inUse;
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
    const Utilization& mean = snapshot.totals.utilization;
    if (use.gpu && use.cpu && mean.gpu.value_or(0) <= mean.cpu.value_or(0)) {
        std::swap(shares[0], shares[1]);
    }
    QStringList others;
    for (const auto& [name, share] : shares | std::views::drop(1)) {
        others << name + ' ' + percentText(share);
    }
    if (others.isEmpty() && !over && mean.cpu) {
        others << "mean " + percentText(*mean.cpu);
    }
    return {capitalised(shares.front().first) + (over ? ", on average" : " allocated"),
            percentText(shares.front().second), others.join(", ")};
}

Headline waitHeadline(const Totals& totals) {
    if (!totals.wait) {
        return {"Mean wait", noFigure, "none completed"};
    }
    return {"Mean wait", secondsText(totals.wait->mean), "longest " + secondsText(totals.wait->max)};
}

Headline etaHeadline(const EtaScore& eta) {
    if (!eta.meanAbsError) {
        return {"Mean ETA error", noFigure, "none scored"};
    }
    return {"Mean ETA error", secondsText(*eta.meanAbsError),
            eta.coverage ? percentText(*eta.coverage) + " within range" : "over " + counted(eta.count, "task")};
}

} // namespace

std::array<Headline, headlineCount> headlinesOf(const Snapshot& snapshot, bool over) {
    return {tasksHeadline(snapshot.totals), endHeadline(snapshot, over), useHeadline(snapshot, over),
            waitHeadline(snapshot.totals), etaHeadline(snapshot.totals.eta)};
}

} // namespace signalbox::ui
