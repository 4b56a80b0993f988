#pragma once

#include "core/engine/scheduler.h"
#include "core/forecast/belief_world.h"
#include "core/predict/durations.h"

namespace signalbox {

/// Follows unfinished tasks through the event stream: how long each is believed to take, and how far it has come.
class TaskWatch {
public:
    /// Without learning, only declared and known durations are believed.
    explicit TaskWatch(bool learning) : learning_(learning) {}

    void observe(const State& state, const Event& event);

    /// Nothing if nothing is known of it.
    [[nodiscard]] const std::optional<DurationBelief>& belief(TaskId task) const;
    /// Its time alone; for one that has begun, given how long it has run.
    [[nodiscard]] double quantile(const State& state, const TaskState& task, double level) const;

    /// Predicts waiting tasks again, from all that has finished since they arrived.
    void reconsider(const State& state);

    /// For every unfinished task. One of which nothing is known gets a stand-in, so that the rest can be forecast.
    [[nodiscard]] Expectations expectations(const State& state) const;
    /// The same, if every task took its time limit.
    [[nodiscard]] Expectations limits(const State& state) const;
    /// For a task that has not arrived.
    [[nodiscard]] Expectation expectation(const State& state, const Catalog& catalog, const Task& task) const;

private:
    struct Watched {
        Task task;
        std::optional<DurationBelief> belief;
        GroupId group;
        std::uint32_t attempt = 0; ///< The one whose progress is counted; 0 while none runs.
        double worked = 0;         ///< Seconds of running alone, as of `since`.
        Time since;
        double stretch = 1;
    };

    void arrived(const State& state, const TaskState& task);
    void started(const State& state, const AttemptStarted& event, Time now);
    void ended(const AttemptEnded& event, Time now);
    void believe(const State& state, const TaskState& task, Watched& watched, bool learnFromIt);
    [[nodiscard]] Expectation progressOf(const State& state, const TaskState& task) const;
    [[nodiscard]] double workedBy(const State& state, const TaskState& task) const;
    [[nodiscard]] double standIn(const Task& task) const;

    bool learning_;
    absl::flat_hash_map<TaskId, Watched> watched_;
    absl::flat_hash_map<TeamId, absl::InlinedVector<TaskId, 4>> teams_; ///< Those sent at `teamsSent_`.
    Time teamsSent_;
    Durations durations_;
    double typical_ = 1; ///< A moving average of all run times.
};

} // namespace signalbox
