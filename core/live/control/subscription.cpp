#include "core/live/control/subscription.h"

#include "core/analysis/sentences.h"
#include "core/backends/byte_strings.h"
#include "core/backends/calls/call_result.h"
#include "core/backends/json_text.h"
#include "core/live/control/json_values.h"
#include "core/live/results/task_facts.h"

#include <QJsonObject>

namespace signalbox {
namespace {

void appendLine(std::string& lines, const QJsonObject& object) {
    lines.append(textOf(object)) += '\n';
}

QJsonObject callResultObject(const CallResult& result) {
    return {{"raised", result.raised},
            {"text", jsonText(result.text)},
            {"type", jsonText(result.type)},
            {"traceback", jsonText(result.traceback)},
            {"pickle_bytes", jsonCount(result.pickle.size())}};
}

} // namespace

Subscription::Subscription(const Analysis& analysis, std::function<SnapshotPtr()> frame, RunEnvironment place,
                           bool withResults)
    : analysis_(analysis), frame_(std::move(frame)), place_(std::move(place)), withResults_(withResults),
      oldCount_(analysis.inputs().taskCount()) {}

void Subscription::observe(std::span<const Event> events) {
    for (const Event& event : events) {
        TaskId task;
        if (const auto* ended = std::get_if<TaskEnded>(&event.what)) {
            task = ended->task;
        } else if (const auto* started = std::get_if<AttemptStarted>(&event.what);
                   started != nullptr && !analysis_.hasEnded(started->attempt.task)) {
            task = started->attempt.task;
        }
        const bool stillToCome = task && task.index() >= nextOld_ && task.index() < oldCount_;
        if (task && !stillToCome && inChanged_.insert(task).second) {
            changed_.push_back(task);
        }
    }
}

TaskId Subscription::takeNext() {
    if (nextOld_ < oldCount_) {
        return TaskId(nextOld_++);
    }
    if (changed_.empty()) {
        return {};
    }
    const TaskId task = changed_.front();
    changed_.pop_front();
    inChanged_.erase(task);
    return task;
}

std::string Subscription::nextLines() {
    constexpr std::size_t enoughBytes = std::size_t{64} << 10U;
    std::string lines;
    SnapshotPtr frame;
    while (const TaskId task = lines.size() < enoughBytes ? takeNext() : TaskId()) {
        if (analysis_.hasEnded(task)) {
            appendEnd(task, frame, lines);
        } else if (analysis_.task(task).start != never) {
            appendLine(lines, {{"event", "started"}, {"id", jsonText(analysis_.inputs().taskName(task))}});
        }
    }
    if (lines.empty() && ending_) {
        appendLine(lines, {{"event", "over"}, {"state", jsonText(nameOf(*std::exchange(ending_, std::nullopt)))}});
    }
    return lines;
}

void Subscription::appendEnd(TaskId id, SnapshotPtr& frame, std::string& lines) const {
    const RunInputs& inputs = analysis_.inputs();
    const TaskRecord record = analysis_.task(id);
    QJsonObject object{{"event", "ended"},
                       {"id", jsonText(inputs.taskName(id))},
                       {"state", jsonText(nameOf(record.phase))},
                       {"reason", ""},
                       {"endpoint", record.endpoint ? jsonText(inputs.catalog()[record.endpoint].name) : QJsonValue()},
                       {"exit_code", record.exitCode ? *record.exitCode : QJsonValue()},
                       {"stdout_file", QJsonValue()},
                       {"stderr_file", QJsonValue()}};
    AttemptId attempt{id, record.attempts};
    // Most tasks complete at the first attempt, and their record says all.
    if (record.phase != TaskPhase::Completed || record.attempts > 1) {
        frame = frame ? frame : frame_();
        object["reason"] = jsonText(whyEnded(*frame, id));
        if (const AttemptRecord* deciding = decidingAttempt(*frame, id)) {
            attempt = deciding->id;
        }
    }
    std::optional<CallResult> result;
    if (record.attempts > 0) {
        object["stdout_file"] = decodeBytes(place_.outputFile({attempt}, Stream::Out).native());
        object["stderr_file"] = decodeBytes(place_.outputFile({attempt}, Stream::Err).native());
        if (withResults_ && taskKindOf(inputs, id) == TaskKind::Pickled) {
            result = readCallResult(place_, attempt, ResultPart::TextAndPickle);
        }
    }
    if (result) {
        object["result"] = callResultObject(*result);
    }
    appendLine(lines, object);
    if (result) {
        lines += result->pickle; // As it is: JSON would take several copies of a large value.
    }
}

} // namespace signalbox
