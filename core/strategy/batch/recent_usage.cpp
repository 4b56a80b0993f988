#include "core/strategy/batch/recent_usage.h"

namespace signalbox {

SettingSpec RecentUsage::halfLifeSetting() {
    return captioned({"Half-life of usage"}, {"priority_decay_half_life", SettingKind::Time, "7d",
                                              "The time in which past usage counts for half; 0 never forgets."});
}

void RecentUsage::addUser(const Task& task) {
    used_.resize(std::max(used_.size(), slotOf(task) + 1));
    if (std::optional<double>& used = used_[slotOf(task)]; !used) {
        used = 0;
        ++users_;
    }
}

void RecentUsage::charge(const State& state, const TaskState& task, const AttemptState& attempt) {
    const std::size_t slot = slotOf(task.task);
    if (attempt.since <= state.now && slot < used_.size() && used_[slot]) {
        const double used = task.task.request.cpus.value() * toSeconds(state.now - std::max(attempt.since, updated_));
        *used_[slot] += used;
        total_ += used;
    }
}

void RecentUsage::update(const State& state) {
    const double kept = halfLife_ > Duration{} ? std::exp2(-toSeconds(state.now - updated_) / toSeconds(halfLife_)) : 1;
    total_ *= kept;
    for (std::optional<double>& used : used_) {
        if (used) {
            *used *= kept;
        }
    }
    for (const EndpointState& endpoint : state.endpoints) {
        for (const AttemptId id : endpoint.active) {
            charge(state, state.tasks[id.task], *state.tasks.find(id));
        }
    }
    updated_ = state.now;
}

} // namespace signalbox
