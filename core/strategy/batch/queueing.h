#pragma once

#include "core/strategy/batch/held_tasks.h"
#include "core/strategy/batch/partition_queue.h"
#include "core/strategy/batch/reservations.h"
#include "core/strategy/strategy.h"

#include <absl/container/btree_map.h>

namespace signalbox {

inline constexpr std::string_view batchFamily = "batch queues";

/// Which tasks may start ahead of the head of the queue, when it does not fit.
enum class Backfill : std::uint8_t {
    None,
    Unreserved,    ///< Any that fit: the head has no reservation.
    InOrder,       ///< Those that will not delay the head's reservation, tried in queue order.
    ShortestFirst, ///< The same, tried in order of estimate.
};

/// The base of the batch strategies: tasks start from the head of a ranked queue while they fit.
///
/// Each partition has its own queue. A head that does not fit blocks only the queues whose nodes it could use. Under
/// backfilling it gets a reservation at the earliest time that running tasks' estimates allow, made afresh each pass.
/// Where an endpoint submits ahead, such a head joins that endpoint's queue instead, up to `max_submitted`.
/// A task that a limit or a closure of nodes keeps from starting is out of the queue meanwhile.
class QueueingStrategy : public Strategy {
public:
    QueueingStrategy(Backfill backfill, Rule headRule) : backfill_(backfill), headRule_(headRule) {}

    void admit(const State& state, const TaskState& task) override;
    void withdraw(const State& state, const TaskState& task) override;
    void adopt(const State& state, const TaskState& task, const AttemptState& attempt) override;
    void released(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) override;
    void plan(const State& state, Plan& plan) override;
    [[nodiscard]] Time nextWake() const override { return ruled_ ? held_.nextWake() : never; }
    [[nodiscard]] bool passesLimit(const State& state, const Task& task) const override {
        return held_.usageLimits().neverAllow(state, task);
    }

protected:
    /// How long the task is expected to run, asked once as it joins the queue.
    [[nodiscard]] virtual Duration estimate(const State& /*state*/, const Task& task) const { return task.timeLimit; }
    /// A new estimate for a task that has outrun its first and `revisions` later ones. It is ignored unless it is
    /// longer.
    [[nodiscard]] virtual Duration revise(const State& /*state*/, const Task& /*task*/, Duration first,
                                          int /*revisions*/) const {
        return first;
    }
    /// Smaller goes first; ties go in order of admission.
    [[nodiscard]] virtual std::int64_t rank(const State& /*state*/, const Task& task, Duration /*estimate*/) const {
        return task.arrival.time_since_epoch().count();
    }
    /// How long a task is assumed to run when deciding whether to backfill it ahead of `head`: at least its estimate.
    [[nodiscard]] virtual Duration backfillLength(const State& /*state*/, const Task& /*task*/, Duration estimate,
                                                  const Task& /*head*/) const {
        return estimate;
    }
    /// Asked on each pass in which `head` does not fit. If true, tasks are backfilled in queue order, and are assumed
    /// to run for their whole time limits.
    virtual bool backfillsOnLimits(const State& /*state*/, const Task& /*head*/) { return false; }
    /// Called when a task starts. Returns how long reservations should expect the task to hold its room.
    virtual Duration started(const State& /*state*/, const Task& /*task*/, Duration estimate) { return estimate; }
    /// Given the first room that fits the task, it may put in other room within `limits`, and add to the reason.
    /// If it returns false, the task sits out this pass and holds up no other.
    virtual bool choose(const State& /*state*/, const TaskState& /*task*/, const Limits& /*limits*/,
                        Allocation& /*allocation*/, Choice& /*choice*/, Plan& /*plan*/) {
        return true;
    }
    /// A pass has placed a task from the queue. It may admit another, which the same pass then considers.
    virtual void dequeued(const State& /*state*/, const TaskState& /*task*/) {}

    /// Calls rank() again for every waiting task.
    void rerank(const State& state);
    [[nodiscard]] std::size_t waitingCount() const { return waiting_.size(); }
    /// In order of input. During a pass it leaves out those that choose() has set aside.
    [[nodiscard]] auto waitingTasks() const { return std::views::keys(waiting_); }
    /// The limits within which a task of any length delays no reservation of this pass. They are good until the next
    /// call.
    Limits limitsBesideReservations(const State& state, const Task& task) {
        return {.caps = held_.withClosedNodes(state, task, reservations_.capsUntil(never)),
                .awayFromOwnAttempts = true};
    }
    /// Takes back a task's attempt that has not started, and starts it in other room.
    void move(const State& state, const TaskState& task, Allocation allocation, const Choice& choice, Plan& plan);

private:
    struct Waiting {
        RankedQueue::Key key;
        Duration estimate{};
        bool wide = false; ///< As it was on admission.
    };
    class BackfillSearch;

    // queueing.cpp: the queues and their heads.
    PartitionQueue& queueOf(PartitionId partition);
    void enqueue(const State& state, const Task& task, const Waiting& waiting);
    Waiting remove(const State& state, const Task& task);
    /// Takes the task out of the queue if the cluster's rules keep it from starting.
    bool holdIfBarred(const State& state, const TaskState& task, Plan& plan);
    void requeueReleased(const State& state);
    /// Takes the task out of the queue. Returns its attempt, or null if it was set aside or held.
    const AttemptState* start(const State& state, const TaskState& task, const Limits& limits, Allocation allocation,
                              Choice choice, Plan& plan);
    void track(const State& state, const Task& task, const AttemptState& attempt, Time start, Duration estimate);
    void startHeads(const State& state, Plan& plan);
    void blockQueuesSharing(const Catalog& catalog, PartitionId partition);
    bool queueAhead(const State& state, const TaskState& head, Plan& plan);
    void recallToIdleEndpoints(const State& state, Plan& plan);
    void explainWaits(const State& state, Plan& plan);

    // backfill.cpp
    void backfill(const State& state, Plan& plan);

    [[nodiscard]] bool reserves() const { return backfill_ >= Backfill::InOrder; }

    Backfill backfill_;
    Rule headRule_;
    std::vector<PartitionQueue> queues_;
    /// The index in `queues_` of each partition's queue, plus 1; the first is for tasks that name none.
    std::vector<std::uint32_t> queueNumbers_;
    std::vector<std::uint8_t> blocked_;        ///< As `queueNumbers_`: a head that does not fit could use its nodes.
    absl::btree_map<TaskId, Waiting> waiting_; ///< Half the size of a hash table, in a very long queue.
    std::uint64_t admitted_ = 0;
    std::vector<TaskId> unexplained_;                  ///< Those to be told in the next pass why they wait.
    std::vector<std::pair<TaskId, Waiting>> setAside_; ///< Until the end of the pass.
    Reservations reservations_;
    bool ruled_ = false; ///< The cluster has limits or closures.
    HeldTasks held_;
    absl::flat_hash_map<TaskId, Waiting> whileHeld_;
};

} // namespace signalbox
