#include "core/formats/transforms.h"

#include "core/formats/input_limits.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

template <typename Key>
Key carriedOver(Key key, const NameTable<Key>& from, NameTable<Key>& to) {
    return key ? to.intern(from[key]) : key;
}

} // namespace

std::ranges::minmax_result<Time> arrivalSpan(const Workload& tasks) {
    return tasks.size() == 0 ? std::ranges::minmax_result<Time>()
                             : std::ranges::minmax(tasks.rows() | std::views::transform(&TaskRow::arrival));
}

std::shared_ptr<const Workload> scaleLoad(const Workload& tasks, double factor) {
    const auto [first, last] = arrivalSpan(tasks);
    if (!(factor > 0) || !std::isfinite(factor) || toSeconds(last - first) / factor > limits::seconds) {
        throw InputError(fmt::format("the load cannot be scaled by {}", factor),
                         "Give a factor such as 1.5 for half as much again, or 0.5 for half.");
    }
    const auto scaled = std::make_shared<Workload>(tasks);
    if (factor != 1) {
        scaled->recordings.clear();
        for (const TaskId id : tasks.rows().ids()) {
            Time& arrival = scaled->row(id).arrival;
            arrival = first + fromSeconds(toSeconds(arrival - first) / factor);
        }
    }
    return scaled;
}

std::shared_ptr<const Workload> cutWindow(const Workload& tasks, Duration from, Duration to) {
    const auto [first, last] = arrivalSpan(tasks);
    IdVector<TaskId, TaskId> newIds(tasks.size());
    std::size_t count = 0;
    for (const TaskId id : tasks.rows().ids()) {
        const Duration offset = tasks.rows()[id].arrival - first;
        newIds[id] = offset >= from && offset < to ? TaskId(count++) : TaskId();
    }
    if (count == 0) {
        throw InputError(
            "no task arrives in the time window",
            fmt::format("Choose one within the {} after the first arrival.", formatDuration(last - first)));
    }
    const auto kept = std::make_shared<Workload>();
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

} // namespace signalbox
