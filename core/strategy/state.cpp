#include "core/strategy/state.h"

namespace signalbox {

void State::reserve(AttemptState& attempt, Allocation allocation) {
    EndpointState& endpoint = endpoints[attempt.endpoint];
    attempt.allocation = std::move(allocation);
    attempt.phase = AttemptPhase::Reserved;
    attempt.activeIndex = static_cast<std::uint32_t>(endpoint.active.size());
    endpoint.active.push_back(attempt.id);
    room.charge(attempt.allocation);
}

void State::release(AttemptState& attempt) {
    EndpointState& endpoint = endpoints[attempt.endpoint];
    if (attempt.phase == AttemptPhase::Queued) {
        --endpoint.queued;
    } else if (attempt.holdsRoom()) {
        room.refund(attempt.allocation);
        if (const AttemptId last = endpoint.active.back(); last != attempt.id) {
            endpoint.active[attempt.activeIndex] = last;
            tasks[last.task].attempt(last.number)->activeIndex = attempt.activeIndex;
        }
        endpoint.active.pop_back();
    }
    attempt.phase = AttemptPhase::Stopping;

    // Rebuilding a projection takes time in proportion to the endpoint's backlog, so a long one is rebuilt less often.
    constexpr std::size_t backlogPerChange = 16;
    if (++endpoint.changesSinceProjection * backlogPerChange > endpoint.queued + endpoint.active.size()) {
        endpoint.projectionValid = false;
    }
}

} // namespace signalbox
