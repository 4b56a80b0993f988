#include "core/compare/captions.h"

#include "core/analysis/allocated_at.h"
#include "core/analysis/phrases.h"
#include "core/compare/start_captions.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

/// Tells one instant, a kind of event at a time.
class InstantNarrator {
public:
    InstantNarrator(const Snapshot& before, const Snapshot& run) : before_(before), run_(run), caption_(run.inputs) {}

    std::string tell() {
        tellOutages();
        forEachTask(&InstantNarrator::tellEnd);
        forEachAttempt([&](AttemptIndex index) { tellInterruption(run_[index]); });
        // A reservation is made after the heads of the queue have started, and before anything backfills.
        forEachAttempt([&](AttemptIndex index) { tellAttempt(run_[index], false); });
        forEachTask(&InstantNarrator::tellReservation);
        forEachAttempt([&](AttemptIndex index) { tellAttempt(run_[index], true); });
        forEachAttempt([&](AttemptIndex index) { tellResize(index); });
        forEachTask(&InstantNarrator::tellWait);
        if (roomFreed_ && !anyStarted_) {
            tellWhoStillWaits();
        }
        return caption_.text();
    }

private:
    void forEachTask(void (InstantNarrator::*tellOf)(TaskId)) {
        for (std::size_t index = 0; index < run_.tasks.size(); ++index) {
            (this->*tellOf)(TaskId(index));
        }
    }

    void forEachAttempt(const std::function<void(AttemptIndex)>& tellOf) const {
        for (std::size_t index = 0; index < run_.attempts.size(); ++index) {
            tellOf(AttemptIndex(index));
        }
    }

    void tellOutages() {
        for (const OutageRecord& outage : run_.outages) {
            if (outage.from == run_.now || outage.to == run_.now) {
                caption_.add(fmt::format("{} {}.", phrase::endpoint(run_.inputs, outage.endpoint),
                                         outage.to == run_.now ? "answers again" : "is silent, and gets no more work"));
            }
        }
    }

    void tellEnd(TaskId id) {
        const TaskRecord& task = run_[id];
        if (task.finish != run_.now) {
            return;
        }
        if (task.phase != TaskPhase::Completed) {
            caption_.add(fmt::format("{} does not complete. {}", caption_.nameOf(id), whyEnded(run_, id)));
        } else if (task.missed) {
            caption_.say(id, "finishes, after its deadline", "finish, after their deadlines");
        } else {
            caption_.say(id, "finishes", "finish");
        }
    }

    /// Of an attempt whose task lives on. One that is replaced at once is told with its successor.
    void tellInterruption(const AttemptRecord& attempt) {
        if (attempt.ended != run_.now) {
            return;
        }
        roomFreed_ = true;
        const TaskId id = attempt.id.task;
        const AttemptRecord& latest = run_[run_[id].lastAttempt];
        if (attempt.exit == Exit::Superseded) {
            caption_.say(id, "has its slower copy stopped", "have their slower copies stopped");
        }
        if (run_[id].ended()) {
            return;
        }
        if (!attempt.id.isProbe() && isFailure(*attempt.exit)) {
            caption_.add(fmt::format("An attempt of {} {}.", caption_.nameOf(id),
                                     phrase::exit(*attempt.exit, attempt.exitCode)));
        } else if (latest.exit && attempt.id.isProbe()) {
            caption_.say(id, "ends its probe", "end their probes");
        } else if (latest.exit) {
            caption_.say(id, "is stopped, and waits again", "are stopped, and wait again");
        }
    }

    void tellAttempt(const AttemptRecord& attempt, bool backfills) {
        if ((attempt.rule == Rule::Backfilled) != backfills) {
            return;
        }
        anyStarted_ = anyStarted_ || allocatedAt(attempt) == run_.now;
        if (attempt.bound == run_.now) {
            tellStart(run_, attempt, caption_);
        } else if (allocatedAt(attempt) == run_.now) {
            const std::string place = phrase::endpoint(run_.inputs, attempt.endpoint);
            caption_.say(attempt.id.task, "starts on " + place, "start on " + place);
        }
    }

    void tellReservation(TaskId id) {
        if (const Time from = reservedFrom(run_, id); from != never && from != reservedFrom(before_, id)) {
            caption_.say(id, fmt::format("has {} reserved from {}",
                                         phrase::amount(run_.inputs.task(id).request, run_[id].waiting.resource),
                                         dateOrClock(run_, from)));
        }
    }

    void tellResize(AttemptIndex index) {
        if (index.index() >= before_.attempts.size() || run_[index].exit || before_[index].sent == never) {
            return;
        }
        const int was = localPercent(before_[index].allocation);
        const int is = localPercent(run_[index].allocation);
        const TaskId id = run_[index].id.task;
        if (is == 100 && was < is) {
            caption_.say(id, "gets all its memory back", "get all their memory back");
        } else if (is != was) {
            caption_.say(id, fmt::format("{} to {}% local", is < was ? "shrinks" : "grows back", is),
                         fmt::format("{} to {}% local", is < was ? "shrink" : "grow back", is));
        }
    }

    [[nodiscard]] bool waitsUnplaced(TaskId id) const {
        const TaskRecord& task = run_[id];
        return task.phase == TaskPhase::Waiting && (!task.lastAttempt || run_[task.lastAttempt].exit) &&
               reservedFrom(run_, id) == never;
    }

    /// Of a task that has just arrived, or has a new reason to wait.
    void tellWait(TaskId id) {
        const TaskRecord& task = run_[id];
        const TaskRecord& was = before_[id];
        const bool newReason = was.phase == TaskPhase::Waiting && task.hasWaitReason &&
                               (!was.hasWaitReason || was.waiting.cause != task.waiting.cause);
        if (waitsUnplaced(id) && (was.phase == TaskPhase::Future || newReason)) {
            task.hasWaitReason ? tellReason(id, task.waiting) : caption_.say(id, "joins the queue", "join the queue");
        }
    }

    void tellReason(TaskId id, const WaitReason& reason) {
        const auto waits = [&](const std::string& rest) { caption_.say(id, "waits" + rest, "wait" + rest); };
        const std::string other = caption_.nameOf(reason.other);
        switch (reason.cause) {
        case WaitCause::Resources:
            return waits(fmt::format(" for {}", phrase::resource(reason.resource)));
        case WaitCause::Behind:
            return waits(reason.other ? " behind " + other : " in the queue");
        case WaitCause::Dependency:
            return waits(fmt::format(" for {} to finish", other));
        case WaitCause::Reservation:
            return caption_.say(id, "would fit, but might delay " + other, "would fit, but might delay " + other);
        case WaitCause::Exploring:
            return waits(" for the first measurements");
        case WaitCause::Outranked:
            return waits(": others have a higher priority");
        case WaitCause::FarMemory:
            return waits(": even with far memory there is no room");
        default:
            caption_.add(fmt::format("{} waits. {}", caption_.nameOf(id), whyWaiting(run_, id).why));
        }
    }

    /// Why room that has just been freed stays idle: the task that has waited longest for room still lacks it.
    void tellWhoStillWaits() {
        TaskId first;
        for (std::size_t index = 0; index < run_.tasks.size(); ++index) {
            const TaskRecord& task = run_.tasks[index];
            const bool lacksRoom =
                task.phase == TaskPhase::Waiting && task.hasWaitReason &&
                task.waiting == before_.tasks[index].waiting && task.arrival < run_.now &&
                (task.waiting.cause == WaitCause::Resources || task.waiting.cause == WaitCause::FarMemory);
            if (lacksRoom && (!first || task.arrival < run_[first].arrival)) {
                first = TaskId(index);
            }
        }
        if (!first) {
            return;
        }
        Resources needed = run_.inputs.task(first).request;
        const Resource resource = run_[first].waiting.resource;
        const std::string amount = phrase::amount(needed, resource);
        for (const EndpointRecord& endpoint : run_.endpoints) {
            needed += endpoint.held;
        }
        const bool lacking = needed[resource] > run_.inputs.catalog().totalResources()[resource];
        caption_.say(first, lacking ? "still waits: it needs " + amount : "still waits");
    }

    const Snapshot& before_;
    const Snapshot& run_;
    CaptionBuilder caption_;
    bool roomFreed_ = false;
    bool anyStarted_ = false;
};

} // namespace

std::string captionOf(const Snapshot& before, const Snapshot& run) {
    return InstantNarrator(before, run).tell();
}

Time reservedFrom(const Snapshot& run, TaskId task) {
    const TaskRecord& record = run[task];
    const bool reserved = record.phase == TaskPhase::Waiting && record.hasWaitReason &&
                          record.waiting.cause == WaitCause::Resources && record.waiting.until >= run.now;
    return reserved ? record.waiting.until : never;
}

} // namespace signalbox
