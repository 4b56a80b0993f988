#include "core/strategy/finish_estimate.h"

#include "core/strategy/batch_forecast.h"
#include "core/strategy/placement.h"

namespace signalbox {
namespace {

Duration importsLeft(const State& state, const Task& task, EndpointId endpoint) {
    const std::vector<std::string>& loaded = state.endpoints[endpoint].loaded;
    Duration total{};
    for (const std::string& package : state.functionOf(task).imports) {
        if (std::ranges::find(loaded, package) == loaded.end()) {
            total += state.models->importTime(package, state.groupOf(endpoint));
        }
    }
    return total;
}

/// For a task that first spends `queued` in the endpoint's own queue, while a batch system's queue moves on.
Duration coldStartAfter(const State& state, const Task& task, EndpointId endpoint, Duration queued) {
    const Duration launch = launchLeft(state, endpoint);
    return launch + latencyFor(state, task, endpoint, after(after(state.now, launch), queued)) +
           importsLeft(state, task, endpoint);
}

/// True if the task would be done before the files of the task at the head of the queue arrive.
bool fitsBeforeFiles(const State& state, const Task& task, const FinishEstimate& estimate) {
    const EndpointState& endpoint = state.endpoints[estimate.endpoint];
    const AttemptState* head = endpoint.queued > 0 ? state.tasks.find(endpoint.queue[0]) : nullptr;
    return head != nullptr && head->transfers > 0 && estimate.run && state.now + estimate.total() <= head->filesDue &&
           state.room.free(estimate.endpoint).covers(task.request);
}

template <typename Visit>
void rebuildProjection(const State& state, EndpointId id, const Visit& visit) {
    const EndpointState& endpoint = state.endpoints[id];
    const EndpointInfo& info = (*state.catalog)[id];
    const Duration latency = state.models->latency(id);
    const Time ready = after(state.now, launchLeft(state, id));
    state.visits += 2 * (endpoint.active.size() + endpoint.queue.size());
    endpoint.projection.reset(ready, info.perNode * info.nodes);
    for (const AttemptId attemptId : endpoint.active) {
        const TaskState& task = state.tasks[attemptId.task];
        const Time start = expectedStart(state, *task.attempt(attemptId.number));
        const Time finish = std::max(state.now, after(start, assumedRunTime(state, task.task, id)));
        endpoint.projection.hold(task.task.request, finish);
        visit(task, start, finish);
    }
    for (const AttemptId attemptId : endpoint.queue) {
        const AttemptState* attempt = state.tasks.find(attemptId);
        if (attempt != nullptr && attempt->phase == AttemptPhase::Queued) {
            const TaskState& task = state.tasks[attemptId.task];
            const Duration run = assumedRunTime(state, task.task, id);
            const Time start =
                endpoint.projection.enqueue(task.task.request, attempt->filesDue, latency + run) + latency;
            visit(task, start, after(start, run));
        }
    }
    endpoint.projectionValid = true;
    endpoint.changesSinceProjection = 0;
}

} // namespace

Candidate FinishEstimate::candidate() const {
    return {endpoint, coldStart, queue, transfer, run ? Candidate::Seconds(*run) : Candidate::Seconds(-1)};
}

Duration launchLeft(const State& state, EndpointId endpoint) {
    const EndpointState& current = state.endpoints[endpoint];
    if (current.warmth == Warmth::Warm) {
        return {};
    }
    const Duration launch = state.models->launchTime(endpoint);
    // A launch that is overdue by some time is expected to need that long again, so a stuck one stops attracting work.
    return current.warmth == Warmth::Cold ? launch : std::chrono::abs(current.warmingSince + launch - state.now);
}

Duration coldStartLeft(const State& state, const Task& task, EndpointId endpoint) {
    return coldStartAfter(state, task, endpoint, {});
}

Duration transferLeft(const State& state, const Task& task, EndpointId endpoint) {
    if (task.details().files.empty()) {
        return {};
    }
    state.visits += 8 * task.details().files.size();
    const SiteId site = (*state.catalog)[endpoint].siteId;
    const Replicas::Missing missing = state.replicas->missing(*state.catalog, task, site, state.syncLevel);
    Duration longest = std::max(missing.underWayDue, state.now) - state.now;
    for (const auto& [source, files] : missing.toCopy) {
        longest = std::max(longest, state.models->transferTime(source, site, totalSize(files)));
    }
    return longest;
}

Duration assumedRunTime(const State& state, const Task& task, EndpointId endpoint) {
    if (const std::optional<Duration> measured = state.models->runTime(task, state.groupOf(endpoint))) {
        return std::min(*measured, task.timeLimit);
    }
    return task.timeLimit == forever ? Duration(std::chrono::seconds(1)) : task.timeLimit;
}

Time expectedStart(const State& state, const AttemptState& attempt) {
    if (attempt.phase == AttemptPhase::Running) {
        return attempt.since;
    }
    const Time ready = std::max(after(state.now, launchLeft(state, attempt.endpoint)), attempt.filesDue);
    if (!state.isBatch(attempt.endpoint)) {
        return ready + state.models->latency(attempt.endpoint);
    }
    const Time usual = ready + latencyFor(state, state.tasks[attempt.id.task].task, attempt.endpoint, ready);
    if (attempt.phase != AttemptPhase::Sent) {
        return usual;
    }
    if (const Time forecast = forecastStartOf(state, attempt); forecast != never) {
        return forecast;
    }
    // A job that has been pending for longer than usual is expected to wait as long again.
    return std::max(usual, after(state.now, state.now - attempt.since));
}

bool isIdleFor(const State& state, const Task& task, EndpointId endpoint) {
    return state.endpoints[endpoint].queued == 0 && state.room.free(endpoint).covers(task.request) &&
           ((*state.catalog)[endpoint].nodes == 1 || placeOn(state, state.room, task, endpoint));
}

const QueueProjection& queueProjectionOf(const State& state, EndpointId endpoint) {
    if (!state.endpoints[endpoint].projectionValid) {
        rebuildProjection(state, endpoint, [](const TaskState&, Time, Time) {});
    }
    return state.endpoints[endpoint].projection;
}

void projectEndpoint(const State& state, EndpointId endpoint,
                     const std::function<void(const TaskState&, Time, Time)>& visit) {
    // Asking must not change the projection that decisions are made from.
    const EndpointState& current = state.endpoints[endpoint];
    auto kept = std::tuple(current.projection, current.projectionValid, current.changesSinceProjection);
    rebuildProjection(state, endpoint, visit);
    std::tie(current.projection, current.projectionValid, current.changesSinceProjection) = std::move(kept);
}

FinishEstimate estimateFinish(const State& state, const Task& task, EndpointId endpoint) {
    state.visits += 2;
    FinishEstimate estimate{
        .endpoint = endpoint,
        .coldStart = coldStartLeft(state, task, endpoint),
        .transfer = transferLeft(state, task, endpoint),
        .run = state.models->runTime(task, state.groupOf(endpoint)),
    };
    if (!isIdleFor(state, task, endpoint) && !fitsBeforeFiles(state, task, estimate)) {
        const Time start = queueProjectionOf(state, endpoint).startOf(task.request);
        estimate.queue = std::max(start - state.now - launchLeft(state, endpoint), Duration{});
        if (state.isBatch(endpoint)) {
            estimate.coldStart = coldStartAfter(state, task, endpoint, estimate.queue);
        }
    }
    return estimate;
}

void Shortlist::offer(const FinishEstimate& estimate) {
    const Duration total = estimate.total();
    if (full() && total >= best_.back().total()) {
        return;
    }
    best_.push_back(estimate);
    for (std::size_t i = best_.size() - 1; i > 0 && total < best_[i - 1].total(); --i) {
        std::swap(best_[i], best_[i - 1]);
    }
    if (best_.size() > Choice::mostCandidates) {
        best_.pop_back();
    }
}

Choice Shortlist::choice(Rule rule, const FinishEstimate& winner) const {
    Choice result{.rule = rule, .count = 1, .ranked = {winner.candidate()}};
    for (const FinishEstimate& other : best_) {
        if (other.endpoint != winner.endpoint && result.count < Choice::mostCandidates) {
            result.ranked[result.count++] = other.candidate();
        }
    }
    return result;
}

} // namespace signalbox
