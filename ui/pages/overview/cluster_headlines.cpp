#include "ui/figures/results/status_text.h"
#include "ui/figures/results/watch_text.h"
#include "ui/pages/overview/headlines.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

Headline myJobsHeadline(const Snapshot& run) {
    std::size_t running = 0;
    std::size_t waiting = 0;
    Time nextStart = never;
    Time nextFinish = never;
    for (const QueueForecast& forecast : run.cluster->forecasts) {
        if (!isMine(run, forecast.job)) {
            continue;
        }
        const JobForecast times = forecastFor(run, forecast.job);
        if (run[forecast.job].phase == TaskPhase::Running) {
            ++running;
            nextFinish = std::min(nextFinish, times.finish.expected);
        } else {
            ++waiting;
            nextStart = std::min(nextStart, times.start.expected);
        }
    }
    if (running + waiting == 0) {
        return {"My jobs", "None", qs(run.cluster->user) + " has none in the queue"};
    }
    return {"My jobs", countText(running) + " run, " + countText(waiting) + " wait",
            nextStart != never    ? "the next starts ≈ " + nearTimeText(run, nextStart)
            : nextFinish != never ? "the next ends ≈ " + nearTimeText(run, nextFinish)
                                  : QString()};
}

Headline queueHeadline(const Snapshot& run) {
    const TaskCounts& jobs = run.totals.tasks;
    const auto held = std::ranges::count(run.cluster->queue, QueueEntry::Hold::Held, &QueueEntry::hold);
    return {run.cluster->othersHidden ? "Waiting, of those in sight" : "Waiting", countText(jobs.waiting),
            (held > 0 ? countText(static_cast<std::size_t>(held)) + " held; " : QString()) + countText(jobs.running) +
                " running"};
}

Headline allocatedHeadline(const Snapshot& run) {
    // Slurm's own count includes the jobs that are hidden.
    Resources held;
    for (const NodeStatus& node : run.cluster->nodes) {
        held = held + node.allocated;
    }
    if (!knowsNodeStates(run)) {
        for (const EndpointRecord& endpoint : run.endpoints) {
            held = held + endpoint.held;
        }
        return {"CPUs allocated", formatValue(held.cpus.value(), Unit::Count), "to the jobs in sight"};
    }
    const Resources& all = run.inputs.catalog().totalResources();
    const auto part = [&](Resource resource) {
        return formatValue(held[resource], Unit::Count) + " of " + formatValue(all[resource], Unit::Count);
    };
    return {"CPUs allocated", percentText(held.cpus.value() / std::max(all.cpus.value(), 1.0)),
            part(Resource::Cpu) + (all.gpus > Gpus() ? "; GPUs " + part(Resource::Gpu) : QString())};
}

Headline nodesHeadline(const Snapshot& run) {
    if (!knowsNodeStates(run)) {
        return {"Nodes in service", noFigure, "their states are hidden"};
    }
    const std::vector<NodeStatus>& nodes = run.cluster->nodes;
    const auto out = static_cast<std::size_t>(std::ranges::count_if(nodes, isOutOfService, &NodeStatus::state));
    return {"Nodes in service", countText(nodes.size() - out) + " of " + countText(nodes.size()),
            out > 0 ? countText(out) + " drained or down" : QString("none is drained or down")};
}

Headline startErrorHeadline(const StartScores& scores) {
    const std::optional<double> theirs = scores.batchSystem.error.meanAbsError;
    const EtaScore& ours = theirs ? scores.ownBesideBatchSystem.error : scores.own.error;
    if (!ours.meanAbsError) {
        return {"Mean error of starts", noFigure, "none is scored yet"};
    }
    return {"Mean error of starts", secondsText(*ours.meanAbsError),
            theirs ? "Slurm's: " + secondsText(*theirs) : "over " + counted(ours.count, "job")};
}

} // namespace

std::array<Headline, headlineCount> clusterHeadlinesOf(const Snapshot& snapshot) {
    return {myJobsHeadline(snapshot), queueHeadline(snapshot), allocatedHeadline(snapshot), nodesHeadline(snapshot),
            startErrorHeadline(snapshot.totals.starts)};
}

} // namespace signalbox::ui
