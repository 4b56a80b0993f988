#pragma once

#include "core/strategy/batch/usage_limits.h"
#include "core/strategy/slurm/fair_share.h"
#include "core/strategy/slurm/slurm_settings.h"

#include <boost/dynamic_bitset.hpp>
#include <boost/iterator/function_output_iterator.hpp>

#include <bit>

namespace signalbox::slurm_model {

/// A bit for each node of the cluster.
using NodeSet = boost::dynamic_bitset<std::uint64_t>;

/// Calls `visit` with each node of the set, in order.
template <typename Visit>
void forEachNode(const NodeSet& nodes, Visit visit) {
    std::size_t first = 0;
    boost::to_block_range(nodes, boost::make_function_output_iterator([&](std::uint64_t block) {
                              for (; block != 0; block &= block - 1) {
                                  visit(NodeId(first + static_cast<std::size_t>(std::countr_zero(block))));
                              }
                              first += NodeSet::bits_per_block;
                          }));
}

/// The last multiple of `step` up to `time`, on the calendar.
inline Time flooredTo(const Catalog& catalog, Time time, Duration step) {
    return time - ((time.time_since_epoch() + catalog.since1970()) % step + step) % step;
}

/// What the jobs of one class, user and partition have in common.
struct JobKind {
    AssociationId association;
    UsageLimits::Counters counters;
    const Qos* qos = nullptr;
    const PartitionRules* partition = nullptr;
    double priority = 0; ///< What its partition and QOS add.
};

/// The nodes that a job needs.
struct Demand {
    Resources total;
    std::uint32_t nodes = 1;
    Resources least;        ///< On each of them.
    bool exclusive = false; ///< They must be idle, and it takes all their CPUs.
    NodeSelection selection = NodeSelection::Consecutive;
};

/// A task, as the passes need to know it.
struct Job {
    Task task;
    JobKind kind;
    Demand demand;
    /// The nodes that it may use, closures apart.
    std::shared_ptr<const NodeSet> nodes;
    /// Set if it cannot be divided as Slurm divides jobs, as a training job cannot. It is then placed as under any
    /// other strategy, and backfill keeps for it these nodes, which it would get on an empty cluster.
    std::shared_ptr<const NodeSet> irregular;
    Duration limit{};         ///< What the passes take it to run for.
    Time eligible;            ///< Its age counts from then.
    double fixedPriority = 0; ///< All but its age and fair share.
    std::optional<WaitCause> told;
};

} // namespace signalbox::slurm_model
