#include "core/strategy/batch/held_tasks.h"

namespace signalbox {

std::span<const NodeRoom> HeldTasks::withClosedNodes(const State& state, const Task& task,
                                                     std::span<const NodeRoom> caps) {
    if (closures_.empty()) {
        return caps;
    }
    // Less than nothing, so that a task which asks for nothing is kept away too.
    const auto shut = [](NodeId node) { return NodeRoom{node, {.cpus = Cpus(-1)}}; };
    const std::vector<NodeId> closed = closures_.closedTo(state, task, task.timeLimit);
    caps_.clear();
    // Of two caps on one node the first counts, and a merge takes from its first range first.
    std::ranges::merge(closed | std::views::transform(shut), caps, std::back_inserter(caps_), {}, &NodeRoom::node,
                       &NodeRoom::node);
    return caps_;
}

bool HeldTasks::holdIfBarred(const State& state, const TaskState& task, RankedQueue::Key key, Plan& plan) {
    const LimitCounterId counter = limits_.exceeded(limits_.countersOf(state, task.task), task.task);
    if (!counter &&
        (closures_.empty() || place(state, *state.vacant, task, {.caps = withClosedNodes(state, task.task)}))) {
        return false;
    }
    hold(task.task.id, key, counter, plan);
    return true;
}

bool HeldTasks::holdIfBarred(const State& state, const TaskState& task, RankedQueue::Key key,
                             const Allocation& allocation, Plan& plan) {
    const LimitCounterId counter = limits_.exceeded(limits_.countersOf(state, task.task), task.task, &allocation);
    if (counter) {
        hold(task.task.id, key, counter, plan);
        lines_[counter].stuckAt = limits_.refunds(counter);
    }
    return static_cast<bool>(counter);
}

void HeldTasks::hold(TaskId task, RankedQueue::Key key, LimitCounterId counter, Plan& plan) {
    lines_[counter].tasks.emplace(key, task);
    places_.try_emplace(task, counter, key);
    plan.wait(task, {.cause = counter ? limits_.causeOf(counter) : WaitCause::NodesClosed});
}

bool HeldTasks::forget(TaskId task) {
    const auto place = places_.extract(task);
    if (place) {
        Line& line = lines_[place.mapped().first];
        line.tasks.erase(place.mapped().second);
        line.stuckAt.reset();
    }
    return static_cast<bool>(place);
}

std::vector<TaskId> HeldTasks::release(const State& state) {
    // Trying a whole line each time that one of its jobs ends would cost the square of its length.
    constexpr std::ptrdiff_t mostTried = 64;
    const bool closuresChanged = closures_.advance(state);
    std::vector<TaskId> released;
    absl::erase_if(lines_, [](const auto& entry) { return entry.second.tasks.empty(); });
    for (auto& [counter, line] : lines_) {
        ++state.visits;
        if (!counter) {
            std::ranges::copy(std::views::values(line.tasks) |
                                  std::views::take(closuresChanged ? line.tasks.size() : 0),
                              std::back_inserter(released));
        } else if (line.stuckAt != limits_.refunds(counter)) {
            const std::size_t before = released.size();
            for (const TaskId id : std::views::values(line.tasks) | std::views::take(mostTried)) {
                if (!limits_.exceeded({counter}, state.tasks[id].task)) {
                    released.push_back(id);
                }
            }
            line.stuckAt = released.size() == before ? std::optional(limits_.refunds(counter)) : std::nullopt;
        }
    }
    std::ranges::for_each(released, [this](TaskId id) { forget(id); });
    return released;
}

} // namespace signalbox
