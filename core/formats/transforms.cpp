#include "core/formats/transforms.h"

#include "core/formats/input_limits.h"
#include "core/formats/log_parts.h"
#include "core/formats/native/fields.h"
#include "core/formats/native/task_cells.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

#include <functional>
#include <utility>

namespace signalbox {
namespace {

/// Makes the jobs from before a period ordinary ones, which need no recording.
void dissolvePeriod(Workload& log) {
    const Time start = *std::exchange(log.periodStart, std::nullopt);
    for (const TaskId id : log.recordings.ids()) {
        if (TaskRow& row = log.row(id); row.arrival < start) {
            if (row.truth.withdrawn || log.recordings[id].start < start) {
                row.truth.duration = std::max(recordedEnd(log, id) - start, Duration{});
            }
            row.arrival = start;
        }
    }
}

std::shared_ptr<Workload> tasksInWindow(const Workload& tasks, const std::function<bool(TaskId)>& keep) {
    std::shared_ptr<Workload> kept = tasksWhere(tasks, keep).tasks;
    if (kept->size() == 0) {
        throw InputError("no task arrives in the time window",
                         fmt::format("Choose one within the {} after the {}.",
                                     formatDuration(std::max(arrivalSpan(tasks).max - windowOrigin(tasks), Duration{})),
                                     tasks.periodStart ? "start of the period" : "first arrival"));
    }
    return kept;
}

} // namespace

std::ranges::minmax_result<Time> arrivalSpan(const Workload& tasks) {
    return tasks.size() == 0 ? std::ranges::minmax_result<Time>()
                             : std::ranges::minmax(tasks.rows() | std::views::transform(&TaskRow::arrival));
}

std::shared_ptr<const Workload> scaleLoad(const Workload& tasks, double factor) {
    const Time first = windowOrigin(tasks);
    const Time last = arrivalSpan(tasks).max;
    if (!(factor > 0) || !std::isfinite(factor) || toSeconds(last - first) / factor > limits::seconds) {
        throw InputError(fmt::format("the load cannot be scaled by {}", factor),
                         "Give a factor such as 1.5 for half as much again, or 0.5 for half.");
    }
    const auto scaled = std::make_shared<Workload>(tasks);
    if (factor != 1) {
        if (scaled->periodStart) {
            dissolvePeriod(*scaled);
        }
        scaled->recordings.clear();
        for (const TaskId id : tasks.rows().ids()) {
            Time& arrival = scaled->row(id).arrival;
            arrival = first + fromSeconds(toSeconds(arrival - first) / factor);
        }
    }
    return scaled;
}

std::shared_ptr<const Workload> editTask(const Scenario& scenario, TaskId task, TaskField field,
                                         std::string_view text) {
    const Workload& tasks = *scenario.workload;
    namespace codecs = formats::codecs;
    formats::Node cell = formats::Node::scalar(std::string(text));
    cell.key = infoOf(field).name;
    const auto valueOr = [&]<typename Value>(const formats::Codec<Value>& codec, Value blank) {
        return text.empty() ? blank : codec.read(cell);
    };
    const auto edited = std::make_shared<Workload>(tasks);
    if (edited->periodStart) {
        dissolvePeriod(*edited);
    }
    edited->recordings.clear();
    TaskRow& row = edited->row(task);
    const bool isDeclared = std::ranges::any_of(scenario.functions, [&](const FunctionEntry& entry) {
        return entry.declared.name == tasks.functions[row.function];
    });
    switch (field) {
    case TaskField::Function:
        if (text.empty()) {
            throw InputError("a task needs a function", "Give any name; it need not be defined.");
        }
        row.function = edited->functions.intern(text);
        break;
    case TaskField::Arrival:
        row.arrival = Time(valueOr(codecs::time, Duration{}));
        break;
    case TaskField::Duration:
        row.truth.duration = valueOr(codecs::time, forever);
        break;
    case TaskField::Cpus:
        row.cpus = valueOr(codecs::cpus, Cpus(TaskRow::unset));
        break;
    case TaskField::Memory:
        row.memory = valueOr(codecs::memory, Bytes(TaskRow::unset));
        break;
    case TaskField::Gpus:
        row.gpus = valueOr(codecs::gpus, Gpus(TaskRow::unset));
        break;
    case TaskField::TimeLimit:
        row.timeLimit = valueOr(codecs::limit, Duration(TaskRow::unset));
        row.truth.recorded = false; // Or it would complete whatever its limit.
        break;
    case TaskField::Command:
        // A function that was named after the command's program follows it.
        if (row.command && !text.empty() && tasks.functions[row.function] == formats::programOf(row.command->text) &&
            !isDeclared) {
            row.function = edited->functions.intern(formats::programOf(text));
        }
        row.command =
            makeCommand(std::string(text), row.command && row.command->plain, row.command && row.command->literal);
        break;
    default:
        throw InputError(fmt::format("a task's {} cannot be edited", infoOf(field).name), "Change it in the trace.");
    }
    return edited;
}

Time windowOrigin(const Workload& tasks) {
    return tasks.periodStart ? *tasks.periodStart : arrivalSpan(tasks).min;
}

std::shared_ptr<const Workload> cutWindow(const Workload& tasks, Duration from, Duration to) {
    const Time origin = windowOrigin(tasks);
    const Time begin = after(origin, from);
    const Time end = after(origin, to);
    if (tasks.periodStart) {
        return cutPeriod(tasks, begin, end);
    }
    return tasksInWindow(
        tasks, [&](TaskId id) { return tasks.rows()[id].arrival >= begin && tasks.rows()[id].arrival < end; });
}

std::shared_ptr<Workload> cutPeriod(const Workload& log, Time from, Time to) {
    std::shared_ptr<Workload> kept = tasksInWindow(log, [&](TaskId id) {
        const Time arrival = log.rows()[id].arrival;
        return from < to && arrival < to && (arrival >= from || recordedEnd(log, id) > from);
    });
    beginPeriod(*kept, std::max(from, log.periodStart.value_or(Time())));
    return kept;
}

} // namespace signalbox
