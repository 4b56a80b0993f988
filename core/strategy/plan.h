#pragma once

#include "core/model/executor.h"
#include "core/model/interleave.h"
#include "core/strategy/finish_estimate.h"

namespace signalbox {

/// A strategy broke a rule. It is a fault in the strategy: no step of the plan is carried out, and the run stops.
class InvalidPlan : public std::logic_error {
public:
    using std::logic_error::logic_error;
};

/// What a strategy decides in one pass.
///
/// Each step shows in the State at once, so later steps see the room that earlier ones took or gave back. Nodes may be
/// overdrawn between steps; the engine checks them when the plan is whole, and only then acts, releases first.
class Plan {
public:
    struct Bound {
        AttemptId attempt;
        Time eta;
        Choice choice;
    };
    struct Resized {
        AttemptId attempt;
        Allocation allocation;
        Allocation previous;
    };
    struct Steps {
        std::vector<AttemptId> stops;
        std::vector<std::pair<TaskId, TaskId>> cancellations; ///< Each with the task that it made room for.
        std::vector<Resized> resizes;
        std::vector<Bound> bindings;
        std::vector<TaskWaiting> waits;
        std::vector<PolicySample> samples;
        std::vector<Note> warnings;

        void clear();
    };

    Plan(State& state, Steps& steps) : state_(state), steps_(steps) {}

    /// False in a forecast's copy, where nobody reads reasons or samples, so a strategy may skip working them out.
    [[nodiscard]] bool explained() const { return !state_.forecasting; }

    /// Binds a waiting task to the back of an endpoint's queue; the engine starts it when there is room.
    void queueAt(TaskId task, const FinishEstimate& estimate, const Choice& choice);
    /// Starts a waiting task.
    void start(TaskId task, Allocation allocation, const Choice& choice);
    /// Runs a waiting training job for `length`, to measure its speed in this allocation. The job is placed meanwhile,
    /// and is then admitted again, with its work as it was.
    void probe(TaskId task, Allocation allocation, Duration length);
    /// Starts waiting tasks that have stage profiles, to interleave on one allocation.
    void startTeam(std::span<const TaskId> members, Allocation allocation, const Interleaving& timing);
    /// Moves a placed task's memory between local and far, on the same nodes.
    void resize(TaskId task, Allocation allocation);
    /// Stops a placed task at a checkpoint. It is waiting again at once, without a call of Strategy::admit(), so
    /// start() may follow: that is how a task is moved, rescaled or regrouped.
    void preempt(TaskId task) { stop(task, Exit::Preempted); }
    /// As preempt(), but its work is lost, and its next attempt starts afresh.
    void requeue(TaskId task);
    /// Stops a placed task for good, to make room for `other`. Strategy::withdraw() is called for it after the pass.
    void cancel(TaskId task, TaskId other);
    /// Takes back a placed task that has not started, as preempt() does. If it turns out to have started, it carries
    /// on and whatever was planned in its place is withdrawn.
    void recall(TaskId task);

    /// Says why a task waits. Saying the same again costs nothing.
    void wait(TaskId task, const WaitReason& reason);
    void sample(PolicySample sample);
    /// Tells the user of something that may make the run other than they meant.
    void warn(TaskId task, std::string text);

    /// The State's room, for trying out a future with refunds and charges. The caller must undo them all.
    Capacity& scratchRoom() { return state_.room; }

    /// Lets the next queueAt() or start() of this placed task add a backup.
    void allowBackup(TaskId task) { backupOf_ = task; }

    /// Throws InvalidPlan if a node is overdrawn.
    void validate() const;

private:
    TaskState& require(TaskId id, SchedulingPhase phase);
    AttemptState& addAttempt(TaskState& task, EndpointId endpoint);
    void reserve(AttemptState& attempt, Allocation allocation, const Choice& choice);
    void stop(TaskId id, Exit as);

    State& state_;
    Steps& steps_;
    TaskId backupOf_;
};

} // namespace signalbox
