#include "core/formats/log_parts.h"

#include "core/formats/input_limits.h"
#include "core/formats/text/hostlist.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {
namespace {

template <typename Key>
Key carriedOver(Key key, const NameTable<Key>& from, NameTable<Key>& to) {
    return key ? to.intern(from[key]) : key;
}

/// Empty for a list that is damaged or cut short.
std::string spelledOut(std::string_view hostlist) {
    try {
        return fmt::format("{}", fmt::join(formats::expandHostlist(hostlist, limits::nodes), ","));
    } catch (const InputError&) {
        return {};
    }
}

} // namespace

KeptTasks tasksWhere(const Workload& tasks, const std::function<bool(TaskId)>& keep) {
    IdVector<TaskId, TaskId> newIds(tasks.size());
    std::size_t count = 0;
    for (const TaskId id : tasks.rows().ids()) {
        newIds[id] = keep(id) ? TaskId(count++) : TaskId();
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
    return {std::move(kept), std::move(newIds)};
}

Time recordedEnd(const Workload& log, TaskId id) {
    const TaskRow& row = log.rows()[id];
    if (row.truth.withdrawn) {
        return after(row.arrival, row.truth.duration);
    }
    return log.recordings.empty() || log.recordings[id].start == never ? row.arrival : log.recordings[id].finish;
}

void beginPeriod(Workload& log, Time from) {
    log.periodStart = from;
    for (Recording& recording : log.recordings) {
        if (recording.start < from && recording.host.contains('[')) {
            recording.host = spelledOut(recording.host);
        }
    }
}

} // namespace signalbox
