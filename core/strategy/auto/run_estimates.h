#pragma once

#include "core/strategy/state.h"

namespace signalbox {

/// What the run-time model said of the tasks that `auto` has queued or started, and the means of those that ended.
class RunEstimates {
public:
    /// Returns false if nothing is known of the task.
    bool predict(const State& state, const Task& task);
    /// For a task that is just like one that has been predicted. It is predicted afresh only if more is known now.
    bool predictLike(const State& state, const Task& task, TaskId predicted);
    [[nodiscard]] bool has(TaskId task) const { return predictions_.contains(task); }
    void forget(TaskId task) { predictions_.erase(task); }
    void learn(const State& state, const Task& task, Duration runTime);

    /// On typical hardware. It is the task's limit, if nothing is known of it.
    [[nodiscard]] Duration quantile(const Task& task, double level) const;
    /// The median on typical hardware, else the mean of all tasks; nothing until one has ended.
    [[nodiscard]] std::optional<double> seconds(const Task& task) const;
    /// The median in this group, for a task that has been running there for so long.
    [[nodiscard]] double secondsGiven(const State& state, const Task& task, GroupId group, double elapsed) const;

    [[nodiscard]] std::uint64_t results() const { return results_; }
    [[nodiscard]] double meanSeconds() const { return meanSeconds_; }
    /// Of the cluster.
    [[nodiscard]] double meanShare() const { return meanShare_; }

private:
    struct Prediction {
        RunTimeDistribution time;
        float slowness = 1;        ///< As a factor, of the group for which it was made.
        std::uint32_t results = 0; ///< See RunTimeModel::resultsFor().
    };

    absl::flat_hash_map<TaskId, Prediction> predictions_;
    std::uint64_t results_ = 0;
    // The first task to finish replaces these guesses.
    double meanSeconds_ = 3600;
    double meanShare_ = 0.1;
};

} // namespace signalbox
