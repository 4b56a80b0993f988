#pragma once

// Delta's formula: finish = now + cold start + max(queue, transfer) + run time.

#include "core/strategy/state.h"

namespace signalbox {

/// The predicted parts of a task's time on one endpoint.
struct FinishEstimate {
    EndpointId endpoint;
    Duration coldStart{}; ///< What is left of the launch, the imports not yet loaded, and latency.
    Duration queue{};
    Duration transfer{};
    std::optional<Duration> run;

    [[nodiscard]] Duration untilStart() const { return coldStart + std::max(queue, transfer); }
    [[nodiscard]] Duration total() const { return untilStart() + run.value_or(Duration{}); }
    [[nodiscard]] Candidate candidate() const;
};

/// For a task that would join the back of the endpoint's queue now.
FinishEstimate estimateFinish(const State& state, const Task& task, EndpointId endpoint);

/// How long until the endpoint has nodes, if it were asked now.
Duration launchLeft(const State& state, EndpointId endpoint);
/// See FinishEstimate::coldStart.
Duration coldStartLeft(const State& state, const Task& task, EndpointId endpoint);
/// How long until the task's inputs are all at the endpoint's site. Copies from different sites go side by side.
Duration transferLeft(const State& state, const Task& task, EndpointId endpoint);
/// The predicted run time; for a function not yet measured in that group, a stand-in that lets queues be compared.
Duration assumedRunTime(const State& state, const Task& task, EndpointId endpoint);

/// For an attempt that holds room: when it started, or is predicted to.
Time expectedStart(const State& state, const AttemptState& attempt);

/// True if the task would start on the endpoint at once.
bool isIdleFor(const State& state, const Task& task, EndpointId endpoint);

/// Rebuilt from the endpoint's pending work, with the latest predictions, if results have come since it was made.
const QueueProjection& queueProjectionOf(const State& state, EndpointId endpoint);

/// Rebuilds the projection now, and calls `visit` with the predicted start and finish of each attempt on the endpoint.
void projectEndpoint(const State& state, EndpointId endpoint,
                     const std::function<void(const TaskState&, Time start, Time finish)>& visit);

/// Keeps the few estimates that finish first, as the reason for a choice.
class Shortlist {
public:
    /// Ties go to the one offered first.
    void offer(const FinishEstimate& estimate);

    [[nodiscard]] bool empty() const { return best_.empty(); }
    [[nodiscard]] bool full() const { return best_.size() == Choice::mostCandidates; }
    [[nodiscard]] const FinishEstimate& best() const { return best_.front(); }
    /// With `winner` first, whether or not it finishes first.
    [[nodiscard]] Choice choice(Rule rule, const FinishEstimate& winner) const;

private:
    absl::InlinedVector<FinishEstimate, Choice::mostCandidates + 1> best_;
};

} // namespace signalbox
