#pragma once

// What a live run has been told of a real batch system's queue. A simulation has none of it.

#include "core/strategy/state.h"

namespace signalbox {

/// All that decides what a task's job asks of a batch system.
struct JobShape {
    explicit JobShape(const Task& task)
        : function(task.function), partition(task.partition), jobClass(task.jobClass), nodes(task.nodes),
          request(task.request), timeLimit(task.timeLimit) {}

    FunctionId function;
    PartitionId partition;
    JobClassId jobClass;
    std::uint32_t nodes;
    Resources request;
    Duration timeLimit;

    bool operator==(const JobShape&) const = default;
};

/// A forecast of one batch endpoint's queue, which has other people's jobs in it. Times are on the run's clock.
class BatchForecast {
public:
    static constexpr std::size_t mostShapes = 64;

    explicit BatchForecast(Time at) : at_(at) {}

    /// For a job like the task's, if it were submitted as the forecast was made. Shapes past the most are ignored.
    void setWait(const Task& task, Duration wait);
    /// For a job that is pending.
    void setWait(AttemptId attempt, Duration wait) { starts_[attempt] = after(at_, wait); }

    [[nodiscard]] Time at() const { return at_; }
    [[nodiscard]] std::optional<Duration> waitOf(const Task& task) const;
    /// `never` if it has no forecast.
    [[nodiscard]] Time startOf(AttemptId attempt) const;

private:
    Time at_;
    std::vector<std::pair<JobShape, Duration>> waits_;
    absl::flat_hash_map<AttemptId, Time> starts_;
};

/// Null if the endpoint has none.
const BatchForecast* batchForecastOf(const State& state, EndpointId endpoint);

/// From sending the task to a warm endpoint at `sent` until it starts. It is the endpoint's learned latency, unless a
/// forecast of its queue says otherwise.
Duration latencyFor(const State& state, const Task& task, EndpointId endpoint, Time sent);

/// When a pending job is forecast to start: by the forecast of its queue, else by the batch system. `never` if neither
/// gives a time that is still to come.
Time forecastStartOf(const State& state, const AttemptState& pending);

} // namespace signalbox
