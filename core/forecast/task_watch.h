#pragma once

#include "core/engine/scheduler.h"
#include "core/forecast/belief_world.h"
#include "core/forecast/calibration.h"
#include "core/predict/durations.h"

namespace signalbox {

/// Follows unfinished tasks through the event stream: how long each is believed to take, and how far it has come.
class TaskWatch {
public:
    /// Without learning, only declared and known durations are believed.
    explicit TaskWatch(bool learning) : learning_(learning) {}

    void observe(const State& state, const Event& event);

    /// A forecast that was worked out on another thread may come back after its task has ended.
    [[nodiscard]] bool isUnfinished(TaskId task) const { return watched_.contains(task); }

    /// Its time alone, given how long it has run; nothing if nothing is known of it.
    [[nodiscard]] std::optional<Quantiles> spread(const State& state, const TaskState& task) const;

    /// Predicts again the tasks of which more has been learned since. Returns how many.
    std::size_t reconsider(const State& state);

    /// For every unfinished task. One of which nothing is known gets a stand-in, so that the rest can be forecast.
    [[nodiscard]] Expectations expectations(const State& state) const;
    /// The same, as one of several draws that between them cover each task's distribution evenly.
    [[nodiscard]] Expectations sample(const State& state, std::uint32_t draw, std::uint32_t draws) const;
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
        std::uint32_t staleAt = 0; ///< In Durations::evidenceOn().
        std::uint32_t revisions = 0;

        [[nodiscard]] double workedBy(Time now) const {
            return worked + (attempt == 0 ? 0 : std::max(0.0, toSeconds(now - since)) / stretch);
        }
    };

    void arrived(const State& state, const TaskState& task);
    void started(const State& state, const AttemptStarted& event, Time now);
    void ended(const AttemptEnded& event, Time now);
    void believe(const State& state, const TaskState& task, Watched& watched, bool learnFromIt);
    /// If it takes the time at this quantile.
    [[nodiscard]] Expectation expect(const State& state, const TaskState& task, double level) const;
    [[nodiscard]] double standIn(const Task& task) const;

    bool learning_;
    absl::flat_hash_map<TaskId, Watched> watched_;
    absl::flat_hash_map<TeamId, absl::InlinedVector<TaskId, 4>> teams_; ///< Those sent at `teamsSent_`.
    Time teamsSent_;
    Durations durations_;
    double typical_ = 1; ///< A moving average of all run times.
};

} // namespace signalbox
