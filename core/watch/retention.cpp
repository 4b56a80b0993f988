#include "core/watch/retention.h"

#include "core/analysis/recorded_states.h"
#include "core/formats/log_parts.h"

namespace signalbox {
namespace {

bool endedBefore(const Workload& jobs, TaskId job, Time limit) {
    return !isUnfinished(jobs.recordings[job]) && recordedEnd(jobs, job) < limit;
}

/// What ended before this time is to be forgotten. None while that is not worth while.
std::optional<Time> retentionLimit(const WatchLog& log, Duration keep) {
    // A little more is kept, and a little more then forgotten, so that it is seldom done.
    constexpr int slackShare = 16;
    const Workload& jobs = *log.scenario.workload;
    std::vector<Time> ends;
    for (const TaskId job : jobs.recordings.ids()) {
        if (endedBefore(jobs, job, never)) {
            ends.push_back(recordedEnd(jobs, job));
        }
    }
    const Time limit = log.status.polledAt - keep;
    if (ends.size() > mostEndedJobs) {
        const auto lastForgotten = ends.end() - (mostEndedJobs - mostEndedJobs / slackShare) - 1;
        std::ranges::nth_element(ends, lastForgotten);
        return std::max(limit, *lastForgotten + Duration(1));
    }
    const auto overdue = [&](Time end) { return end < limit - keep / slackShare; };
    const bool worthWhile = std::ranges::any_of(ends, overdue) ||
                            std::ranges::any_of(log.scenario.rules->closures, overdue, &NodeClosure::to) ||
                            std::ranges::any_of(log.status.gaps, overdue, &WatchGap::to);
    return worthWhile ? std::optional(limit) : std::nullopt;
}

void renumberJobs(WatchLog& log, const IdVector<TaskId, TaskId>& newIds) {
    IdVector<TaskId, ArrivalForecast> forecasts;
    for (const TaskId job : log.forecasts.ids()) {
        if (newIds[job]) {
            forecasts.push_back(log.forecasts[job]);
        }
    }
    log.forecasts = std::move(forecasts);

    const auto renumber = [&](auto& items, auto jobOf) {
        for (auto& item : items) {
            TaskId& job = std::invoke(jobOf, item);
            job = newIds[job];
        }
        std::erase_if(items, [&](const auto& item) { return !std::invoke(jobOf, item); });
    };
    renumber(log.status.queue, &QueueEntry::job);
    renumber(log.status.forecasts, &QueueForecast::job);
    for (QueueEntry& entry : log.status.queue) {
        renumber(entry.after, std::identity());
    }
}

} // namespace

bool forgetOld(WatchLog& log, Duration keep) {
    const std::optional<Time> limit = log.status.polledAt == never ? std::nullopt : retentionLimit(log, keep);
    if (!limit) {
        return false;
    }
    const Workload& jobs = *log.scenario.workload;
    KeptTasks kept = tasksWhere(jobs, [&](TaskId job) { return !endedBefore(jobs, job, *limit); });
    beginPeriod(*kept.tasks, std::clamp(*limit, std::min(jobs.periodStart.value_or(Time()), log.status.polledAt),
                                        log.status.polledAt));
    renumberJobs(log, kept.newIds);
    log.scenario.workload = std::move(kept.tasks);

    auto rules = std::make_shared<ClusterRules>(*log.scenario.rules);
    std::erase_if(rules->closures, [&](const NodeClosure& closure) { return closure.to < *limit; });
    log.scenario.rules = std::move(rules);
    std::erase_if(log.status.gaps, [&](const WatchGap& gap) { return gap.to < *limit; });
    return true;
}

} // namespace signalbox
