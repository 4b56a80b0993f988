#pragma once

#include "core/strategy/slurm/node_choice.h"

#include <absl/container/btree_map.h>

namespace signalbox::slurm_model {

/// The running jobs, and the room that there will be if each takes its whole time limit.
class RunningJobs {
public:
    struct Entry {
        AttemptId attempt;
        absl::InlinedVector<NodeId, 2> nodes;
        JobKind kind;

        [[nodiscard]] bool runsOnAny(const NodeSet& set) const {
            return std::ranges::any_of(nodes, [&](NodeId node) { return set[node.index()]; });
        }
    };
    using ByEnd = absl::btree_map<std::pair<Time, AttemptId>, Entry>;

    /// Takes a catalog that has grown.
    void extend(const State& state);
    void add(const State& state, const AttemptState& attempt, const JobKind& kind, Time end);
    /// Gives its kind; none if it is not here. Its room must be back already.
    std::optional<JobKind> remove(AttemptId attempt);

    [[nodiscard]] const ByEnd& byEnd() const { return byEnd_; }
    /// The nodes that have a CPU free.
    [[nodiscard]] const NodeSet& notFull() const { return notFull_; }

    [[nodiscard]] Resources freeAt(const State& state, NodeId node, Time time) const {
        Resources free = state.room.free(node);
        for (auto release = releases_[node].begin(); release != releases_[node].end() && release->at <= time;
             ++release) {
            free += release->held;
        }
        return free;
    }
    /// True if the node will then have room for the least that the job needs on one.
    [[nodiscard]] bool isReadyAt(const State& state, NodeId node, const Demand& demand, Time time) const {
        const bool idle = releases_[node].empty() || releases_[node].back().at <= time;
        const Resources& whole = state.vacant->free(node);
        return idle ? whole.covers(demand.least) : !demand.exclusive && freeAt(state, node, time).covers(demand.least);
    }

private:
    struct Release {
        Time at;
        AttemptId attempt;
        Resources held;
    };

    ByEnd byEnd_;
    absl::flat_hash_map<AttemptId, Time> ends_;
    IdVector<NodeId, std::vector<Release>> releases_; ///< In order of time.
    NodeSet notFull_;
};

} // namespace signalbox::slurm_model
