#include "core/analysis/log_entry.h"
#include "core/analysis/phrases.h"
#include "core/analysis/recorded_states.h"
#include "core/model/overloaded.h"
#include "core/model/quantities.h"
#include "core/model/vocabulary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {
namespace {

class LogLineWriter {
public:
    explicit LogLineWriter(const RunInputs& inputs) : inputs_(inputs) {}

    std::string operator()(const TaskArrived& event) const { return subject(event.task) + " arrived."; }

    std::string operator()(const TaskWaiting& event) const {
        return fmt::format("{} waits. {}", subject(event.task), phrase::wait(inputs_, event.task, event.reason).why);
    }

    std::string operator()(const TaskPredicted& event) const {
        const bool startOnly = event.finish.expected == never && event.start.expected != never;
        return fmt::format("{} is expected to {} at {} ({}).", subject(event.task), startOnly ? "start" : "finish",
                           formatClock((startOnly ? event.start : event.finish).expected), nameOf(event.source));
    }

    std::string operator()(const TaskEnded& event) const {
        if (const Recording* recording = inputs_.recording(event.task); recording != nullptr && isRecorded(inputs_)) {
            return fmt::format("{} {}.", subject(event.task), predicateOf(endingOf(*recording), 1));
        }
        if (event.outcome == Outcome::Completed || event.reason.cause == EndCause::AttemptFailed) {
            return fmt::format("{} {}.", subject(event.task), nameOf(event.outcome));
        }
        return fmt::format("{} {}{}. {}", subject(event.task), event.outcome == Outcome::Failed ? "" : "was ",
                           nameOf(event.outcome),
                           whyEnded(inputs_, event.task, {.phase = TaskPhase::Failed, .endReason = event.reason}));
    }

    std::string operator()(const AttemptBound& event) const {
        if (event.choice.rule == Rule::Recorded) {
            return fmt::format("{} left the queue.", subject(event.attempt.task));
        }
        return fmt::format(
            "{}{} went to {} because {}.", subject(event.attempt),
            event.kind == AttemptKind::First || event.attempt.isProbe() ? "" : fmt::format(" ({})", nameOf(event.kind)),
            phrase::endpoint(inputs_, event.endpoint), phrase::rule(inputs_, event.choice));
    }

    std::string operator()(const AttemptStaged& event) const { return subject(event.attempt) + " has its files."; }

    std::string operator()(const AttemptSent& event) const {
        return fmt::format("{} was sent, with {}.", subject(event.attempt), formatResources(event.allocation.held()));
    }

    std::string operator()(const AttemptPending& event) const {
        return fmt::format("{} is pending. {}", subject(event.attempt), phrase::pending(event.job, event.reason));
    }

    std::string operator()(const AttemptStarted& event) const { return subject(event.attempt) + " started."; }

    std::string operator()(const AttemptResized& event) const {
        return fmt::format("{} now has {:.0f}% of its memory local.", subject(event.attempt),
                           event.allocation.localRatio() * 100);
    }

    std::string operator()(const AttemptEnded& event) const {
        return fmt::format("{} {}{}{}", subject(event.attempt), phrase::exit(event.exit, event.exitCode),
                           event.message.empty() ? "." : ": ", event.message);
    }

    std::string operator()(const EndpointChanged& event) const {
        const std::string name = subject(event.endpoint);
        if (event.health == Health::Dead && event.service != Service::Removed) {
            return fmt::format("{} is dead: its heartbeats stopped.", name);
        }
        if (event.service != Service::Open) {
            return fmt::format("{} is {}.", name, nameOf(event.service));
        }
        if (event.warmth != Warmth::Warm) {
            return name + (event.warmth == Warmth::Cold ? " is cold: it has no nodes yet." : " is starting up.");
        }
        return name + (event.health == Health::Unknown ? " is in service." : " is alive.");
    }

    std::string operator()(const BlockChanged& event) const {
        return fmt::format("{} is {}blocked for {}.", subject(event.endpoint), event.blocked ? "" : "no longer ",
                           inputs_.catalog()[event.function].name);
    }

    std::string operator()(const PilotChanged& event) const {
        const std::string pilot =
            fmt::format("Pilot {} of {}{}", event.berth.index() + 1, phrase::endpoint(inputs_, event.endpoint),
                        event.job ? fmt::format(" (Slurm job {})", event.job.index()) : "");
        const bool said = !event.message.empty();
        if (event.phase == PilotPhase::Pending) {
            return fmt::format("{} is pending{}{}.", pilot, said ? ": " : "", event.message);
        }
        if (event.phase == PilotPhase::Running) {
            return fmt::format("{} is running{}{}.", pilot, said ? " on " : "", event.message);
        }
        return fmt::format("{} {}.{}{}", pilot, phrase::pilotEnd(event.end), said ? " " : "", event.message);
    }

    std::string operator()(const NodeMeasured& event) const {
        return fmt::format("Node {} is using {}.", inputs_.catalog().nodeName(event.node),
                           formatResources({event.cpus, event.memory, event.gpus.value_or(Gpus())}));
    }

    std::string operator()(const RunPredicted& event) const {
        return fmt::format("The run is expected to end at {}.", formatClock(event.finish.expected));
    }

    std::string operator()(const StrategyChanged& event) const {
        return fmt::format("The strategy is now {}.", event.strategy);
    }

    std::string operator()(const PolicySample& event) const {
        return fmt::format("{}{}: {:g}", event.name, event.task ? " of " + phrase::task(inputs_, event.task) : "",
                           fmt::join(event.values, ", "));
    }

    std::string operator()(const Note& event) const { return event.text; }

private:
    [[nodiscard]] std::string subject(TaskId task) const {
        return fmt::format("{} {}", vocabularyOf(inputs_.scenario()).task.title, inputs_.taskName(task));
    }
    [[nodiscard]] std::string subject(EndpointId endpoint) const {
        return fmt::format("{} {}", vocabularyOf(inputs_.scenario()).endpoint.title,
                           phrase::endpoint(inputs_, endpoint));
    }

    [[nodiscard]] std::string subject(AttemptId attempt) const {
        return fmt::format("{} {} of {}", attempt.isProbe() ? "Probe" : "Attempt", attempt.ordinal(),
                           phrase::task(inputs_, attempt.task));
    }

    const RunInputs& inputs_;
};

LogLevel levelOfEnd(const TaskEnded& event) {
    // Stopping a run may end a million tasks at once.
    if (event.outcome == Outcome::Completed || event.reason.cause == EndCause::RunStopped ||
        event.reason.cause == EndCause::Halted) {
        return LogLevel::Debug;
    }
    // The failed attempt has logged a warning already, with more detail.
    const bool loggedAlready = event.reason.cause == EndCause::AttemptFailed;
    return loggedAlready || event.outcome == Outcome::Cancelled ? LogLevel::Info : LogLevel::Warning;
}

/// An attempt that ends need not be its task's latest, which may have a backup elsewhere.
EndpointId placeOfEvent(const Snapshot& run, TaskId task, const Event& event) {
    const auto* end = std::get_if<AttemptEnded>(&event.what);
    for (AttemptIndex index = run[task].lastAttempt; end != nullptr && index; index = run[index].previous) {
        if (run[index].id == end->attempt) {
            return run[index].endpoint;
        }
    }
    return run[task].endpoint;
}

} // namespace

EventSubject subjectOf(const Event& event) {
    return std::visit(
        [](const auto& what) {
            EventSubject subject;
            if constexpr (requires { what.task; }) {
                subject.task = what.task;
            } else if constexpr (requires { what.attempt.task; }) {
                subject.task = what.attempt.task;
            }
            if constexpr (requires { what.endpoint; }) {
                subject.endpoint = what.endpoint;
            }
            return subject;
        },
        event.what);
}

LogLevel levelOf(const Event& event) {
    using enum LogLevel;
    return std::visit(
        Overloaded{
            [](const TaskEnded& what) { return levelOfEnd(what); },
            [](const AttemptBound& what) {
                return what.kind == AttemptKind::First || what.kind == AttemptKind::Restart || what.attempt.isProbe()
                           ? Debug
                           : Info;
            },
            [](const AttemptEnded& what) {
                // A probe that fails has a Note.
                return (isFailure(what.exit) || what.exit == Exit::Evicted) && !what.attempt.isProbe() ? Warning
                                                                                                       : Debug;
            },
            [](const PilotChanged& what) {
                const bool wentWrong = what.end == PilotEnd::Failed || what.end == PilotEnd::Interrupted;
                return what.phase == PilotPhase::Ended && wentWrong ? Warning : Info;
            },
            [](const EndpointChanged& what) {
                return what.health == Health::Dead || what.service == Service::Quarantined ? Warning : Info;
            },
            [](const BlockChanged& what) { return what.blocked ? Warning : Info; },
            [](const StrategyChanged&) { return Info; },
            [](const Note& what) { return what.level; },
            [](const auto&) { return Debug; },
        },
        event.what);
}

std::optional<LogEntry> logEntryFor(const Snapshot& run, const Event& event) {
    const LogLevel level = levelOf(event);
    if (level == LogLevel::Debug && !std::holds_alternative<Note>(event.what)) {
        return std::nullopt;
    }
    // A terminal has just printed the attempt's warning, and need not repeat it. A list is filtered by level.
    const auto* end = std::get_if<TaskEnded>(&event.what);
    const bool failure = end != nullptr && (end->outcome == Outcome::Failed || end->outcome == Outcome::Lost);
    const auto [task, endpoint] = subjectOf(event);
    const bool ofTask = task && !endpoint && task.index() < run.tasks.size();
    return LogEntry{failure ? LogLevel::Error : level, task, ofTask ? placeOfEvent(run, task, event) : endpoint, event};
}

std::string describe(const RunInputs& inputs, const Event& event) {
    return std::visit(LogLineWriter(inputs), event.what);
}

} // namespace signalbox
