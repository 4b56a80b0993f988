#pragma once

// The queue of a real batch system, whose jobs Signalbox observes and does not schedule.

#include "core/model/cluster_rules.h"
#include "core/model/events.h"
#include "core/model/job_options.h"

namespace signalbox {

/// When a job is expected to start and to finish. A time is `never` where nothing can be said.
struct JobForecast {
    Estimate start;
    Estimate finish;

    bool operator==(const JobForecast&) const = default;
};

/// What was forecast for a job as it became eligible, from what was known then. This is what is scored.
struct ArrivalForecast : JobForecast {
    /// A baseline: running the queue ahead with every job taking its time limit.
    Time startByLimits = never;
    Time finishByLimits = never;

    bool operator==(const ArrivalForecast&) const = default;
};

/// A limit that a job would pass, and how much of it the running jobs hold.
struct LimitInUse {
    UsageLimit limit;
    bool ofQos = true; ///< Otherwise it is an association's.
    std::string owner; ///< The name of the QOS or account.
    double used = 0;   ///< By the jobs that can be seen.

    bool operator==(const LimitInUse&) const = default;
};

/// What Slurm says of a waiting job, beside what a log would.
struct QueueEntry {
    /// Sessions store it by value: add to the end, and never reorder.
    enum class Hold : std::uint8_t {
        None,
        Held,       ///< Until someone acts: a hold, or a dependency that can never be met. It gets no forecast.
        Dependency, ///< Until the jobs of `after` have ended.
        BeginTime,  ///< Until `notBefore`.
    };

    TaskId job;
    std::string reason; ///< In Slurm's words, such as "QOSMaxCpuPerUserLimit".
    double priority = 0;
    Hold hold = Hold::None;
    std::string dependency; ///< As Slurm prints it.
    /// The unfinished jobs that must end first. Empty with Hold::Dependency if they cannot be seen.
    std::vector<TaskId> after;
    Time notBefore = never;
    Time batchEstimate = never; ///< Slurm's latest estimate of its start.
    /// The one that `reason` is about, if the cluster's rules have it. ClusterWatch sets it, not the source.
    std::optional<LimitInUse> limit;

    bool operator==(const QueueEntry&) const = default;
};

/// A job that someone thinks of submitting.
struct JobRequest {
    std::string user;
    std::string partition;
    JobOptions options;
    Resources resources;     ///< Totals over its nodes.
    std::uint32_t nodes = 0; ///< 0 means as few as fit.
    Duration timeLimit = forever;

    bool operator==(const JobRequest&) const = default;
};

/// Something to try out on a cluster.
struct QueueChange {
    std::vector<NodeClosure> closures; ///< A drain is of Kind::Down, and a maintenance window of Kind::Reservation.
    std::vector<JobRequest> jobs;      ///< They are submitted now.
};

/// The latest forecast of an unfinished job. Of a running job it has only the finish.
struct QueueForecast {
    TaskId job; ///< None for a job that is only thought of.
    JobForecast times;
    /// Why it does not start now, by our model of the queue: Resources, Behind, QosLimit, AccountLimit, NodesClosed,
    /// Dependency, or NoEndpoint if it can never start. None if it runs, or should start at once.
    std::optional<WaitCause> cause;
    Resource resource = Resource::Cpu; ///< The one that is short.
    std::uint32_t jobsAhead = 0;       ///< The waiting jobs of higher priority that may use its nodes.
    Cpus cpusAhead;

    bool operator==(const QueueForecast&) const = default;
};

} // namespace signalbox
