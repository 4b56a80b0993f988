#include "app/commands.h"
#include "app/live/asking.h"
#include "app/terminal.h"
#include "core/analysis/phrases.h"
#include "core/backends/calls/call_result.h"
#include "core/backends/files/locations.h"
#include "core/live/results/run_so_far.h"
#include "core/live/results/task_facts.h"
#include "core/run/session_replay.h"

#include <fmt/format.h>

#include <iostream>
#include <thread>

namespace signalbox::app {
namespace {

using namespace std::chrono_literals;

/// Prints what one attempt has printed since the last time.
class AttemptLog {
public:
    AttemptLog(const LiveRecord& record, TaskKind kind, AttemptId attempt)
        : place_(record.place()), kind_(kind), attempt_(attempt) {}

    /// Returns whether there was any.
    bool printNew() {
        const std::size_t before = out_ + err_;
        if (kind_ != TaskKind::Python) { // There it holds the value, and all that is printed is in the other.
            out_ = printTaskFile(Channel::Output, place_.outputFile({attempt_}, Stream::Out), out_);
        }
        err_ = printTaskFile(Channel::Error, place_.outputFile({attempt_}, Stream::Err), err_);
        return out_ + err_ > before;
    }

    /// Once it has ended.
    void printRest() {
        printNew();
        if (const auto call = kind_ == TaskKind::Pickled ? readCallResult(place_, attempt_) : std::nullopt) {
            printTaskBytes(Channel::Error, call->traceback);
        }
    }

    /// Asks the run to copy here what the attempt has printed on a host. False if nobody drives the run.
    [[nodiscard]] bool fetch(const Target& target) const {
        try {
            return askRun(target,
                          {{"op", "refresh-output"},
                           {"task", qint64{attempt_.task.index()} + 1},
                           {"attempt", qint64{attempt_.number}}},
                          5s)
                .has_value();
        } catch (const NoAnswer&) {
            return isDriven(target);
        }
    }

    [[nodiscard]] AttemptId attempt() const { return attempt_; }

private:
    RunEnvironment place_;
    TaskKind kind_;
    AttemptId attempt_;
    std::size_t out_ = 0;
    std::size_t err_ = 0;
};

/// A task may print before its start is saved, and a job that ends before Slurm is next polled is never seen to start.
bool hasBegun(const AttemptRecord& attempt) {
    return attempt.started != never || attempt.exitCode || (!attempt.exit && attempt.sent != never && !attempt.pending);
}

/// That of --attempt, else the one that succeeded, else the latest to start. Null if none has started.
const AttemptRecord* attemptToShow(const Arguments& arguments, const Snapshot& run, TaskId task) {
    const std::optional<std::uint64_t> wanted = arguments.whole("--attempt", 1);
    const AttemptRecord* found = nullptr;
    for (const AttemptIndex index : run.attemptsOf(task)) {
        const AttemptRecord& attempt = run[index];
        const bool settled = found != nullptr && found->exit == Exit::Succeeded;
        if (wanted ? attempt.id.number == *wanted : !settled && hasBegun(attempt) && !attempt.id.isProbe()) {
            found = &attempt;
        }
    }
    if (wanted && found == nullptr) {
        throw InputError(fmt::format("the task has no attempt {}", *wanted),
                         fmt::format("It has had {}.", phrase::count(run[task].attempts, "attempt")));
    }
    return found;
}

/// The run does not say when a copy from a host is complete, so this waits until no more comes.
void printFromHost(const Target& target, AttemptLog& log) {
    const auto start = std::chrono::steady_clock::now();
    bool any = log.printNew();
    for (auto until = start + 2s; std::chrono::steady_clock::now() < until && log.fetch(target);) {
        std::this_thread::sleep_for(100ms);
        if (log.printNew()) {
            any = true;
            until = std::min(std::chrono::steady_clock::now() + 300ms, start + 10s);
        }
    }
    if (!any) {
        printMessage("note", "No output has come from the task's host yet; -f waits for it.");
    }
}

void printLogSoFar(const Target& target, const RunSoFar& run, TaskId task, const AttemptRecord& attempt) {
    const Snapshot& snapshot = *run.snapshot;
    AttemptLog log(run.record, taskKindOf(snapshot.inputs, task), attempt.id);
    const Endpoint& endpoint = snapshot.inputs.catalog()[attempt.endpoint];
    if (attempt.exit) {
        log.printRest();
    } else if (run.state != RunState::Interrupted && (isRemote(endpoint) || endpoint.access.kind().batchSystem)) {
        printFromHost(target, log);
    } else {
        log.printNew();
    }
}

void noteUnstarted(const Snapshot& run, TaskId task) {
    const bool ended = run[task].ended();
    const std::string why = ended ? whyEnded(run, task) : whyWaiting(run, task).why;
    printMessage("note", fmt::format("The task {}.{}{}", ended ? "never started" : "has not started",
                                     why.empty() ? "" : " ", why));
}

/// Follows attempt after attempt from the one numbered `first`, until the task ends. With `alone`, only that one.
void followLog(const Target& target, const LiveRecord& record, TaskId task, std::uint32_t first, bool alone) {
    SessionReplay replay(target.session, target.info.number);
    std::optional<AttemptLog> log;
    bool anyShown = false;
    for (; std::cout; std::this_thread::sleep_for(100ms)) {
        // The events that are read after this are the last, if it is false.
        const bool driven = log ? log->fetch(target) : isDriven(target);
        replay.catchUp();
        const SnapshotPtr run = replay.analysis().frame();
        for (const AttemptIndex index : run->attemptsOf(task)) {
            const AttemptRecord& attempt = (*run)[index];
            if (attempt.id.number < first || (attempt.id.isProbe() && attempt.id.number != first) ||
                (attempt.exit && !hasBegun(attempt))) {
                continue;
            }
            if (!log || log->attempt() != attempt.id) {
                log.emplace(record, taskKindOf(run->inputs, task), attempt.id);
                if (anyShown) {
                    printMessage("note", fmt::format("Attempt {} follows.", attempt.id.number));
                }
            }
            if (!attempt.exit) {
                log->printNew();
                break;
            }
            log->printRest();
            if (alone || attempt.exit == Exit::Succeeded) {
                return;
            }
            first = attempt.id.number + 1;
            anyShown = true;
        }
        if ((*run)[task].ended() && (!driven || (*run)[task].holding == 0)) {
            if (!log) {
                noteUnstarted(*run, task);
            }
            return;
        }
        if (!driven && !isTakenOver(target)) {
            throw wasInterrupted(target);
        }
    }
}

ExitStatus printLogs(const Arguments& arguments) {
    const Target target = liveTargetWith(arguments, arguments.text("TASK"));
    const RunSoFar run = readRunSoFar(target.session, target.info.number);
    const Snapshot& snapshot = *run.snapshot;
    const TaskId task = tasksNamed(snapshot.inputs, {arguments.text("TASK")}).front();
    const AttemptRecord* attempt = attemptToShow(arguments, snapshot, task);
    if (std::error_code unknown;
        attempt != nullptr && !std::filesystem::is_directory(run.record.place().outputFolder(), unknown)) {
        throw EnvironmentError(fmt::format("Whatever the task printed is missing: {} has been moved or deleted.",
                                           run.record.place().outputFolder().string()));
    }
    if (attempt != nullptr && snapshot[task].attempts > 1 && !arguments.has("--attempt")) {
        printMessage("note", fmt::format("This is attempt {} of {}; --attempt shows another.", attempt->id.number,
                                         snapshot[task].attempts));
    }
    if (arguments.has("--follow") && !snapshot[task].ended() && run.record.info.progress == RunProgress::Unfinished) {
        if (attempt == nullptr) {
            noteUnstarted(snapshot, task);
        }
        followLog(target, run.record, task, attempt != nullptr ? attempt->id.number : 0, arguments.has("--attempt"));
        return ExitStatus::Success;
    }
    attempt != nullptr ? printLogSoFar(target, run, task, *attempt) : noteUnstarted(snapshot, task);
    if (run.state == RunState::Interrupted && !snapshot[task].ended()) {
        printMessage("warning", wasInterrupted(target).what());
    }
    return ExitStatus::Success;
}

} // namespace

CommandSpec logsCommand() {
    return {
        "logs", "Print what a live task has printed, here or on a host",
        lookingOptions() +
            Options{
                {.name = "TASK", .help = "The task's id", .required = true},
                Option::flag("--follow", "Go on printing, through any retries, until the task ends").alsoCalled("-f"),
                {.name = "--attempt", .valueName = "N", .help = "An earlier attempt of the task"}},
        printLogs};
}

} // namespace signalbox::app
