#pragma once

// What a batch cluster lets its jobs do, beside what its nodes can hold. The words are Slurm's.
// Sessions store these enumerations by value: add to the end of each, and never reorder.

#include "core/model/units.h"

#include <optional>
#include <string>
#include <vector>

namespace signalbox {

/// A cap on what jobs may hold at once.
struct UsageLimit {
    enum class Scope : std::uint8_t {
        Group,      ///< All jobs of the QOS, or of the association and those below it.
        PerUser,    ///< Each user's jobs. An association's MaxJobs has this scope.
        PerAccount, ///< Each account's jobs.
        PerJob,
    };
    enum class Counted : std::uint8_t { Jobs, Cpus, Nodes, Gpus, Memory };

    Scope scope = Scope::Group;
    Counted counted = Counted::Jobs;
    double most = 0; ///< Memory is in bytes.

    bool operator==(const UsageLimit&) const = default;
};

/// What happens to a job that is preempted. `Inherit` takes the setting `preempt_mode`.
enum class PreemptMode : std::uint8_t { Inherit, Off, Requeue, Cancel };

/// A quality of service.
struct Qos {
    std::string name;
    double priority = 0;
    double usageFactor = 1;            ///< Multiplies what its jobs add to fair-share usage.
    std::vector<std::string> preempts; ///< The QOS whose jobs it may preempt.
    PreemptMode preemptMode = PreemptMode::Inherit;
    bool overridesPartition = false; ///< Its limits come before those of a partition's QOS.
    std::vector<UsageLimit> limits;

    bool operator==(const Qos&) const = default;
};

/// An account, or a user within an account.
struct Association {
    std::string account;
    std::string parent;    ///< Of an account. Empty for the root, and for a user.
    std::string user;      ///< Empty for an account.
    std::string partition; ///< Empty unless it holds only in this partition.
    /// None for Slurm's `parent`: it has the fair share of the account above it.
    std::optional<double> shares = 1;
    std::string defaultQos;
    std::vector<UsageLimit> limits;

    bool operator==(const Association&) const = default;
};

struct PartitionRules {
    std::string name;
    std::uint32_t tier = 1; ///< Jobs of a higher tier are considered first.
    double jobFactor = 1;
    bool wholeNodes = false;  ///< Every job gets its nodes to itself.
    bool leastLoaded = false; ///< LLN: jobs go to the nodes with most idle CPUs.
    PreemptMode preemptMode = PreemptMode::Inherit;
    std::string qos;            ///< Its limits bind the partition's jobs too.
    Duration maxTime = forever; ///< The time limit of a job that has none of its own.
    std::string billingWeights; ///< As TRESBillingWeights: "CPU=1.0,Mem=0.25G,GRES/gpu=2".

    bool operator==(const PartitionRules&) const = default;
};

/// A period in which some nodes take no ordinary job.
struct NodeClosure {
    enum class Kind : std::uint8_t {
        /// Known beforehand: no job starts whose time limit reaches into it, unless it names the reservation.
        Reservation,
        /// Down or drained, which nobody knew beforehand. No job starts there; those that run carry on.
        Down,
    };

    Kind kind = Kind::Reservation;
    std::string name;               ///< The reservation's, or the reason that was given for the down-time.
    std::vector<std::string> nodes; ///< As Catalog::nodeName() gives them. Unknown names are ignored.
    Time from;
    Time to = never;

    bool operator==(const NodeClosure&) const = default;
};

struct ClusterRules {
    std::vector<PartitionRules> partitions;
    std::vector<Qos> qos;
    std::vector<Association> associations;
    std::vector<NodeClosure> closures;
    /// What the cluster's files set and no replay models, a phrase for each. Reports list them.
    std::vector<std::string> unmodelled;

    bool operator==(const ClusterRules&) const = default;
};

} // namespace signalbox
