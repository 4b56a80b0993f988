#pragma once

#include "core/strategy/slurm/running_jobs.h"

#include <deque>

namespace signalbox::slurm_model {

/// Slurm's test of when and where a job could start, if each running job takes its whole time limit. One serves a pass.
class WillRun {
public:
    WillRun(const State& state, const RunningJobs& running, NodeChoice& choice)
        : state_(state), running_(running), choice_(choice) {}

    /// Call it when a job has started or ended.
    void forget() { known_.clear(); }

    /// The time, which is Time::min() if there is room now; the NodeChoice then has the nodes. `never` if the job
    /// could not start among these nodes by `latest`.
    Time test(const Demand& demand, const NodeSet& nodes, Time latest);

private:
    /// The nodes in the order in which they get room for the least that a job needs on one, as far as has been asked.
    struct Readiness {
        Resources least;
        bool exclusive = false;
        std::vector<std::pair<Time, NodeId>> nodes;
        NodeSet listed;
        RunningJobs::ByEnd::const_iterator nextEnd;
    };

    Readiness& readinessFor(const Demand& demand);
    /// False if the list has no such entry up to `time`.
    bool reach(Readiness& readiness, const Demand& demand, std::size_t index, Time time);
    Time earliestOnEnough(Readiness& readiness, const Demand& demand, const NodeSet& nodes, Time latest);
    bool chooseAt(Readiness& readiness, const Demand& demand, const NodeSet& nodes, Time time);

    const State& state_;
    const RunningJobs& running_;
    NodeChoice& choice_;
    std::deque<Readiness> known_;
    NodeSet ready_; ///< Kept for its storage.
};

} // namespace signalbox::slurm_model
