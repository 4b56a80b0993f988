#include "core/analysis/sentences.h"

#include "core/analysis/phrases.h"
#include "core/analysis/queue_sentences.h"
#include "core/analysis/recorded_states.h"
#include "core/model/quantities.h"
#include "core/model/vocabulary.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

std::string formatPredicted(Candidate::Seconds seconds) {
    return formatDuration(fromSeconds(seconds.count()));
}

/// What is free over all the endpoints that the task may use.
Resources freeFor(const Snapshot& snapshot, const Task& task) {
    Resources free;
    for (const EndpointId id : snapshot.endpoints.ids()) {
        const EndpointInfo& endpoint = snapshot.inputs.catalog()[id];
        const EndpointRecord& state = snapshot[id];
        if (endpoint.inPartition(task.partition) && state.present && state.health != Health::Dead &&
            state.service == Service::Open) {
            free += endpoint.perNode * endpoint.nodes - state.held;
        }
    }
    return free;
}

std::string shortfall(const Snapshot& snapshot, const Task& task, Resource resource) {
    const Resources free = freeFor(snapshot, task);
    const std::string need = phrase::amount(task.request, resource);
    if (free[resource] >= task.request[resource]) {
        return fmt::format("It needs {}, and no node or partition has room for all that it asks.", need);
    }
    return free[resource] <= 0 ? fmt::format("It needs {}, and nothing is free.", need)
                               : fmt::format("It needs {}, with only {} free.", need, phrase::amount(free, resource));
}

std::string whyUnusable(const EndpointRecord& state) {
    if (!state.present) {
        return "It has not joined the run yet.";
    }
    if (state.service == Service::Removed) {
        return "It was removed from the run.";
    }
    if (state.health == Health::Dead) {
        return "Its heartbeats stopped, so it gets no work until it answers again.";
    }
    if (state.service == Service::Draining) {
        return "It is drained, so it gets no new work.";
    }
    if (state.service == Service::Quarantined) {
        return "It is quarantined: it kept failing tasks that succeeded elsewhere.";
    }
    if (state.warmth == Warmth::Warming) {
        return "It is starting up.";
    }
    return state.queued > 0 ? "The tasks queued there are waiting for their files or their turn." : "";
}

} // namespace

std::string formatClock(Time time) {
    if (time >= never) {
        return "never";
    }
    const auto total = std::chrono::duration_cast<std::chrono::seconds>(time.time_since_epoch()).count();
    const auto seconds = std::abs(total);
    return fmt::format("{}{}{:02}:{:02}:{:02}", total < 0 ? "-" : "",
                       seconds >= 86400 ? fmt::format("{}d ", seconds / 86400) : "", seconds / 3600 % 24,
                       seconds / 60 % 60, seconds % 60);
}

std::string dateOrClock(const RunSummary& run, Time time) {
    return run.calendar && time < never ? run.calendar->text(time) : formatClock(time);
}

std::string formatResources(const Resources& resources) {
    std::string text = phrase::amount(resources, Resource::Cpu);
    if (resources.memory > Bytes() && !resources.memory.isUnlimited()) {
        text += ", " + formatBytes(resources.memory);
    }
    if (resources.gpus > Gpus()) {
        text += ", " + phrase::amount(resources, Resource::Gpu);
    }
    return text;
}

std::string formatMetric(Metric metric, std::optional<double> value) {
    if (!value) {
        return "-";
    }
    switch (specOf(metric).unit) {
    case MetricSpec::Unit::Seconds:
        return (*value < 0 ? "-" : "") + formatDuration(fromSeconds(std::abs(*value)));
    case MetricSpec::Unit::Share:
        return fmt::format("{:.1f}%", *value * 100);
    default:
        return fmt::format("{:.{}f}", *value, *value == std::floor(*value) ? 0 : 2);
    }
}

std::string whyHere(const Snapshot& snapshot, AttemptIndex index) {
    const AttemptRecord& attempt = snapshot[index];
    if (attempt.rule == Rule::Recorded) {
        return "The log says when it started, but not why.";
    }
    const Choice choice = snapshot.choiceOf(attempt);
    std::string text = fmt::format("It went to {} because {}.", phrase::endpoint(snapshot.inputs, attempt.endpoint),
                                   phrase::rule(snapshot.inputs, choice));
    const std::span<const Candidate> ranked = choice.candidates();
    if (!ranked.empty() && ranked[0].run.count() >= 0) {
        text += fmt::format(" It was expected to take {} there", formatPredicted(ranked[0].total()));
        if (ranked.size() > 1 && ranked[1].run.count() >= 0) {
            text += fmt::format(", against {} on {}", formatPredicted(ranked[1].total()),
                                phrase::endpoint(snapshot.inputs, ranked[1].endpoint));
        }
        text += '.';
    }
    return text;
}

WaitExplanation whyWaiting(const Snapshot& snapshot, TaskId id) {
    const TaskRecord& task = snapshot[id];
    if (task.phase != TaskPhase::Waiting) {
        return {};
    }
    if (snapshot.cluster) {
        return whyQueued(snapshot, id);
    }
    if (isRecorded(snapshot.inputs)) {
        return {.why = "The log does not say why it waited."};
    }
    WaitReason reason = task.waiting;
    if (!task.hasWaitReason) {
        const bool bound = snapshot.depth == Depth::Full && task.lastAttempt && !snapshot[task.lastAttempt].exit;
        reason = {.cause = bound ? WaitCause::EndpointQueue : WaitCause::Behind, .endpoint = task.endpoint};
    }
    // The forecast is the one expected start that is shown anywhere. A strategy's own time stands in for it.
    const bool aboutItself = reason.cause != WaitCause::Reservation && reason.cause != WaitCause::Files;
    if (const Time start = task.latestStartEta.expected; aboutItself && start >= snapshot.now && start != never) {
        reason.until = start;
    } else if (reason.until < snapshot.now) {
        reason.until = never;
    }
    WaitExplanation explanation = phrase::wait(snapshot.inputs, id, reason, dateOrClock(snapshot, reason.until));
    if (reason.cause == WaitCause::Resources) {
        explanation.why = shortfall(snapshot, snapshot.inputs.task(id), reason.resource);
    } else if (reason.cause == WaitCause::BatchQueue && snapshot.depth == Depth::Full) {
        const AttemptRecord& attempt = snapshot[task.lastAttempt];
        explanation.why = phrase::pending(attempt.job, snapshot.messageOf(attempt));
    }
    return explanation;
}

std::string whyEnded(const RunInputs& inputs, TaskId id, const TaskRecord& record) {
    if (const Recording* recording = inputs.recording(id); recording != nullptr && isRecorded(inputs)) {
        return record.ended() ? phrase::recordedEnd(*recording) : "";
    }
    if (!record.ended() || record.phase == TaskPhase::Completed) {
        return {};
    }
    const Task task = inputs.task(id);
    const EndReason& reason = record.endReason;
    switch (reason.cause) {
    case EndCause::AttemptFailed:
        return fmt::format("Its last attempt {}.", phrase::exit(record.lastFailure, record.exitCode));
    case EndCause::TooLarge:
        return fmt::format("It needs {}{}, more than any partition that it may use can give.",
                           phrase::amount(task.request, reason.resource),
                           task.nodes > 0 ? fmt::format(" on {} node{}", task.nodes, task.nodes == 1 ? "" : "s") : "");
    case EndCause::NoSuchPartition:
        return fmt::format("No endpoint is in its partition, '{}'.",
                           task.partition ? inputs.catalog().partitions()[task.partition] : "");
    case EndCause::FilesUnreachable:
        return "No endpoint that fits it can receive its files.";
    case EndCause::DependencyFailed:
        return fmt::format("It comes after {}, which did not complete.", phrase::task(inputs, reason.other));
    case EndCause::Operator:
        return "The operator cancelled it.";
    case EndCause::RunStopped:
        return "The run was stopped.";
    case EndCause::NoEndpoint:
        return "No endpoint that could run it was left.";
    case EndCause::FateUnknown:
        return "Its outcome is unknown, and it is not safe to run twice.";
    case EndCause::Withdrawn:
        return "In the log it never started, so it is cancelled when it left the queue there, or as soon as it starts.";
    case EndCause::Preempted:
        return fmt::format("It was preempted by {}.", phrase::task(inputs, reason.other));
    case EndCause::NoFeatures:
        return fmt::format("No node that it may use has the features '{}'.",
                           inputs.catalog()[task.jobClass].constraint);
    case EndCause::OverLimit:
        return "It alone is more than a limit of its QOS or account allows.";
    case EndCause::NodesClosed:
        return "Nodes that it needs are down or reserved, with no end.";
    case EndCause::Halted:
        return "Too many others had failed before it could start.";
    case EndCause::OutlastsPilots:
        return "It needs longer than a pilot lasts. Give the pilots a longer time limit.";
    case EndCause::Evicted:
        return task.onceOnly ? "Its pilot ended while it ran, and it is marked as not repeatable."
                             : "Several pilots ended while it ran, so it may be the cause.";
    case EndCause::None:
        break;
    }
    return "No reason was recorded.";
}

std::string whyEnded(const Snapshot& snapshot, TaskId task) {
    std::string text = whyEnded(snapshot.inputs, task, snapshot[task]);
    if (snapshot.depth == Depth::Full && snapshot[task].endReason.cause == EndCause::AttemptFailed &&
        snapshot[task].lastAttempt) {
        if (const std::string_view message = snapshot.messageOf(snapshot[snapshot[task].lastAttempt]);
            !message.empty()) {
            text += fmt::format(" {}", message);
        }
    }
    return text;
}

std::vector<std::string> warningsAbout(const Snapshot& snapshot, TaskId task) {
    const TaskRecord& record = snapshot[task];
    const auto entries = std::views::iota(std::size_t{0}, snapshot.log.size());
    const auto timeOf = [&](std::size_t entry) { return snapshot.log[entry].event.at; };
    std::vector<std::string> warnings;
    for (auto entry = std::ranges::lower_bound(entries, record.sent, {}, timeOf);
         entry != entries.end() && timeOf(*entry) <= record.finish; ++entry) {
        const Note* note = std::get_if<Note>(&snapshot.log[*entry].event.what);
        if (note != nullptr && note->task == task && note->level == LogLevel::Warning) {
            warnings.push_back(note->text);
        }
    }
    return warnings;
}

std::string whyIdle(const Snapshot& snapshot, EndpointId id) {
    const EndpointRecord& state = snapshot[id];
    if (state.running > 0 || state.held != Resources{}) {
        return {};
    }
    if (isRecorded(snapshot.inputs)) {
        return "The log has no job there at this time, and does not say why.";
    }
    if (std::string reason = whyUnusable(state); !reason.empty()) {
        return reason;
    }
    const TaskCounts& counts = snapshot.totals.tasks;
    const Noun& noun = vocabularyOf(snapshot.inputs.scenario()).task;
    if (counts.waiting == 0) {
        return counts.ended() == counts.total ? fmt::format("Every {} has ended.", noun.one)
                                              : fmt::format("No {} is waiting.", noun.one);
    }
    const EndpointInfo& endpoint = snapshot.inputs.catalog()[id];
    bool blocked = false;
    for (std::size_t index = 0; index < snapshot.tasks.size(); ++index) {
        if (snapshot.tasks[index].phase != TaskPhase::Waiting) {
            continue;
        }
        const Task task = snapshot.inputs.task(TaskId(index));
        if (endpoint.inPartition(task.partition) && (endpoint.perNode * endpoint.nodes).covers(task.request)) {
            if (std::ranges::find(state.blocked, task.function) == state.blocked.end()) {
                return fmt::format("{} {} would fit there, but is held. {}", noun.title,
                                   snapshot.inputs.taskName(task.id), whyWaiting(snapshot, task.id).why);
            }
            blocked = true;
        }
    }
    if (snapshot.tasks.empty()) {
        return "The strategy has sent it none of the waiting tasks.";
    }
    return blocked ? "It is blocked for the functions of the waiting tasks that would fit."
                   : fmt::format("No waiting {} fits it, or is allowed in its partitions.", noun.one);
}

} // namespace signalbox
