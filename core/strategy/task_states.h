#pragma once

#include "core/model/events.h"
#include "core/model/task.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox {

enum class AttemptPhase : std::uint8_t {
    Queued,   ///< In an endpoint's queue, without an allocation yet.
    Reserved, ///< Its allocation is promised; it waits for files, or for a stopped attempt to exit.
    Sent,
    Running,
    Stopping, ///< Told to stop. Its allocation may be promised to others, but is not free until it exits.
};

struct AttemptState {
    AttemptId id;
    EndpointId endpoint;
    AttemptPhase phase = AttemptPhase::Queued;
    AttemptKind kind = AttemptKind::First;
    Exit stopAs = Exit::Cancelled;
    bool coldStart = false;        ///< Its delay in starting says nothing of the endpoint's latency.
    bool launched = false;         ///< The executor has it.
    bool mayTrain = false;         ///< See Launch::mayTrain.
    bool startupLearned = false;   ///< The models have its measured start-up time.
    std::uint16_t transfers = 0;   ///< Still under way.
    std::uint32_t activeIndex = 0; ///< In EndpointState::active.
    Allocation allocation;
    Duration startup{};     ///< See simulatedStartup(). A team pays the sum of its members'.
    double teamStretch = 1; ///< How many times longer it takes in its team, as formed, than alone.
    Duration probeLength{};
    Time bound;
    Time filesDue;       ///< Predicted.
    Time since = never;  ///< When it was sent; once running, when it started.
    Time lateAt = never; ///< When it counts as late, and may get a backup.

    [[nodiscard]] bool holdsRoom() const { return phase != AttemptPhase::Queued && phase != AttemptPhase::Stopping; }
    /// The seconds that it would have needed alone, after start-up, for the work that it did in `runTime`.
    [[nodiscard]] double workIn(Duration runTime) const {
        return std::max(0.0, toSeconds(runTime - startup)) / teamStretch;
    }
};

enum class SchedulingPhase : std::uint8_t {
    Blocked, ///< By its dependencies.
    Parked,  ///< No endpoint in service could run it. The strategy does not see it.
    Waiting, ///< For the strategy's decision.
    Placed,
    Unknown, ///< It may still be running on a dead endpoint, and may not run twice.
    Ended,   ///< It stays only until its remaining attempts have exited.
};

struct TaskState {
    /// In a live run, its stage profile is replaced by what its trainer measures.
    Task task;
    SchedulingPhase phase = SchedulingPhase::Blocked;
    AttemptKind nextKind = AttemptKind::First;
    bool checkpointed = false;      ///< Its next attempt carries on from an earlier one.
    bool wide = false;              ///< It needs several nodes.
    bool measured = false;          ///< Live: it has reported its own iteration time, so it is a trainer.
    bool inheritsStages = false;    ///< Until then, its stage profile is that measured of another task of its function.
    std::uint32_t attemptsMade = 0; ///< Apart from probes.
    std::uint32_t probesMade = 0;
    std::uint32_t failures = 0;
    std::uint32_t backups = 0;
    std::uint32_t unfinishedDependencies = 0;
    std::optional<WaitReason> wait;
    /// Its true time alone at speed 1. Only a strategy that declares StrategyRow::knowsDurations is given it.
    Duration known = forever;
    Duration served{};                  ///< Running time of its preempted attempts.
    double steps = 0;                   ///< From the latest Progress report.
    std::vector<AttemptState> attempts; ///< Those that have not ended, oldest first.

    /// The newest attempt that is not stopping, or null.
    [[nodiscard]] const AttemptState* current() const;
    [[nodiscard]] AttemptState* current() { return const_cast<AttemptState*>(std::as_const(*this).current()); }
    /// Null if it has ended.
    [[nodiscard]] const AttemptState* attempt(std::uint32_t number) const {
        for (const AttemptState& candidate : attempts) {
            if (candidate.id.number == number) {
                return &candidate;
            }
        }
        return nullptr;
    }
    [[nodiscard]] AttemptState* attempt(std::uint32_t number) {
        return const_cast<AttemptState*>(std::as_const(*this).attempt(number));
    }
    /// Time spent running, over preemptions.
    [[nodiscard]] Duration attained(Time now) const;
};

/// The unfinished tasks. A reference to one stays good until the next add().
class TaskStates {
public:
    TaskStates() = default;
    TaskStates(const TaskStates& other);
    TaskStates(TaskStates&&) = default;
    TaskStates& operator=(const TaskStates& other) { return *this = TaskStates(other); }
    TaskStates& operator=(TaskStates&&) = default;
    ~TaskStates() = default;

    TaskState& add(Task task);
    void remove(TaskId id);

    [[nodiscard]] std::size_t size() const { return slotOf_.size(); }

    /// Null if the task is not here.
    [[nodiscard]] const TaskState* find(TaskId id) const {
        // One event touches the same task many times over.
        return lastId_ == id ? last_ : lookUp(id);
    }
    [[nodiscard]] TaskState* find(TaskId id) { return const_cast<TaskState*>(std::as_const(*this).find(id)); }
    [[nodiscard]] const AttemptState* find(AttemptId id) const {
        const TaskState* task = find(id.task);
        return task == nullptr ? nullptr : task->attempt(id.number);
    }
    /// Null unless the task is here and waits for the strategy's decision.
    [[nodiscard]] const TaskState* findWaiting(TaskId id) const {
        const TaskState* task = find(id);
        return task != nullptr && task->phase == SchedulingPhase::Waiting ? task : nullptr;
    }
    /// The attempt is null if it has ended.
    [[nodiscard]] std::pair<TaskState*, AttemptState*> findWithTask(AttemptId id) {
        TaskState* task = find(id.task);
        return {task, task == nullptr ? nullptr : task->attempt(id.number)};
    }

    /// The task must be here.
    const TaskState& operator[](TaskId id) const { return *find(id); }
    TaskState& operator[](TaskId id) { return *find(id); }

    /// In order of arrival, then of input. It sorts, so it is not for every pass.
    [[nodiscard]] std::vector<TaskId> ids() const;

    /// In no particular order.
    template <typename Visit>
    void forEach(Visit visit) const {
        for (const TaskState& slot : slots_) {
            if (slot.task.id) {
                visit(slot);
            }
        }
    }

private:
    [[nodiscard]] const TaskState* lookUp(TaskId id) const;

    std::vector<TaskState> slots_;
    std::vector<std::uint32_t> vacant_;
    absl::flat_hash_map<TaskId, std::uint32_t> slotOf_;
    mutable TaskId lastId_;
    mutable const TaskState* last_ = nullptr;
};

} // namespace signalbox
