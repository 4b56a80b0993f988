#include "core/strategy/delta/binding.h"

namespace signalbox {

void BindingStrategy::admit(const State& /*state*/, const TaskState& task) {
    admitted_.push_back(task.task.id);
}

bool BindingStrategy::eligible(const State& state, const TaskState& task, EndpointId endpoint) {
    return state.accepts(endpoint, task.task) && fitsEndpoint(state, task, endpoint) &&
           (task.phase != SchedulingPhase::Placed ||
            std::ranges::count(task.attempts, endpoint, &AttemptState::endpoint) == 0);
}

bool BindingStrategy::offer(const State& state, TaskId id, Plan& plan) {
    const TaskState* task = state.tasks.findWaiting(id);
    const BindResult result = task == nullptr ? BindResult::Bound : bind(state, *task, plan);
    if (result == BindResult::NoEndpoint) {
        spanning_.push(id);
    }
    return result != BindResult::Hold;
}

void BindingStrategy::plan(const State& state, Plan& plan) {
    for (auto line = held_.begin(); line != held_.end();) {
        Fifo<TaskId>& tasks = line->second;
        while (!tasks.empty() && offer(state, tasks[0], plan)) {
            tasks.erase();
        }
        line = tasks.empty() ? held_.erase(line) : std::next(line);
    }
    for (const TaskId id : admitted_) {
        const TaskState* task = state.tasks.findWaiting(id);
        if (task != nullptr && (held_.contains(task->task.function) || !offer(state, id, plan))) {
            held_[task->task.function].push(id);
            plan.wait(id, {.cause = WaitCause::Exploring});
        }
    }
    admitted_.clear();
    startSpanning(state, plan);
}

void BindingStrategy::startSpanning(const State& state, Plan& plan) {
    for (; !spanning_.empty(); spanning_.erase()) {
        if (const TaskState* task = state.tasks.findWaiting(spanning_[0])) {
            std::optional<Allocation> allocation = place(state, state.room, *task);
            if (!allocation) {
                plan.wait(spanning_[0], {.cause = WaitCause::Resources,
                                         .resource = scarcest(task->task.request, state.room.freeInAll())});
                return;
            }
            plan.start(spanning_[0], std::move(*allocation), {.rule = Rule::FirstThatFits});
            adopt(state, *task, task->attempts.back());
        }
    }
}

void BindingStrategy::backUp(const State& state, const TaskState& task, Plan& plan) {
    bind(state, task, plan);
}

} // namespace signalbox
