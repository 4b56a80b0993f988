#pragma once

#include "core/model/states.h"
#include "core/model/task.h"
#include "core/predict/hardware_model.h"
#include "core/predict/precedent_weights.h"

#include <absl/container/flat_hash_map.h>

#include <map>
#include <tuple>

namespace signalbox {

class Models;

/// Predicts a task's run time, alone and after start-up, as a weighted distribution over the times of similar tasks:
/// its precedents. They come from the recent tasks of its owner, which is its user, or its function if it has no user.
///
/// Tasks that are still running count too, for what they are now expected to take: short tasks finish first, so those
/// that have finished would alone make a new batch look short.
///
/// `models` supplies Delta's predictors, whose ratios carry a regular function's time over to another input size, or to
/// other hardware on which it has run. Otherwise a time is carried over to other hardware by the HardwareModel.
class RunTimeModel {
public:
    /// What one user's saved tasks of one function in one group are filed under.
    using HistoryKey = std::tuple<FunctionId, GroupId, UserId>;

    /// Nothing if the task has neither a limit nor a precedent.
    [[nodiscard]] std::optional<RunTimeDistribution> predict(const Task& task, GroupId group, Time now,
                                                             const Models& models) const;
    /// How many of its owner's tasks have been learned from, saved ones included. A prediction made at a smaller count
    /// is out of date.
    [[nodiscard]] std::uint32_t resultsFor(const Task& task) const;
    /// False if the function's run times vary so widely, as those of "job" in a batch log do, that the ratio of a few
    /// recent ones says nothing of hardware or input size.
    [[nodiscard]] bool isRegular(FunctionId function) const;

    [[nodiscard]] const HardwareModel& hardware() const { return hardware_; }
    /// How many times longer the task takes in one group than in another.
    [[nodiscard]] double timeRatio(const Task& task, GroupId in, GroupId over, const Models& models) const;

    void taskArrived(const Task& task, Time now, const Models& models);
    /// Not for an attempt that resumes from a checkpoint.
    void attemptStarted(const Task& task, GroupId group, Time now, const Models& models);
    /// `seconds` is how long the attempt's work would have taken alone. `resumed` says that it began at a checkpoint.
    void attemptEnded(const Task& task, GroupId group, Exit exit, double seconds, bool resumed, const Models& models);
    /// Learns from the task, if an attempt of it succeeded or ran out of time.
    void taskEnded(const Task& task, Time now);

    /// The latest few tasks under each key. The last number of each list is the serial number of its newest task.
    [[nodiscard]] std::map<HistoryKey, std::vector<double>> saveHistories() const;
    void loadHistory(const HistoryKey& key, std::span<const double> numbers);
    /// Makes later tasks rank as newer than those of a saved history, whether or not it is loaded.
    void continueAfter(std::span<const double> history);
    [[nodiscard]] const PrecedentWeights& weights() const { return weights_; }
    [[nodiscard]] PrecedentWeights& weights() { return weights_; }

private:
    /// The user, or else the function.
    using Owner = std::pair<UserId, FunctionId>;
    using Shape = std::tuple<UserId, FunctionId, GroupId, float, float>;

    /// What tasks are compared by, with the logarithms that comparing them needs.
    struct TaskTraits {
        TaskTraits() = default;
        TaskTraits(const Task& task, GroupId group);

        [[nodiscard]] Shape shape() const { return {user, function, group, limit, logWidth}; }

        UserId user;
        FunctionId function;
        GroupId group;
        float limit = 0; ///< Seconds; 0 for none.
        float logLimit = 0;
        float logWidth = 0;
        float logMemory = 0;
        float inputSize = 0;
        Time arrival;
    };
    struct Sample {
        TaskTraits traits;
        Time finish;
        std::uint64_t serial = 0; ///< Counts ended tasks, over all runs.
        float seconds = 0;
    };
    struct Running {
        TaskId task;
        TaskTraits traits;
        Time start;
        RunTimeDistribution predicted;
    };
    /// The owner's latest prediction. While the owner has many unfinished tasks, a few more results change little, so
    /// it serves for several tasks that are alike.
    struct SharedPrediction {
        Task task; ///< Without its details.
        GroupId group;
        RunTimeDistribution time;
        std::uint32_t goodUntil = 0; ///< OwnerHistory::results.
        std::uint32_t arrivalsLeft = 0;
    };
    /// Oldest first.
    struct OwnerHistory {
        std::vector<Sample> samples;
        std::vector<Running> running;
        std::uint32_t results = 0;
        std::uint32_t unfinished = 0;
        std::vector<SharedPrediction> shared; ///< At most one; most owners never have any.
    };
    /// What is kept of an unfinished task, to learn from when it ends.
    struct Unfinished {
        std::shared_ptr<const std::vector<Precedent>> precedents;
        GroupId group;
        std::optional<double> checkpointed; ///< Seconds of work in its preempted attempts.
        std::optional<double> seconds;
    };
    /// Of Delta's predictor, as the mean absolute logarithm of actual over predicted.
    struct DeltaError {
        double mean = 0;
        int samples = 0;
    };
    class PrecedentSearch;

    static Owner ownerOf(UserId user, FunctionId function) { return {user, user ? FunctionId() : function}; }
    [[nodiscard]] std::vector<Precedent> precedents(const Task& task, GroupId group, Time now,
                                                    const Models& models) const;
    [[nodiscard]] const RunTimeDistribution* cached(TaskId task, GroupId group, Time now) const;
    [[nodiscard]] std::optional<RunTimeDistribution> shared(const OwnerHistory& owner, const Task& task, GroupId group,
                                                            const Models& models) const;
    /// Null if nothing is known of the task.
    const RunTimeDistribution* predictAndCache(OwnerHistory& owner, const Task& task, GroupId group, Time now,
                                               const Models& models, bool keepPrecedents);
    void addSample(const Sample& sample);

    PrecedentWeights weights_;
    HardwareModel hardware_;
    absl::flat_hash_map<Owner, OwnerHistory> byOwner_;
    absl::flat_hash_map<Shape, std::vector<Sample>> byShape_;
    absl::flat_hash_map<float, std::vector<Sample>> byLimit_;
    absl::flat_hash_map<TaskId, Unfinished> unfinished_;
    IdVector<FunctionId, DeltaError> deltaErrors_;
    std::uint64_t serial_ = 0;
    /// The predictions made at `cachedAt_` for arrivals and starts, which strategies and forecasts ask for next.
    absl::flat_hash_map<std::pair<TaskId, GroupId>, RunTimeDistribution> cache_;
    Time cachedAt_;
};

} // namespace signalbox
