#include "core/live/recovery.h"

#include "core/live/launch_gate.h"
#include "core/model/errors.h"
#include "core/store/session_reader.h"

#include <QCoreApplication>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {
namespace {

bool costsRetry(Exit exit) {
    return isFailure(exit) && exit != Exit::LaunchFailed && !blocksEndpoint(exit);
}

/// One that was never sent has not moved, and is only made again.
AttemptKind kindAfter(const AttemptRecord& attempt) {
    if (attempt.exit && costsRetry(*attempt.exit)) {
        return AttemptKind::Retry;
    }
    return attempt.sent == never ? attempt.kind : AttemptKind::Moved;
}

/// An attempt that was only queued gives its number to the next, since no endpoint has heard of it.
std::uint32_t attemptsMadeBy(const Snapshot& saved, const TaskRecord& task) {
    const AttemptRecord* latest = task.lastAttempt && !task.ended() ? &saved[task.lastAttempt] : nullptr;
    const bool onlyQueued = latest != nullptr && !latest->id.isProbe() && latest->sent == never &&
                            latest->exit.value_or(Exit::Withdrawn) == Exit::Withdrawn;
    return task.attempts - (onlyQueued ? 1 : 0);
}

/// Without the stages that its members were measured to have, a team that is still running would be broken up.
void recallStages(const Snapshot& saved, Scheduler& scheduler) {
    std::map<TaskId, TrainerMeasured> latest;
    for (const TimedSample& timed : saved.policySamples) {
        if (const auto measured = measuredIn(timed.sample); measured && measured->profile.iteration > Duration{}) {
            latest[measured->attempt.task] = *measured;
        }
    }
    for (const auto& [id, measured] : latest) {
        if (const TaskState* task = scheduler.state().tasks.find(id); task != nullptr && task->current() != nullptr) {
            scheduler.report(TrainerMeasured{.attempt = task->current()->id,
                                             .profile = measured.profile,
                                             .cpus = measured.cpus,
                                             .gpus = measured.gpus,
                                             .readRate = measured.readRate});
        }
    }
}

} // namespace

using namespace std::chrono_literals;

Recovery::Recovery(Recorder& recorder, LiveExecutor& executor, std::uint32_t retries)
    : recorder_(recorder), executor_(executor), retries_(retries), began_(executor.now()), lastAnswer_(began_),
      endedBefore_(recorder.analysis().counts().ended()) {
    const SnapshotPtr saved = recorder_.analysis().snapshot();
    endpoints_ = saved->endpoints;
    savedUntil_ = saved->now;
    // This must come before the first connection, at which a back end decides whether its records can be trusted.
    for (const AttemptRecord& attempt : saved->attempts) {
        if (!attempt.exit && attempt.sent != never) {
            findings_[attempt.id] = Finding::NoAnswer;
            Launch launch = launchOf(attempt.id, attempt.endpoint, attempt.allocation);
            launch.mayTrain = attempt.mayTrain;
            executor_.reattach(launch);
        }
    }
    adoptAhead(*saved);

    const SnapshotPtr adopted = recorder_.analysis().snapshot();
    std::vector<Event> missing;
    for (std::size_t index = 0; index < adopted->tasks.size(); ++index) {
        if (adopted->tasks[index].phase != TaskPhase::Future) {
            recoverTask(*adopted, TaskId(index), missing);
        }
    }
    recorder_.record(missing);
}

Launch Recovery::launchOf(AttemptId attempt, EndpointId endpoint, const Allocation& allocation) const {
    return {attempt, endpoint, allocation, recorder_.inputs().task(attempt.task)};
}

void Recovery::adoptAhead(const Snapshot& saved) {
    const RunInputs& inputs = recorder_.inputs();
    std::vector<LaunchIntent> ahead = SessionReader(recorder_.session()->path()).intents(recorder_.info().number);
    std::erase_if(ahead, [&](const LaunchIntent& intent) {
        if (intent.detail != LaunchGate::aheadMark || intent.attempt.task.index() >= inputs.taskCount()) {
            return true;
        }
        const TaskRecord& task = recorder_.analysis().task(intent.attempt.task);
        return task.sent != never || task.ended() || task.attempts > 1;
    });
    for (const LaunchIntent& intent : ahead) {
        findings_[intent.attempt] = Finding::NoAnswer;
        executor_.reattach(launchOf(intent.attempt, EndpointId(0), Allocation::on(NodeId(0), {})));
    }
    std::vector<Report> reports;
    const auto unanswered = [&](const LaunchIntent& intent) { return findings_[intent.attempt] == Finding::NoAnswer; };
    for (std::size_t seen = 0; std::ranges::any_of(ahead, unanswered); seen = reports.size()) {
        if (executor_.now() - began_ > 60s) {
            throw EnvironmentError("The agent on this computer does not answer, so it is not known which tasks ran.");
        }
        if (!executor_.hasReports()) {
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        }
        executor_.collect(executor_.now(), reports);
        std::ranges::for_each(std::span(reports).subspan(seen), [&](const Report& report) { observe(report); });
    }

    const Time now = executor_.now();
    std::vector<Event> missing;
    std::vector<LaunchIntent> revoked;
    for (const LaunchIntent& intent : ahead) {
        const AttemptId id = intent.attempt;
        const Finding finding = findings_[id];
        if (finding == Finding::NeverStarted) {
            findings_.erase(id);
            revoked.push_back({id, intent.endpoint, LaunchGate::revokedMark});
            continue;
        }
        const TaskRecord& task = recorder_.analysis().task(id.task);
        if (task.phase == TaskPhase::Future) {
            missing.emplace_back(now, TaskArrived{id.task});
        }
        if (task.attempts == 0 || saved[task.lastAttempt].exit) {
            missing.emplace_back(now, AttemptBound{.attempt = id, .endpoint = EndpointId(0)});
        }
        // Attempts that are over ran one after another, so they hold nothing here: together they could exceed the node.
        const Resources held = finding == Finding::Running ? inputs.task(id.task).request : Resources();
        missing.emplace_back(now, AttemptSent{id, Allocation::on(NodeId(0), held)});
    }
    recorder_.record(missing);
    recorder_.session()->addIntents(recorder_.info().number, std::move(revoked));
    for (Report& report : reports) {
        if (const auto* exited = std::get_if<Exited>(&report);
            exited == nullptr || findings_.contains(exited->attempt)) {
            executor_.report(std::move(report));
        }
    }
}

void Recovery::recoverTask(const Snapshot& saved, TaskId id, std::vector<Event>& missing) {
    const TaskRecord& record = saved[id];
    const Time now = saved.now;
    Recovered task{.task = id, .past = {.attemptsMade = attemptsMadeBy(saved, record)}};
    // A commit may fall between the end of an attempt and the end of its task.
    std::optional<TaskEnded> overdue;
    for (const AttemptIndex index : saved.attemptsOf(id)) {
        const AttemptRecord& attempt = saved[index];
        const std::uint32_t number = attempt.id.number;
        if (!attempt.id.isProbe()) {
            task.past.nextKind = kindAfter(attempt);
        }
        task.past.probesMade += attempt.id.isProbe() ? 1 : 0;
        if (overdue && overdue->outcome != Outcome::Completed) {
            overdue.reset();
        }
        if (!attempt.exit && attempt.sent == never) {
            missing.emplace_back(now, AttemptEnded{attempt.id, Exit::Withdrawn});
        } else if (!attempt.exit) {
            task.past.inFlight.push_back({number, attempt.kind, attempt.allocation, attempt.sent, attempt.started});
        } else if (attempt.id.isProbe()) {
            continue;
        } else if (attempt.exit == Exit::Succeeded) {
            overdue = {id, Outcome::Completed, number, {}};
        } else if (attempt.exit == Exit::Preempted) {
            task.past.checkpointed = true;
        } else if (const bool lost = attempt.exit == Exit::Lost;
                   lost ? !saved.inputs.task(id).repeatable
                        : costsRetry(*attempt.exit) && task.past.failures++ >= retries_) {
            // If it ended earlier and the task is still open, the operator has asked for a retry.
            if (attempt.ended >= savedUntil_ && task.past.inFlight.empty() && !overdue) {
                overdue = {id,
                           lost ? Outcome::Lost : Outcome::Failed,
                           number,
                           {.cause = lost ? EndCause::FateUnknown : EndCause::AttemptFailed}};
            }
        }
    }
    if (record.ended()) {
        task.outcome =
            static_cast<Outcome>(std::to_underlying(record.phase) - std::to_underlying(TaskPhase::Completed));
    } else if (overdue) {
        task.outcome = overdue->outcome;
        missing.emplace_back(now, *overdue);
    }
    for (const InFlight& flight : task.outcome ? task.past.inFlight : std::vector<InFlight>()) {
        const Stop stop{{id, flight.number}, task.outcome == Outcome::Completed ? Exit::Superseded : Exit::Cancelled};
        executor_.execute(now, stop);
        findings_.erase(stop.attempt);
        missing.emplace_back(now, AttemptEnded{stop.attempt, stop.as});
    }
    tasks_.push_back(std::move(task));
}

void Recovery::restore(Driver& driver) const {
    Scheduler& scheduler = driver.scheduler();
    for (const EndpointId id : endpoints_.ids()) {
        if (const Service service = endpoints_[id].service; service != Service::Quarantined) {
            scheduler.setService(id, service);
        }
        for (const FunctionId function : endpoints_[id].blocked) {
            scheduler.block(id, function);
        }
    }
    std::erase_if(scheduler.events(),
                  [](const Event& event) { return std::holds_alternative<BlockChanged>(event.what); });
    driver.restore(tasks_);
    recallStages(*recorder_.analysis().snapshot(), scheduler);
}

void Recovery::observe(const Report& report) {
    const auto find = [&](AttemptId attempt, Finding finding) {
        if (const auto known = findings_.find(attempt); known != findings_.end() && known->second < finding) {
            lastAnswer_ = known->second == Finding::NoAnswer ? executor_.now() : lastAnswer_;
            known->second = finding;
        }
    };
    if (const auto* started = std::get_if<Started>(&report)) {
        find(started->attempt, Finding::Running);
    } else if (const auto* pending = std::get_if<AttemptPending>(&report)) {
        find(pending->attempt, Finding::Pending);
    } else if (const auto* exited = std::get_if<Exited>(&report)) {
        const Finding ended = exited->exit == Exit::Lost ? Finding::Lost : Finding::Finished;
        find(exited->attempt, exited->exit == Exit::Withdrawn ? Finding::NeverStarted : ended);
    }
}

bool Recovery::settled(Time now) const {
    // The end of a job on a host follows its start by the time that its output takes to come.
    const Duration wait = std::ranges::count(findings_ | std::views::values, Finding::NoAnswer) > 0 ? 10s : 300ms;
    return findings_.empty() || now - lastAnswer_ > wait;
}

std::string Recovery::summary() const {
    const std::pair<Finding, std::string_view> phrases[] = {
        {Finding::Finished, "ended meanwhile"},
        {Finding::Running, "still running"},
        {Finding::Pending, "still pending in a batch system"},
        {Finding::NeverStarted, "never started"},
        {Finding::Lost, "lost (a task that is not repeatable runs again only with rerun)"},
        {Finding::NoAnswer, "on endpoints that have not answered yet"},
    };
    std::vector<std::string> parts;
    for (const auto& [finding, phrase] : phrases) {
        if (const auto count = std::ranges::count(findings_ | std::views::values, finding); count > 0) {
            parts.push_back(fmt::format("{} {}", count, phrase));
        }
    }
    return fmt::format(
        "{} of {} tasks had ended before the interruption. {}.", endedBefore_, recorder_.inputs().taskCount(),
        parts.empty() ? "None was under way" : fmt::format("Of the attempts under way: {}", fmt::join(parts, ", ")));
}

} // namespace signalbox
