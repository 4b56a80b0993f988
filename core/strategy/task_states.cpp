#include "core/strategy/task_states.h"

namespace signalbox {

const AttemptState* TaskState::current() const {
    const auto newest = std::find_if(attempts.rbegin(), attempts.rend(), [](const AttemptState& candidate) {
        return candidate.phase != AttemptPhase::Stopping;
    });
    return newest == attempts.rend() ? nullptr : &*newest;
}

Duration TaskState::attained(Time now) const {
    const AttemptState* running = current();
    return served + (running != nullptr && running->phase == AttemptPhase::Running ? now - running->since : Duration{});
}

TaskStates::TaskStates(const TaskStates& other) {
    slots_.reserve(other.size());
    slotOf_.reserve(other.size());
    other.forEach([&](const TaskState& state) {
        slotOf_.emplace(state.task.id, slots_.size());
        slots_.push_back(state);
    });
}

TaskState& TaskStates::add(Task task) {
    constexpr std::size_t worthCompacting = 1024;
    if (vacant_.size() > worthCompacting && vacant_.size() > 4 * size()) {
        *this = TaskStates(*this);
    }
    const TaskId id = task.id;
    auto slot = static_cast<std::uint32_t>(slots_.size());
    if (vacant_.empty()) {
        slots_.push_back({.task = std::move(task)});
    } else {
        slot = vacant_.back();
        vacant_.pop_back();
        // The slot's list of attempts keeps its storage.
        slots_[slot].attempts.clear();
        slots_[slot] = {.task = std::move(task), .attempts = std::move(slots_[slot].attempts)};
    }
    slotOf_.emplace(id, slot);
    lastId_ = id;
    last_ = &slots_[slot];
    return slots_[slot];
}

void TaskStates::remove(TaskId id) {
    const auto found = slotOf_.find(id);
    Task& task = slots_[found->second].task;
    task.id = {};
    task.detail.reset();
    task.command.reset();
    vacant_.push_back(found->second);
    slotOf_.erase(found);
    lastId_ = id;
    last_ = nullptr;
}

const TaskState* TaskStates::lookUp(TaskId id) const {
    const auto found = slotOf_.find(id);
    lastId_ = id;
    last_ = found == slotOf_.end() ? nullptr : &slots_[found->second];
    return last_;
}

std::vector<TaskId> TaskStates::ids() const {
    std::vector<std::pair<Time, TaskId>> order;
    order.reserve(size());
    forEach([&](const TaskState& state) { order.emplace_back(state.task.arrival, state.task.id); });
    std::ranges::sort(order);
    const auto sorted = std::views::values(order);
    return {sorted.begin(), sorted.end()};
}

} // namespace signalbox
