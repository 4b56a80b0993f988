#include "core/strategy/strategy.h"

namespace signalbox {

void Strategy::backUp(const State& state, const TaskState& task, Plan& plan) {
    // Tasks whose allocation the strategy keeps adjusting are left to it.
    const Function& function = state.functionOf(task.task);
    if (function.training || function.far || task.checkpointed || task.current()->allocation.team) {
        return;
    }
    if (std::optional<Allocation> allocation = place(state, state.room, task, {.awayFromOwnAttempts = true})) {
        plan.start(task.task.id, std::move(*allocation), {.rule = Rule::Backup});
        adopt(state, task, task.attempts.back());
    }
}

} // namespace signalbox
