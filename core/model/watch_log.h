#pragma once

// All that a watch knows of a cluster. Sessions store the enumerations by value: add to the end, and never reorder.

#include "core/model/batch_queue.h"
#include "core/model/scenario.h"

namespace signalbox {

struct NodeStatus {
    enum class State : std::uint8_t { Unknown, Idle, Mixed, Allocated, Draining, Drained, Down, Reserved, PoweredDown };

    std::string name; ///< As Catalog::nodeName() gives it.
    State state = State::Unknown;
    std::string slurmState; ///< Such as "IDLE+DRAIN".
    std::string reason;
    Resources allocated; ///< By Slurm's count, which includes the jobs that are hidden.

    bool operator==(const NodeStatus&) const = default;
};

/// What decides whether a partition takes a new job, beside its PartitionRules.
struct PartitionStatus {
    std::string name;
    std::string state = "UP";    ///< Or "DOWN", "DRAIN" or "INACTIVE".
    std::uint32_t mostNodes = 0; ///< MaxNodes; 0 is no limit.
    /// DefMemPerCPU and DefMemPerNode: its own, else the cluster's. 0 where it is not set.
    Bytes memoryPerCpu;
    Bytes memoryPerNode;
    std::vector<std::string> allowedAccounts; ///< Empty means all, here and in `allowedQos`.
    std::vector<std::string> deniedAccounts;
    std::vector<std::string> allowedQos;
    std::vector<std::string> deniedQos;

    bool operator==(const PartitionStatus&) const = default;
};

/// A period that was not watched, and that accounting could not fill. Jobs that came and went in it are missing.
struct WatchGap {
    Time from;
    Time to;

    bool operator==(const WatchGap&) const = default;
};

/// Something that the user of a watch would want to be told at once.
struct Notice {
    enum class Kind : std::uint8_t { JobStarted, JobEnded, NodeDown, IdleWhileWaiting };

    std::uint64_t serial = 0; ///< Counts the watch's notices, from 1.
    Time at;
    Kind kind = Kind::JobStarted;
    std::string text;

    bool operator==(const Notice&) const = default;
};

/// A cluster at its latest poll.
struct ClusterStatus {
    std::string name;
    std::string login;      ///< Empty for this computer.
    std::string user;       ///< Whose jobs are "mine".
    bool simulated = false; ///< It is the demo's cluster.
    Time polledAt = never;  ///< By the cluster's clock; `never` before the first poll.

    /// A sentence for each thing that the site hides or lacks, and what that costs.
    std::vector<std::string> blindSpots;
    bool othersHidden = false; ///< Other users' jobs cannot be seen.
    std::vector<WatchGap> gaps;
    std::vector<NodeStatus> nodes;           ///< Empty if they are hidden.
    std::vector<PartitionStatus> partitions; ///< Likewise.

    // These two are in order of job.
    std::vector<QueueEntry> queue;        ///< One for each waiting job.
    std::vector<QueueForecast> forecasts; ///< One for each waiting or running job.

    std::vector<Notice> notices; ///< The latest few, oldest first.

    /// Null if the job has none.
    [[nodiscard]] const QueueEntry* entryOf(TaskId job) const { return find(queue, job); }
    [[nodiscard]] const QueueForecast* forecastOf(TaskId job) const { return find(forecasts, job); }

    bool operator==(const ClusterStatus&) const = default;

private:
    template <typename Item>
    static const Item* find(const std::vector<Item>& items, TaskId job) {
        const auto found = std::ranges::lower_bound(items, job, {}, &Item::job);
        return found != items.end() && found->job == job ? &*found : nullptr;
    }
};

/// A log that is still being written. Played as recorded, it gives the watch's snapshot.
struct WatchLog {
    /// As a cluster export would load. A requeued job has a task for each of its lives, as with `sacct -D`. Tasks keep
    /// their order, and their ids until old ones are forgotten. A job that is not eligible yet arrives at its
    /// submission.
    Scenario scenario;
    IdVector<TaskId, ArrivalForecast> forecasts; ///< It may lack the newest tasks.
    ClusterStatus status;
};

} // namespace signalbox
