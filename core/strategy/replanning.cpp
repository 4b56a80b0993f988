#include "core/strategy/replanning.h"

namespace signalbox {

bool movable(const State& state, const TaskState& task) {
    if (task.phase != SchedulingPhase::Placed) {
        return task.phase == SchedulingPhase::Waiting;
    }
    const AttemptState* attempt = task.current();
    return attempt != nullptr && !attempt->id.isProbe() &&
           std::ranges::all_of(attempt->allocation.shares, [&](const Share& share) {
               return state.accepts(state.catalog->endpointOf(share.node), task.task);
           });
}

Capacity roomWithout(const State& state, std::span<const TaskState* const> tasks) {
    Capacity room = state.room;
    for (const TaskState* task : tasks) {
        // The older of two copies keeps its room: the job may stay as it is.
        if (task->phase == SchedulingPhase::Placed) {
            room.refund(task->current()->allocation);
        }
    }
    return room;
}

} // namespace signalbox
