#pragma once

#include "core/strategy/state.h"

namespace signalbox {

/// Keeps waiting tasks that cannot be told apart in lines, in order of admission. Only the first of each line need be
/// predicted, ranked or tried for room.
class AlikeTasks {
public:
    /// Returns the task ahead of it in its line, or none if it is the first.
    TaskId join(const State& state, const TaskState& task);
    /// Returns the task that is first in its place, if it was the first and there is one.
    TaskId leave(const State& state, const TaskState& task);
    [[nodiscard]] bool isFirst(TaskId task) const { return lineOfFirst_.contains(task); }

    /// How long the oldest waiting task had waited when this first task joined.
    [[nodiscard]] double longestWaitBefore(TaskId first) const { return lines_.at(lineOfFirst_.at(first)).longestWait; }

    /// Sets the work that each task of this first task's line stands for.
    void setWork(TaskId first, double work);
    /// Over all waiting tasks.
    [[nodiscard]] double work() const { return work_; }

private:
    using LineKey = std::size_t;
    struct Member {
        TaskId task;
        float longestWait = 0; ///< Seconds.
    };
    struct Line {
        Fifo<Member> behind;   ///< May list tasks that have left.
        float longestWait = 0; ///< Of the first.
        TaskId last;
        float workOfEach = 0;
        std::uint32_t size = 0;
    };

    static LineKey keyOf(const TaskState& task);

    absl::flat_hash_map<LineKey, Line> lines_;
    absl::flat_hash_map<TaskId, LineKey> lineOfFirst_;
    Fifo<TaskId> byAdmission_; ///< May list tasks that have left.
    double work_ = 0;
};

} // namespace signalbox
