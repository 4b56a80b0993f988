// What a watch answers to `status` and `freshness`.

#include "core/analysis/sentences.h"
#include "core/backends/json_text.h"
#include "core/live/control/control_protocol.h"
#include "core/live/control/json_values.h"
#include "core/live/watch/watch_protocol.h"

#include <fmt/format.h>

#include <map>

namespace signalbox {
namespace {

/// Of a requeued job, the latest life. The number of an array or a heterogeneous job stands for all its parts.
std::vector<TaskId> jobsNamed(const Workload& jobs, const std::string& name) {
    std::map<std::string_view, TaskId> latest;
    for (const TaskId id : jobs.rows().ids()) {
        const std::string_view own = jobs.givenName(id);
        if (own.starts_with(name) && (own == name || own[name.size()] == '_' || own[name.size()] == '+')) {
            // Accounting may report an earlier life late, so their order in the log does not decide.
            const auto recency = [&](TaskId life) {
                return std::pair(jobs.recordings[life].finish, jobs.rows()[life].arrival);
            };
            TaskId& found = latest.try_emplace(own, id).first->second;
            found = recency(id) >= recency(found) ? id : found;
        }
    }
    if (latest.empty()) {
        throw InputError(fmt::format("the watch has no job '{}'", name),
                         "Give Slurm's job id. A new job shows after the next poll, and an old one may be forgotten.");
    }
    std::vector<TaskId> ids;
    std::ranges::copy(latest | std::views::values, std::back_inserter(ids));
    std::ranges::sort(ids);
    return ids;
}

std::vector<TaskId> ownUnfinishedJobs(const Snapshot& snapshot) {
    const Workload& jobs = *snapshot.inputs.scenario().workload;
    const UserId user = jobs.users.find(snapshot.cluster->user);
    std::vector<TaskId> ids;
    std::ranges::copy_if(jobs.rows().ids(), std::back_inserter(ids),
                         [&](TaskId id) { return user && jobs.rows()[id].user == user && !snapshot[id].ended(); });
    return ids;
}

QJsonObject watchedJobObject(const Snapshot& snapshot, TaskId id) {
    const Workload& jobs = *snapshot.inputs.scenario().workload;
    const TaskRow& row = jobs.rows()[id];
    const QueueEntry* entry = snapshot.cluster->entryOf(id);
    const Estimate finish = snapshot[id].ended() ? Estimate() : snapshot[id].latestEta;
    QJsonObject object = taskObject(snapshot, id);
    bool isNumber = false;
    const qint64 number = object["id"].toString().toLongLong(&isNumber);
    object["job_id"] = isNumber ? number : QJsonValue();
    object["user"] = row.user ? jsonText(jobs.users[row.user]) : QJsonValue();
    object["partition"] = row.partition ? jsonText(jobs.partitions[row.partition]) : QJsonValue();
    object["recorded_state"] = jsonText(nameOf(jobs.recordings[id].state));
    object["eta_s"] = jsonTime(finish.expected);
    object["eta_low_s"] = jsonTime(finish.low);
    object["eta_high_s"] = jsonTime(finish.high);
    object["remedy"] = jsonText(whyWaiting(snapshot, id).unblock);
    object["slurm_reason"] = entry != nullptr ? jsonText(entry->reason) : QJsonValue();
    object["slurm_start_eta_s"] = jsonTime(entry != nullptr ? entry->batchEstimate : never);
    return object;
}

} // namespace

QJsonObject watchStatusObject(const WatchHandle& watch, std::span<const std::string> jobs) {
    const SnapshotPtr snapshot = watch.snapshot();
    const RunStatus status = watch.status();
    const Workload& log = *snapshot->inputs.scenario().workload;
    std::vector<TaskId> selected;
    for (const std::string& name : jobs) {
        std::ranges::copy(jobsNamed(log, name), std::back_inserter(selected));
    }
    const auto describeJob = [&](TaskId id) { return watchedJobObject(*snapshot, id); };
    QJsonObject object = runObject(*snapshot, status.state, status.info.number);
    object["selected"] = jsonArray(selected, describeJob);
    if (jobs.empty()) {
        object["mine"] = jsonArray(ownUnfinishedJobs(*snapshot), describeJob);
    }
    object["cluster"] = clusterObject(*snapshot->cluster);
    object["origin_s"] = jsonDuration(log.origin ? log.origin->since1970 : forever);
    const QJsonObject freshness = freshnessObject(watch.freshness(), status);
    for (const QString& key : freshness.keys()) {
        object[key] = freshness[key];
    }
    return object;
}

QJsonObject clusterObject(const ClusterStatus& cluster) {
    const auto gapObject = [](const WatchGap& gap) {
        return QJsonObject{{"from_s", jsonTime(gap.from)}, {"to_s", jsonTime(gap.to)}};
    };
    return {{"name", jsonText(cluster.name)},
            {"login", jsonText(cluster.login)},
            {"user", jsonText(cluster.user)},
            {"simulated", cluster.simulated},
            {"blind_spots", jsonArray(cluster.blindSpots, jsonText)},
            {"gaps", jsonArray(cluster.gaps, gapObject)}};
}

QJsonObject freshnessObject(const Freshness& freshness, const RunStatus& status) {
    return {{"stale", freshness.stale},
            {"age_s", jsonDuration(freshness.age.value_or(forever))},
            {"every_s", jsonDuration(freshness.every)},
            {"problem", jsonText(freshness.problem)},
            {"session_problem", jsonText(status.problem)}};
}

Freshness freshnessFrom(const QJsonObject& object) {
    const Duration age = durationFromJson(object["age_s"]);
    return {.age = age == forever ? std::nullopt : std::optional(age),
            .stale = object["stale"].toBool(),
            .problem = object["problem"].toString().toStdString(),
            .every = durationFromJson(object["every_s"])};
}

} // namespace signalbox
