#include "core/formats/transforms.h"

#include "core/formats/input_limits.h"
#include "core/formats/text/hostlist.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <utility>

namespace signalbox {
namespace {

template <typename Key>
Key carriedOver(Key key, const NameTable<Key>& from, NameTable<Key>& to) {
    return key ? to.intern(from[key]) : key;
}

/// When it left the cluster; its arrival if the log does not say.
Time recordedEnd(const Workload& log, TaskId id) {
    const TaskRow& row = log.rows()[id];
    if (row.truth.withdrawn) {
        return after(row.arrival, row.truth.duration);
    }
    return log.recordings.empty() || log.recordings[id].start == never ? row.arrival : log.recordings[id].finish;
}

/// Empty for a list that is damaged or cut short.
std::string spelledOut(std::string_view hostlist) {
    try {
        return fmt::format("{}", fmt::join(formats::expandHostlist(hostlist, limits::nodes), ","));
    } catch (const InputError&) {
        return {};
    }
}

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

std::shared_ptr<Workload> tasksWhere(const Workload& tasks, const std::function<bool(TaskId)>& keep) {
    IdVector<TaskId, TaskId> newIds(tasks.size());
    std::size_t count = 0;
    for (const TaskId id : tasks.rows().ids()) {
        newIds[id] = keep(id) ? TaskId(count++) : TaskId();
    }
    if (count == 0) {
        throw InputError("no task arrives in the time window",
                         fmt::format("Choose one within the {} after the {}.",
                                     formatDuration(std::max(arrivalSpan(tasks).max - windowOrigin(tasks), Duration{})),
                                     tasks.periodStart ? "start of the period" : "first arrival"));
    }
    auto kept = std::make_shared<Workload>();
    kept->reserve(count);
    kept->recoded = tasks.recoded;
    kept->origin = tasks.origin;
    kept->periodStart = tasks.periodStart;
    for (const TaskId id : tasks.rows().ids()) {
        if (!newIds[id]) {
            continue;
        }
        TaskRow row = tasks.rows()[id];
        row.function = carriedOver(row.function, tasks.functions, kept->functions);
        row.user = carriedOver(row.user, tasks.users, kept->users);
        row.partition = carriedOver(row.partition, tasks.partitions, kept->partitions);
        if (!row.details().after.empty()) {
            TaskDetail detail = *row.detail;
            std::ranges::transform(detail.after, detail.after.begin(), [&](TaskId other) { return newIds[other]; });
            std::erase(detail.after, TaskId());
            row.detail = std::make_shared<TaskDetail>(std::move(detail));
        }
        kept->add(std::move(row), newIds[id] == id ? std::string(tasks.givenName(id)) : tasks.name(id));
        if (!tasks.recordings.empty()) {
            kept->recordings.push_back(tasks.recordings[id]);
        }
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
    return tasksWhere(tasks,
                      [&](TaskId id) { return tasks.rows()[id].arrival >= begin && tasks.rows()[id].arrival < end; });
}

std::shared_ptr<Workload> cutPeriod(const Workload& log, Time from, Time to) {
    std::shared_ptr<Workload> kept = tasksWhere(log, [&](TaskId id) {
        const Time arrival = log.rows()[id].arrival;
        return from < to && arrival < to && (arrival >= from || recordedEnd(log, id) > from);
    });
    kept->periodStart = std::max(from, log.periodStart.value_or(Time()));
    for (Recording& recording : kept->recordings) {
        if (recording.start < *kept->periodStart && recording.host.contains('[')) {
            recording.host = spelledOut(recording.host);
        }
    }
    return kept;
}

} // namespace signalbox
