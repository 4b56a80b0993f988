#pragma once

#include "core/strategy/slurm/job.h"

namespace signalbox::slurm_model {

/// Which nodes a backfill pass has promised to nobody, in each period of the future. Running jobs are not in it.
class NodePlan {
public:
    /// One period, from `begin` on, in which all nodes are free.
    NodePlan(std::size_t nodeCount, Time begin);

    void promise(const NodeSet& nodes, Time from, Time to);
    [[nodiscard]] bool isPromised(const NodeSet& nodes, Time from, Time to) const;
    /// When the node is first promised.
    [[nodiscard]] Time freeUntil(NodeId node) const { return freeUntil_[node]; }

    /// Narrows `nodes` to those that are free from `from` until `to`, inclusive. Returns the first later start at which
    /// another of the nodes might be free, or `never`.
    Time narrow(NodeSet& nodes, Time from, Time to) const;

private:
    struct Period {
        Time begin; ///< It ends where the next begins.
        NodeSet free;
    };

    [[nodiscard]] std::size_t periodAt(Time time) const;
    std::size_t splitAt(Time time);

    std::vector<Period> periods_;
    IdVector<NodeId, Time> freeUntil_;
    mutable NodeSet all_; ///< Kept for its storage.
    mutable NodeSet next_;
};

} // namespace signalbox::slurm_model
