// What the control socket says back.

#include "core/analysis/current_estimates.h"
#include "core/analysis/sentences.h"
#include "core/backends/byte_strings.h"
#include "core/live/control/control_protocol.h"

#include <QJsonArray>

namespace signalbox {
namespace {

QString jsonText(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

QJsonValue jsonTime(Time time) {
    return time == never ? QJsonValue() : toSeconds(time);
}

Time timeFromJson(const QJsonValue& value) {
    return value.isDouble() ? timeAt(value.toDouble()) : never;
}

QJsonValue jsonCount(std::size_t count) {
    return static_cast<qint64>(count);
}

/// The task's successful attempt, else its latest.
const AttemptRecord* decidingAttempt(const Snapshot& snapshot, TaskId id) {
    const AttemptRecord* found = nullptr;
    for (const AttemptIndex index : snapshot.attemptsOf(id)) {
        found = found != nullptr && found->exit == Exit::Succeeded ? found : &snapshot[index];
    }
    return found;
}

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

QJsonObject taskObject(const Snapshot& snapshot, const RunEnvironment& place, TaskId id) {
    const TaskRecord& record = snapshot[id];
    const Task task = snapshot.inputs.task(id);
    const Catalog& catalog = snapshot.inputs.catalog();
    const Function& function = catalog[task.function];
    const AttemptRecord* attempt = decidingAttempt(snapshot, id);
    const auto file = [&](Stream stream) {
        return attempt != nullptr ? decodeBytes(place.outputFile({attempt->id}, stream).native()) : QJsonValue();
    };
    return {{"id", jsonText(snapshot.inputs.taskName(id))},
            {"function", jsonText(function.name)},
            {"python", commandOf(task, function).empty()},
            {"state", jsonText(nameOf(record.phase))},
            {"ended", record.ended()},
            {"reason", jsonText(record.ended() ? whyEnded(snapshot, id) : whyWaiting(snapshot, id).why)},
            {"endpoint", record.endpoint ? jsonText(catalog[record.endpoint].name) : QJsonValue()},
            {"job_id", attempt != nullptr && attempt->job ? jsonCount(attempt->job.index()) : QJsonValue()},
            {"attempts", jsonCount(record.attempts)},
            {"exit_code", record.exitCode ? *record.exitCode : QJsonValue()},
            {"start_s", jsonTime(record.start)},
            {"finish_s", jsonTime(record.finish)},
            {"eta_s", jsonTime(currentEta(snapshot, record).expected)},
            {"warnings", warningList(snapshot, place, id)},
            {"stdout_file", file(Stream::Out)},
            {"stderr_file", file(Stream::Err)}};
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

QJsonObject statusObject(const Snapshot& snapshot, RunState state, const LiveRecord& record,
                         std::span<const TaskId> tasks) {
    const TaskCounts& counts = snapshot.totals.tasks;
    QJsonArray endpoints;
    for (const EndpointId id : snapshot.endpoints.ids()) {
        endpoints.append(endpointObject(snapshot, id));
    }
    QJsonArray selected;
    for (const TaskId id : tasks) {
        selected.append(taskObject(snapshot, record.place(), id));
    }
    return {{"schema", controlVersion},
            {"run", record.info.number},
            {"state", jsonText(nameOf(state))},
            {"open", record.stayOpen},
            {"strategy", jsonText(snapshot.strategy)},
            {"now_s", jsonTime(snapshot.now)},
            {"predicted_end_s", jsonTime(currentPredictedEnd(snapshot).expected)},
            {"tasks", QJsonObject{{"total", jsonCount(counts.total)},
                                  {"waiting", jsonCount(counts.waiting)},
                                  {"running", jsonCount(counts.running)},
                                  {"completed", jsonCount(counts.completed)},
                                  {"failed", jsonCount(counts.failed)},
                                  {"rejected", jsonCount(counts.rejected)},
                                  {"cancelled", jsonCount(counts.cancelled)},
                                  {"lost", jsonCount(counts.lost)}}},
            {"endpoints", endpoints},
            {"selected", selected}};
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
