#pragma once

#include "core/strategy/batch/line.h"
#include "core/strategy/strategy.h"

#include <absl/container/btree_map.h>

namespace signalbox {

inline constexpr std::string_view batchFamily = "batch queues";

/// What may pass a task that does not fit.
enum class Passing : std::uint8_t {
    None,
    Any,
    /// Those that will not delay it, tried in queue order.
    Backfill,
    /// The same, tried shortest estimate first.
    ShortestBackfill,
};

/// The frame of the batch strategies: tasks start from the head of a ranked queue while they fit.
///
/// Each partition has its own queue. A head that does not fit holds up only the queues whose nodes it could use. Under
/// backfilling it gets a reservation at the earliest time that running tasks' estimates allow, made afresh each pass.
/// Where an endpoint submits ahead, such a head joins that endpoint's queue instead, up to `max_submitted`.
class QueueingStrategy : public Strategy {
public:
    QueueingStrategy(Passing passing, Rule headRule) : passing_(passing), headRule_(headRule) {}

    void admit(const State& state, const TaskState& task) override;
    void withdraw(const State& state, const TaskState& task) override;
    void adopt(const State& state, const TaskState& task, const AttemptState& attempt) override;
    void released(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) override;
    void plan(const State& state, Plan& plan) override;

protected:
    /// How long the task is expected to run, asked once as it joins the queue.
    [[nodiscard]] virtual Duration estimate(const State& /*state*/, const Task& task) const { return task.timeLimit; }
    /// A longer estimate for a task that has outlived `revisions` + 1 of them. No longer one means there is none.
    [[nodiscard]] virtual Duration revise(const State& /*state*/, const Task& /*task*/, Duration first,
                                          int /*revisions*/) const {
        return first;
    }
    /// Smaller goes first; ties go in order of admission.
    [[nodiscard]] virtual std::int64_t rank(const State& /*state*/, const Task& task, Duration /*estimate*/) const {
        return task.arrival.time_since_epoch().count();
    }
    /// How long a task that wants to pass `head` is taken to run: at least its estimate.
    [[nodiscard]] virtual Duration lengthWhenPassing(const State& /*state*/, const Task& /*task*/, Duration estimate,
                                                     const Task& /*head*/) const {
        return estimate;
    }
    /// Asked on each pass in which `head` does not fit. If true, tasks pass it as under Passing::Backfill, on their
    /// limits.
    virtual bool insistsOnLimits(const State& /*state*/, const Task& /*head*/) { return false; }
    /// Tells of a start, and asks how long reservations should expect the task to hold its room.
    virtual Duration started(const State& /*state*/, const Task& /*task*/, Duration estimate) { return estimate; }

    /// Asks every waiting task's rank again.
    void rerank(const State& state);
    [[nodiscard]] std::size_t waitingCount() const { return tickets_.size(); }

private:
    struct Queue {
        PartitionId partition;
        Line byRank;     ///< Under Passing::ShortestBackfill it holds limits in place of estimates.
        Line byEstimate; ///< Only under Passing::ShortestBackfill.
        bool heldUp = false;
    };
    struct Ticket {
        Line::Key key;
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
    void remove(const Task& task);
    void start(const State& state, TaskId id, Allocation allocation, const Choice& choice, Plan& plan);
    void track(AttemptId attempt, Time start, Duration estimate);
    void reviseOverdue(const State& state);
    void startHeads(const State& state, Plan& plan);
    bool queueAhead(const State& state, const TaskState& head, Plan& plan);
    void recallToIdleEndpoints(const State& state, Plan& plan);
    void reserve(const State& state, const TaskState& head, Plan& plan);
    void pass(const State& state, Queue& queue, bool onLimits, Plan& plan);
    bool tryPassing(const State& state, const TaskState& task, Duration length, Plan& plan);
    void explainFresh(const State& state, Plan& plan);

    [[nodiscard]] bool backfills() const { return passing_ >= Passing::Backfill; }

    Passing passing_;
    Rule headRule_;
    std::vector<Queue> queues_;
    absl::btree_map<TaskId, Ticket> tickets_; ///< Half the size of a hash table, in a very long queue.
    std::uint64_t admitted_ = 0;
    std::vector<TaskId> fresh_;
    std::vector<Reservation> reservations_;
    absl::btree_map<std::pair<Time, AttemptId>, Running> byEnd_;
    absl::flat_hash_map<AttemptId, Time> ends_;
};

} // namespace signalbox
