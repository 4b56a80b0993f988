#pragma once

#include "core/model/watch_log.h"
#include "core/simulate/simulation.h"

namespace signalbox::demo {

/// The demo's cluster, scheduled by the `slurm` strategy for as long as it is asked to go on. It tells only what Slurm
/// would at now(): nothing of how long a job will take, and times in whole seconds.
class SimulatedCluster {
public:
    SimulatedCluster();

    /// Throws EnvironmentError once `stopped` is true; a later call carries on.
    void advanceTo(Time time, const std::function<bool()>& stopped);
    [[nodiscard]] Time now() const { return now_; }

    /// For the names of jobs, users and nodes.
    [[nodiscard]] const RunInputs& inputs() const { return simulation_.driver().inputs(); }
    /// None if there is no such job.
    [[nodiscard]] TaskId jobNamed(std::string_view name) const { return names_.find(name); }
    /// Jobs are in order of submission. This is the first that is submitted after `time`, which is at most now().
    [[nodiscard]] TaskId firstJobAfter(Time time) const;

    /// A job that has been submitted, as accounting has it. The row's ids are those of inputs().
    [[nodiscard]] std::pair<TaskRow, Recording> accountingOf(TaskId job) const;
    /// An entry for each of these waiting jobs.
    [[nodiscard]] std::vector<QueueEntry> queueOf(std::span<const TaskId> jobs) const;
    [[nodiscard]] std::vector<NodeStatus> nodes() const;
    /// Without the down-times that are yet to come, nor the end of those that last.
    [[nodiscard]] ClusterRules knownRules() const;

private:
    void addDay();
    void record(const Event& event);
    [[nodiscard]] const State& state() const { return simulation_.driver().scheduler().state(); }
    [[nodiscard]] Time submissionOf(TaskId job) const { return inputs().arrival(job) - fates_[job].held; }
    /// `never` if a dependency still holds it.
    [[nodiscard]] Time eligibleAt(TaskId job) const;

    Simulation simulation_;
    IdVector<TaskId, Recording> fates_; ///< What has become of each job, and how it will end.
    NameTable<TaskId> names_;
    std::uint32_t days_ = 0; ///< For how many the simulation has its jobs.
    Time now_;
};

} // namespace signalbox::demo
