#include "core/watch/slurm/gaps.h"

#include "core/analysis/recorded_states.h"
#include "core/formats/log_parts.h"
#include "core/watch/slurm/array_range.h"
#include "core/watch/slurm/slurm_job.h"

namespace signalbox::polling {

void addPeriod(std::vector<WatchGap>& periods, WatchGap period) {
    std::erase_if(periods, [&](const WatchGap& other) {
        const bool touches = other.from <= period.to && period.from <= other.to;
        period = touches ? WatchGap{std::min(period.from, other.from), std::max(period.to, other.to)} : period;
        return touches;
    });
    periods.insert(std::ranges::upper_bound(periods, period.from, {}, &WatchGap::from), period);
}

bool hasVanished(const Workload& log, TaskId job, Time polledAt) {
    const Recording& recording = log.recordings[job];
    return (isLost(recording) || (isUnfinished(recording) && recordedEnd(log, job) < polledAt)) &&
           (recording.start != never || !isArrayTask(log.givenName(job)));
}

std::vector<WatchGap> unfilledGaps(std::span<const WatchGap> gaps, std::span<const WatchGap> unread,
                                   const Workload& log, Time polledAt) {
    if (gaps.empty()) {
        return {};
    }
    std::vector<Time> lastSeen;
    for (const TaskId job : log.rows().ids()) {
        if (hasVanished(log, job, polledAt)) {
            lastSeen.push_back(recordedEnd(log, job));
        }
    }
    std::ranges::sort(lastSeen);
    const Duration origin = log.origin->since1970;
    std::vector<WatchGap> unfilled;
    for (const WatchGap& gap : gaps) {
        if (const auto next = std::ranges::lower_bound(lastSeen, gap.from); next != lastSeen.end() && *next < gap.to) {
            addPeriod(unfilled, gap);
        }
        for (const auto& [from, to] : unread) {
            if (const WatchGap both{std::max(gap.from, from - origin), std::min(gap.to, to - origin)};
                both.from < both.to) {
                addPeriod(unfilled, both);
            }
        }
    }
    return unfilled;
}

} // namespace signalbox::polling
