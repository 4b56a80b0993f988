#include "core/store/watch_update.h"

#include <absl/hash/hash.h>

namespace signalbox {
namespace {

/// Of all that decides the job's row in the table of tasks.
std::size_t taskRowDigest(const Snapshot& snapshot, TaskId id) {
    const Workload& jobs = *snapshot.inputs.scenario().workload;
    const TaskRow& row = jobs.rows()[id];
    const TaskRecord& record = snapshot[id];
    const auto ticks = [](Time time) { return time.time_since_epoch().count(); };
    const std::string_view endpoint = record.endpoint ? snapshot.inputs.catalog()[record.endpoint].name.c_str() : "";
    return absl::HashOf(jobs.givenName(id), jobs.functions[row.function], row.cpus.steps(), row.memory.steps(),
                        row.gpus.steps(), ticks(row.arrival), jobs.recordings[id].state, record.phase, endpoint,
                        ticks(record.start), ticks(record.finish), ticks(record.eta.expected), record.exitCode);
}

} // namespace

WatchUpdate WatchChanges::next(const WatchLog& log, SnapshotPtr snapshot, std::string_view model) {
    WatchUpdate update{.snapshot = std::move(snapshot), .parts = encoder_.changedParts(log)};
    update.partCount = encoder_.partCount();
    const std::vector<std::size_t> before = std::exchange(rowDigests_, {});
    for (const TaskId id : log.scenario.workload->rows().ids()) {
        rowDigests_.push_back(taskRowDigest(*update.snapshot, id));
        if (id.index() >= before.size() || before[id.index()] != rowDigests_.back()) {
            update.tasks.push_back({id, (*update.snapshot)[id]});
        }
    }
    if (const std::size_t digest = absl::HashOf(model); std::exchange(modelDigest_, digest) != digest) {
        update.model = encodeWatchModel(model);
    }
    return update;
}

} // namespace signalbox
