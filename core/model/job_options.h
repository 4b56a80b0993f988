#pragma once

#include "core/model/task.h"

#include <span>
#include <string_view>

namespace signalbox {

/// What a job asks of a batch system, beside resources. A task keeps each as an extra column of the same name.
struct JobOptions {
    std::string account;
    std::string qos;
    std::string constraint; ///< The features that its nodes must have, as sbatch takes them.
    std::string reservation;
    bool exclusive = false; ///< It shares its nodes with no other job.
    /// The CPUs that an exclusive job asked for, where its request is the whole nodes that it got; else 0.
    std::uint32_t askedCpus = 0;

    auto operator<=>(const JobOptions&) const = default;
};

JobOptions jobOptionsOf(const TaskDetail& detail);
/// The detail of a task that has these options and nothing else; null if none is set. Tasks may share one.
std::shared_ptr<const TaskDetail> detailWith(const JobOptions& options);

/// True if a node with these features may be given to a job with this constraint. '&' and ',' mean "and", '|' means
/// "or", and they bind from left to right, as in Slurm. Where a constraint counts nodes, as "[gpu*2&big*1]" does, any
/// node with one of its features will do.
bool satisfiesConstraint(std::span<const std::string> features, std::string_view constraint);

} // namespace signalbox
