#include "core/strategy/leases.h"

#include "core/strategy/placement.h"
#include "core/strategy/startup.h"

namespace signalbox {
namespace {

Duration timeToCheckpoint(const Lease& lease) {
    return std::min<Duration>(std::chrono::minutes(1), (lease.until - lease.from) / 10);
}

/// From being sent until it ends; nothing if that is not known.
std::optional<Duration> timeNeeded(const State& state, const Task& task, EndpointId endpoint) {
    // Running a task again costs far more than waiting for the next pilot.
    constexpr double confidence = 0.995;
    constexpr double margin = 1.25;
    if (const auto evicted = state.evictions.find(task.id);
        evicted != state.evictions.end() && evicted->second.outlasted) {
        return forever;
    }
    Duration run = task.timeLimit;
    if (const TaskState* known = state.tasks.find(task.id); known != nullptr && known->known != forever) {
        run = std::min(run, fromSeconds(margin * toSeconds(known->known)));
    } else if (const auto predicted = state.models->predictRunTime(task, state.groupOf(endpoint), state.now)) {
        run = std::min(run, fromSeconds(margin * predicted->quantile(confidence)));
    }
    return run == forever ? std::nullopt : std::optional(run + state.models->latency(endpoint));
}

} // namespace

bool canCheckpoint(const State& state, const Task& task) {
    const Function& function = state.functionOf(task);
    return function.training || stagesOf(task, function) != nullptr;
}

Time checkpointTime(const Lease& lease) {
    return lease.until == never ? never : lease.until - timeToCheckpoint(lease);
}

bool leaseLasts(const State& state, const Capacity& capacity, NodeId node, const Task& task) {
    const Lease lease = capacity.lease(node);
    if (lease.until == never || lease.until <= state.now) {
        return lease.until == never;
    }
    const Duration life = lease.until - lease.from;
    const Duration leftInNew = life - life / 10;
    const Duration needed = canCheckpoint(state, task) && !state.evictions.contains(task.id)
                                ? 2 * timeToCheckpoint(lease) + startupTime(state, task, true)
                                : timeNeeded(state, task, state.catalog->endpointOf(node)).value_or(life / 2);
    const Duration least = canCheckpoint(state, task) ? 2 * timeToCheckpoint(lease) : Duration{};
    return lease.until - state.now >= std::clamp(needed, least, leftInNew);
}

EndpointId awaitedPilots(const State& state, const TaskState& task) {
    EndpointId awaited;
    for (const EndpointId id : state.endpoints.ids()) {
        if (!state.accepts(id, task.task) || !fitsEndpoint(state, task, id)) {
            continue;
        }
        const EndpointInfo& endpoint = (*state.catalog)[id];
        const auto lasts = [&](BerthId berth) {
            return leaseLasts(state, state.room, endpoint.nodesOf(berth).front(), task.task);
        };
        if (!endpoint.access.pilot || std::ranges::any_of(state.endpoints[id].berths.ids(), lasts)) {
            return {};
        }
        awaited = awaited ? awaited : id;
    }
    return awaited;
}

} // namespace signalbox
