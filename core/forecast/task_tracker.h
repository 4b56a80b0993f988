#pragma once

#include "core/engine/scheduler.h"
#include "core/forecast/belief_world.h"
#include "core/forecast/calibration.h"
#include "core/forecast/limit_use.h"

namespace signalbox {

/// Follows unfinished tasks through the event stream: how long each is predicted to take, and how far it has come.
class TaskTracker {
public:
    /// Without the run-time model, it goes by declared and known durations, and by Delta's predictor.
    explicit TaskTracker(bool usesModel) : usesModel_(usesModel) {}

    void observe(const State& state, const Event& event);

    /// A forecast that was worked out on another thread may come back after its task has ended.
    [[nodiscard]] bool isUnfinished(TaskId task) const { return tracked_.contains(task); }

    /// Its time alone with start-up, given how long it has run; nothing if nothing is known of it.
    [[nodiscard]] std::optional<Quantiles> runTime(const State& state, const TaskState& task) const;

    /// For runTime().
    [[nodiscard]] Evidence evidence(TaskId task) const;
    /// The mean doubt in the unfinished tasks' run times, by length.
    [[nodiscard]] double doubtInQueue() const;

    [[nodiscard]] const LimitUse& limitUse() const { return limitUse_; }
    [[nodiscard]] LimitUse& limitUse() { return limitUse_; }

    /// Predicts again the tasks of which more has been learned since. Returns how many.
    std::size_t updatePredictions(const State& state);

    /// For every unfinished task. One of which nothing is known gets a typical time, so that the rest can be forecast.
    [[nodiscard]] Expectations expectations(const State& state) const;
    /// The same, as one of several draws that between them cover each task's distribution evenly. A task
    /// with few results keeps its median.
    [[nodiscard]] Expectations sample(const State& state, std::uint32_t draw, std::uint32_t draws) const;
    /// The same, if every task took its time limit.
    [[nodiscard]] Expectations limits(const State& state) const;
    /// For a task that has not arrived.
    [[nodiscard]] Expectation expectation(const State& state, const Catalog& catalog, const Task& task) const;

private:
    /// Of one task, or summed over all.
    struct DoubtedTime {
        double seconds = 0;
        double doubted = 0; ///< The seconds times their doubt.
    };
    struct Tracked {
        std::optional<RunTimeDistribution> predicted;
        Evidence evidence;
        DoubtedTime inQueue;
        LimitUse::Owner owner;
        Duration limit = forever;
        GroupId group;
        std::uint32_t attempt = 0; ///< The one whose progress is counted; 0 while none runs.
        double worked = 0;         ///< Seconds of running alone, as of `since`.
        Time since;
        double stretch = 1;
        std::uint32_t staleAt = 0; ///< The RunTimeModel::resultsFor() at which to predict again.
        std::uint32_t revisions = 0;

        [[nodiscard]] double workedBy(Time now) const {
            return worked + (attempt == 0 ? 0 : std::max(0.0, toSeconds(now - since)) / stretch);
        }
    };

    void started(const State& state, const AttemptStarted& event, Time now);
    void resized(const State& state, const AttemptResized& event, Time now);
    void ended(const AttemptEnded& event, Time now);
    void predict(const State& state, const TaskState& task, Tracked& tracked);
    void setInQueue(Tracked& tracked, DoubtedTime time);
    void forget(TaskId task);
    /// If it takes the time at this quantile.
    [[nodiscard]] Expectation expect(const State& state, const TaskState& task, double level) const;
    [[nodiscard]] double fallbackSeconds(const Task& task) const;

    bool usesModel_;
    absl::flat_hash_map<TaskId, Tracked> tracked_;
    DoubtedTime queue_;
    LimitUse limitUse_;
    double typical_ = 1; ///< A moving average of all run times.
};

} // namespace signalbox
