#include "core/strategy/auto/alike_tasks.h"

namespace signalbox {

AlikeTasks::LineKey AlikeTasks::keyOf(const TaskState& waiting) {
    const Task& task = waiting.task;
    // One that has been tried before has a line to itself, and so keeps the place that its arrival gives it.
    const std::array<std::int64_t, 10> traits{
        std::int64_t{task.function.index()} << 31U ^ task.user.index(),
        std::int64_t{task.partition.index()} << 31U ^ task.nodes,
        task.request.cpus.steps(),
        task.request.memory.steps(),
        task.request.gpus.steps(),
        task.request.bandwidth.steps(),
        task.timeLimit.count(),
        task.slo.count(),
        std::int64_t{std::bit_cast<std::int32_t>(task.inputSize)} ^
            (task.jobClass ? std::int64_t{task.jobClass.index() + 1} << 32U : 0),
        waiting.attemptsMade > 0 ? std::int64_t{task.id.index()} : -1,
    };
    const std::hash<std::string_view> hash;
    LineKey key = hash({reinterpret_cast<const char*>(traits.data()), sizeof traits});
    for (const FileRef& file : task.details().files) {
        key = key * 31 + hash(file.path);
    }
    return key;
}

TaskId AlikeTasks::join(const State& state, const TaskState& task) {
    for (byAdmission_.push(task.task.id); !state.tasks.findWaiting(byAdmission_[0]);) {
        byAdmission_.erase();
    }
    const auto longestWait = static_cast<float>(toSeconds(state.now - state.tasks[byAdmission_[0]].task.arrival));
    const LineKey key = keyOf(task);
    Line& line = lines_.try_emplace(key, Line{}).first->second;
    work_ += line.workOfEach;
    if (line.size++ == 0) {
        lineOfFirst_.emplace(task.task.id, key);
        line.longestWait = longestWait;
    } else {
        line.behind.push({task.task.id, longestWait});
    }
    return std::exchange(line.last, task.task.id);
}

TaskId AlikeTasks::leave(const State& state, const TaskState& task) {
    const auto first = lineOfFirst_.extract(task.task.id);
    const auto entry = lines_.find(first ? first.mapped() : keyOf(task));
    Line& line = entry->second;
    work_ -= line.workOfEach;
    if (--line.size == 0) {
        lines_.erase(entry);
        work_ = lines_.empty() ? 0 : work_;
        return {};
    }
    for (; first; line.behind.erase()) {
        const TaskState* next = state.tasks.findWaiting(line.behind[0].task);
        if (next != nullptr && next != &task && next->attemptsMade == 0) {
            line.longestWait = line.behind[0].longestWait;
            line.behind.erase();
            lineOfFirst_.emplace(next->task.id, entry->first);
            return next->task.id;
        }
    }
    return {};
}

void AlikeTasks::setWork(TaskId first, double work) {
    Line& line = lines_.at(lineOfFirst_.at(first));
    work_ -= static_cast<double>(line.workOfEach) * line.size;
    line.workOfEach = static_cast<float>(work);
    work_ += static_cast<double>(line.workOfEach) * line.size;
}

} // namespace signalbox
