#pragma once

// Who used the machine, and who waited. It takes a pass over the tasks and attempts of a snapshot at Depth::Full.

#include "core/analysis/task_groups.h"

namespace signalbox {

constexpr double inHours(double seconds) {
    return seconds / 3600;
}

/// The part of a run that usage is added up over: `range`, which begins with the log's own period if it is open there.
/// A run that is cut already stays as it is.
SnapshotPtr usagePeriod(const SnapshotPtr& run, TimeRange range = {});

/// Hours lie within the period. All else is over the tasks that waited or ran at some time in it, each as a whole.
struct UsageRow {
    TaskGroup group;
    std::size_t jobs = 0;
    std::size_t failed = 0;       ///< In a recorded run, those whose state is FAILED.
    std::size_t cutShort = 0;     ///< They started, and timed out, were preempted, were cancelled or the like.
    std::size_t neverStarted = 0; ///< They left the queue without starting.
    double cpuHours = 0;          ///< Allocated, whether or not they were used.
    double gpuHours = 0;
    std::optional<Spread> wait;       ///< Seconds from arrival to first start, of those that started.
    std::optional<double> limitUsed;  ///< The median of run time over time limit, of those that ran to an end.
    std::optional<double> memoryUsed; ///< The median of peak over requested memory, where a log gives the peak.
    std::optional<double> cpuUsed;    ///< CPU time used over CPU time allocated, where a log gives the first.
    /// The mean number allocated in each of Usage::steps equal parts of the period. Empty if there were none.
    std::vector<double> cpus;
    std::vector<double> gpus;
};

struct Usage {
    static constexpr std::size_t steps = 240;

    Grouping by = Grouping::User;
    Time from;
    Time to;
    Resource main = Resource::Cpu; ///< See mainResourceOf().
    std::vector<UsageRow> rows;    ///< Most hours first; sizes go from small to large.
    UsageRow total;

    [[nodiscard]] double hoursOf(const UsageRow& row) const {
        return main == Resource::Gpu ? row.gpuHours : row.cpuHours;
    }
    /// False if no task has an account, or whatever else the rows go by.
    [[nodiscard]] bool hasNames() const { return rows.size() > 1 || (!rows.empty() && !rows[0].group.name.empty()); }
};

Usage usageOf(const Snapshot& run, Grouping by);

} // namespace signalbox
