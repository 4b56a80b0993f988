#pragma once

#include "core/model/settings.h"
#include "core/strategy/state.h"

namespace signalbox {

/// The CPU seconds that each user has had, with older ones counting for less. Tasks without a user count as one user's.
class RecentUsage {
public:
    static SettingSpec halfLifeSetting();

    explicit RecentUsage(const Settings& settings) : halfLife_(halfLifeSetting().time(settings)) {}

    /// Usage is counted only for users that have been added.
    void addUser(const Task& task);
    /// Counts the attempt's time since the last update. For one that has ended.
    void charge(const State& state, const TaskState& task, const AttemptState& attempt);
    /// Ages what has been counted, and counts the running attempts up to now.
    void update(const State& state);

    /// Of the task's user, who must have been added.
    [[nodiscard]] double of(const Task& task) const { return *used_[slotOf(task)]; }
    [[nodiscard]] double total() const { return total_; }
    [[nodiscard]] int users() const { return users_; }
    [[nodiscard]] Time updated() const { return updated_; }

private:
    static std::size_t slotOf(const Task& task) { return task.user ? task.user.index() + 1 : 0; }

    Duration halfLife_;
    std::vector<std::optional<double>> used_;
    double total_ = 0;
    int users_ = 0;
    Time updated_;
};

} // namespace signalbox
