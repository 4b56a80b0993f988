#pragma once

#include "core/strategy/batch/ranked_queue.h"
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
class QueueingStrategy : public Strategy {
public:
    QueueingStrategy(Backfill backfill, Rule headRule) : backfill_(backfill), headRule_(headRule) {}

    void admit(const State& state, const TaskState& task) override;
    void withdraw(const State& state, const TaskState& task) override;
    void adopt(const State& state, const TaskState& task, const AttemptState& attempt) override;
    void released(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) override;
    void plan(const State& state, Plan& plan) override;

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

    /// Calls rank() again for every waiting task.
    void rerank(const State& state);
    [[nodiscard]] std::size_t waitingCount() const { return waiting_.size(); }

private:
    struct Queue {
        PartitionId partition;
        RankedQueue byRank;     ///< Under Backfill::ShortestFirst it holds limits in place of estimates.
        RankedQueue byEstimate; ///< Only under Backfill::ShortestFirst.
        bool blocked = false;
    };
    struct Waiting {
        RankedQueue::Key key;
        Duration estimate{};
    };
    struct Running {
        Time start;
        Duration firstEstimate{};
        int revisions = 0;
    };
    struct Reservation {
        TaskId task;
        Time at = never;
        /// On each of its nodes, what will be left over when it starts.
        absl::InlinedVector<std::pair<NodeId, Resources>, 1> spare;
    };

    Queue& queueOf(PartitionId partition);
    /// `takenFrom` is a list that erases the task itself.
    void remove(const Task& task, const RankedQueue* takenFrom = nullptr);
    void start(const State& state, TaskId id, Allocation allocation, const Choice& choice, Plan& plan);
    void track(AttemptId attempt, Time start, Duration estimate);
    void reviseOverdue(const State& state);
    void startHeads(const State& state, Plan& plan);
    bool queueAhead(const State& state, const TaskState& head, Plan& plan);
    void recallToIdleEndpoints(const State& state, Plan& plan);
    void reserve(const State& state, const TaskState& head, Plan& plan);
    void backfillFrom(const State& state, Queue& queue, bool onLimits, Plan& plan);
    bool tryBackfill(const State& state, const TaskState& task, Duration length, Plan& plan);
    void explainNewlyAdmitted(const State& state, Plan& plan);

    [[nodiscard]] bool reserves() const { return backfill_ >= Backfill::InOrder; }

    Backfill backfill_;
    Rule headRule_;
    std::vector<Queue> queues_;
    absl::btree_map<TaskId, Waiting> waiting_; ///< Half the size of a hash table, in a very long queue.
    std::uint64_t admitted_ = 0;
    std::vector<TaskId> newlyAdmitted_;
    std::vector<Reservation> reservations_;
    absl::btree_map<std::pair<Time, AttemptId>, Running> byEnd_;
    absl::flat_hash_map<AttemptId, Time> ends_;
};

} // namespace signalbox
