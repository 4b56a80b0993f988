// What the control socket says back.

#include "core/analysis/current_estimates.h"
#include "core/analysis/recorded_states.h"
#include "core/analysis/sentences.h"
#include "core/backends/byte_strings.h"
#include "core/live/control/control_protocol.h"
#include "core/live/control/json_values.h"
#include "core/live/results/task_facts.h"

namespace signalbox {
namespace {

QJsonArray warningList(const Snapshot& snapshot, const RunEnvironment& place, TaskId id) {
    QJsonArray list;
    std::ranges::transform(warningsAbout(snapshot, id), std::back_inserter(list), jsonText);
    // An empty stream has no file, so only the folder shows the loss.
    if (std::error_code unknown;
        snapshot[id].start != never && !std::filesystem::is_directory(place.outputFolder(), unknown)) {
        list.append(jsonText("Whatever the task printed is missing: " + place.outputFolder().string() +
                             " has been moved or deleted."));
    }
    return list;
}

QJsonObject liveTaskObject(const Snapshot& snapshot, const RunEnvironment& place, TaskId id) {
    const AttemptRecord* attempt = decidingAttempt(snapshot, id);
    QJsonObject object = taskObject(snapshot, id);
    object["python"] = taskKindOf(snapshot.inputs, id) != TaskKind::Command;
    object["warnings"] = warningList(snapshot, place, id);
    if (attempt != nullptr) {
        object["job_id"] = attempt->job ? jsonCount(attempt->job.index()) : QJsonValue();
        object["stdout_file"] = decodeBytes(place.outputFile({attempt->id}, Stream::Out).native());
        object["stderr_file"] = decodeBytes(place.outputFile({attempt->id}, Stream::Err).native());
    }
    return object;
}

/// A log's jobs are counted by how it says that they ended.
TaskCounts shownCounts(const Snapshot& snapshot) {
    TaskCounts counts = snapshot.totals.tasks;
    if (isRecorded(snapshot.inputs)) {
        const std::vector<EndingCount> endings = endingCounts(snapshot.totals);
        for (const auto& [count, phase] :
             {std::pair(&counts.completed, TaskPhase::Completed), std::pair(&counts.failed, TaskPhase::Failed),
              std::pair(&counts.cancelled, TaskPhase::Cancelled)}) {
            *count = 0;
            for (const EndingCount& ending : endings) {
                *count += ending.state.phase == phase ? ending.count : 0;
            }
        }
    }
    return counts;
}

QJsonObject endpointObject(const Snapshot& snapshot, EndpointId id) {
    const Catalog& catalog = snapshot.inputs.catalog();
    const EndpointRecord& endpoint = snapshot[id];
    QJsonArray blocked;
    for (const FunctionId function : endpoint.blocked) {
        blocked.append(jsonText(catalog[function].name));
    }
    return {{"name", jsonText(catalog[id].name)},
            {"health", jsonText(nameOf(endpoint.health))},
            {"service", jsonText(nameOf(endpoint.service))},
            {"running", jsonCount(endpoint.running)},
            {"queued", jsonCount(endpoint.queued)},
            {"blocked", blocked}};
}

QJsonObject pilotObject(const Snapshot& snapshot, const PilotRecord& pilot) {
    return {{"endpoint", jsonText(snapshot.inputs.catalog()[pilot.endpoint].name)},
            {"job_id", pilot.job ? jsonCount(pilot.job.index()) : QJsonValue()},
            {"state", jsonText(nameOf(pilot.phase))},
            {"end", pilot.phase == PilotPhase::Ended ? jsonText(nameOf(pilot.end)) : QJsonValue()},
            {"hosts", jsonText(pilot.hosts)},
            {"attempts", jsonCount(pilot.attempts)},
            {"asked_s", jsonTime(pilot.asked)},
            {"start_eta_s", jsonTime(pilot.phase == PilotPhase::Pending ? pilot.expectedStart : never)},
            {"start_s", jsonTime(pilot.started)},
            {"until_s", jsonTime(pilot.until)},
            {"finish_s", jsonTime(pilot.ended)},
            {"message", jsonText(pilot.message)}};
}

/// Those that have not ended, and the last few others.
QJsonArray pilotList(const Snapshot& snapshot) {
    constexpr std::size_t recent = 10;
    QJsonArray list;
    for (std::size_t index = 0; index < snapshot.pilots.size(); ++index) {
        if (snapshot.pilots[index].phase != PilotPhase::Ended || index + recent >= snapshot.pilots.size()) {
            list.append(pilotObject(snapshot, snapshot.pilots[index]));
        }
    }
    return list;
}

QJsonObject outcomeObject(const ExpectedOutcome& outcome) {
    QJsonArray unfinished;
    for (const SeriesPoint& point : outcome.unfinished.points()) {
        unfinished.append(QJsonArray{jsonTime(point.from), jsonTime(point.to), point.mean});
    }
    return {{"finish_s", jsonTime(outcome.finish)},
            {"tasks", jsonCount(outcome.tasks)},
            {"completed", jsonCount(outcome.completed)},
            {"deadline_misses", jsonCount(outcome.deadlineMisses)},
            {"mean_jct_s", outcome.meanJct ? *outcome.meanJct : QJsonValue()},
            {"unfinished", unfinished}};
}

ExpectedOutcome outcomeFromJson(const QJsonValue& object) {
    const auto count = [&](const char* key) { return static_cast<std::size_t>(object[key].toInteger()); };
    ExpectedOutcome outcome{.finish = timeFromJson(object["finish_s"]),
                            .tasks = count("tasks"),
                            .completed = count("completed"),
                            .deadlineMisses = count("deadline_misses")};
    if (object["mean_jct_s"].isDouble()) {
        outcome.meanJct = object["mean_jct_s"].toDouble();
    }
    for (const QJsonValue point : object["unfinished"].toArray()) {
        outcome.unfinished.addLevel(timeFromJson(point[0]), timeFromJson(point[1]), point[2].toDouble());
    }
    return outcome;
}

} // namespace

QJsonObject taskObject(const Snapshot& snapshot, TaskId id) {
    const TaskRecord& record = snapshot[id];
    const Catalog& catalog = snapshot.inputs.catalog();
    const Estimate start = record.phase == TaskPhase::Waiting ? currentStartEta(snapshot, record) : Estimate();
    return {{"id", jsonText(snapshot.inputs.taskName(id))},
            {"function", jsonText(catalog[snapshot.inputs.task(id).function].name)},
            {"python", false},
            {"state", jsonText(nameOf(shownState(snapshot.inputs, id, record).phase))},
            {"ended", record.ended()},
            {"reason", jsonText(record.ended() ? whyEnded(snapshot, id) : whyWaiting(snapshot, id).why)},
            {"endpoint", record.endpoint ? jsonText(catalog[record.endpoint].name) : QJsonValue()},
            {"job_id", QJsonValue()},
            {"attempts", jsonCount(record.attempts)},
            {"exit_code", record.exitCode ? *record.exitCode : QJsonValue()},
            {"start_s", jsonTime(record.start)},
            {"finish_s", jsonTime(record.finish)},
            {"eta_s", jsonTime(currentEta(snapshot, record).expected)},
            {"start_eta_s", jsonTime(start.expected)},
            {"start_eta_low_s", jsonTime(start.low)},
            {"start_eta_high_s", jsonTime(start.high)},
            {"warnings", QJsonArray()},
            {"stdout_file", QJsonValue()},
            {"stderr_file", QJsonValue()}};
}

QJsonObject runObject(const Snapshot& snapshot, RunState state, RunNumber run) {
    const TaskCounts counts = shownCounts(snapshot);
    const Estimate end = currentPredictedEnd(snapshot);
    return {{"schema", controlVersion},
            {"run", run},
            {"state", jsonText(nameOf(state))},
            {"open", false},
            {"strategy", jsonText(snapshot.strategy)},
            {"now_s", jsonTime(snapshot.now)},
            {"predicted_end_s", jsonTime(end.expected)},
            {"predicted_end_low_s", jsonTime(end.low)},
            {"predicted_end_high_s", jsonTime(end.high)},
            {"tasks", QJsonObject{{"total", jsonCount(counts.total)},
                                  {"waiting", jsonCount(counts.waiting)},
                                  {"running", jsonCount(counts.running)},
                                  {"completed", jsonCount(counts.completed)},
                                  {"failed", jsonCount(counts.failed)},
                                  {"rejected", jsonCount(counts.rejected)},
                                  {"cancelled", jsonCount(counts.cancelled)},
                                  {"lost", jsonCount(counts.lost)}}},
            {"endpoints",
             jsonArray(snapshot.endpoints.ids(), [&](EndpointId id) { return endpointObject(snapshot, id); })}};
}

QJsonObject statusObject(const Snapshot& snapshot, RunState state, const LiveRecord& record,
                         std::span<const TaskId> tasks) {
    QJsonObject object = runObject(snapshot, state, record.info.number);
    object["open"] = record.stayOpen;
    object["pilots"] = pilotList(snapshot);
    object["selected"] = jsonArray(tasks, [&](TaskId id) { return liveTaskObject(snapshot, record.place(), id); });
    return object;
}

QJsonObject whatIfObject(const WhatIfAnswer& answer) {
    return {{"at_s", jsonTime(answer.at)},
            {"current", outcomeObject(answer.current)},
            {"changed", outcomeObject(answer.changed)}};
}

WhatIfAnswer whatIfFrom(const QJsonObject& object) {
    return {timeFromJson(object["at_s"]), outcomeFromJson(object["current"]), outcomeFromJson(object["changed"])};
}

} // namespace signalbox
