// How a queueing strategy finds the tasks that may start ahead of a head that does not fit.

#include "core/strategy/batch/queueing.h"

#include <queue>

namespace signalbox {

/// Tries one partition's tasks in order. It follows each bin only as far as its next task that may fit.
class QueueingStrategy::BackfillSearch {
public:
    BackfillSearch(QueueingStrategy& strategy, const State& state, Plan& plan)
        : strategy_(strategy), reservations_(strategy.reservations_), state_(state), plan_(plan),
          head_(state.tasks[reservations_.all().front().task].task),
          onLimits_(strategy.backfillsOnLimits(state, head_)) {}

    void run(PartitionQueue& queue) {
        queue_ = &queue;
        measureRoom();
        cursors_.clear();
        state_.visits += queue.bins().size();
        for (std::size_t bin = 0; bin < queue.bins().size(); ++bin) {
            if (!queue.bins()[bin].byRank.empty() && !advance(cursors_.emplace_back(bin), nullptr)) {
                cursors_.pop_back();
            }
        }
        while (!turns_.empty()) {
            const auto [key, index] = turns_.top();
            turns_.pop();
            const std::uint64_t admitted = strategy_.admitted_;
            tryToStart(cursors_[index]);
            // A task that was admitted in place of the one that started may stand anywhere in the same bin.
            advance(cursors_[index], strategy_.admitted_ == admitted ? &key : nullptr);
        }
    }

private:
    using Need = RankedQueue::Need;
    using Turn = std::pair<RankedQueue::Key, std::size_t>; ///< With the index of its cursor.
    struct Cursor {
        explicit Cursor(std::size_t bin) : bin(bin) {}

        std::size_t bin;
        RankedQueue::Entry next;
        absl::InlinedVector<Need, 2> failures; ///< No task of the bin fits that needs as much, for as long.
        int tooLong = 0;                       ///< Tasks that would fit by their estimates, but not by their lengths.
    };
    /// After so many, each further one rules out the tasks of its bin that ask for as much, for as long. Otherwise each
    /// pass could try most of a long queue.
    static constexpr int mostTooLong = 64;

    /// A task may fit only if the partition has its request free; and, if it outlasts the first reservation, has it
    /// free beside that reservation.
    void measureRoom() {
        free_ = freeForLong_ = state_.room.free(queue_->partition());
        if (strategy_.reserves()) {
            const Reservations::Reservation& first = reservations_.all().front();
            window_ = first.at - state_.now;
            for (const auto& [node, spare] : first.spare) {
                if ((*state_.catalog)[state_.catalog->endpointOf(node)].inPartition(queue_->partition())) {
                    freeForLong_ -= state_.room.free(node) - eachMin(state_.room.free(node), spare);
                }
            }
        }
    }

    [[nodiscard]] bool mayFit(const Cursor& cursor, const Need& need) const {
        return (need.estimate <= window_ ? free_ : freeForLong_).covers(need.request) &&
               std::ranges::none_of(cursor.failures, [&](const Need& failed) {
                   return need.estimate >= failed.estimate && need.request.covers(failed.request);
               });
    }

    /// Gives the bin its next turn. False if it has no further task that may fit.
    bool advance(Cursor& cursor, const RankedQueue::Key* after) {
        PartitionQueue::Bin& bin = queue_->bins()[cursor.bin];
        RankedQueue& tasks = strategy_.backfill_ == Backfill::ShortestFirst && !onLimits_ ? bin.byEstimate : bin.byRank;
        std::uint64_t looked = 0;
        const std::optional<RankedQueue::Entry> next = tasks.find(
            [&](const Need& need) {
                ++looked;
                return mayFit(cursor, need);
            },
            after);
        state_.visits += 1 + looked;
        if (next) {
            cursor.next = *next;
            turns_.emplace(next->key, &cursor - cursors_.data());
        }
        return next.has_value();
    }

    void tryToStart(Cursor& cursor) {
        state_.visits += 10;
        if (!mayFit(cursor, cursor.next.need)) {
            return;
        }
        const TaskState& task = state_.tasks[cursor.next.task];
        if (strategy_.holdIfBarred(state_, task, plan_)) {
            return;
        }
        const Duration length = onLimits_
                                    ? task.task.timeLimit
                                    : strategy_.backfillLength(state_, task.task, cursor.next.need.estimate, head_);
        if (!mayFit(cursor, {task.task.request, length})) {
            if (++cursor.tooLong > mostTooLong) {
                cursor.failures.push_back(cursor.next.need);
            }
            return;
        }
        const Time end = after(state_.now, length);
        Limits limits{.caps = reservations_.capsUntil(end)};
        std::optional<Allocation> allocation = place(state_, state_.room, task);
        const bool fitsIfShort = allocation.has_value();
        if (allocation && !limits.caps.empty()) {
            allocation = place(state_, state_.room, task, limits);
        }
        if (!allocation) {
            // An endpoint that is blocked for this task's function may take another's.
            if (state_.blocks.empty()) {
                cursor.failures.push_back({task.task.request, fitsIfShort ? shortestAsCapped(end) : Duration{}});
            }
            return;
        }
        if (strategy_.ruled_) {
            // What is closed depends on the task's own limit and reservation, so a failure says nothing of the others.
            limits.caps = strategy_.held_.withClosedNodes(state_, task.task, limits.caps);
            if (allocation = place(state_, state_.room, task, limits); !allocation) {
                return;
            }
        }
        const Choice choice{.rule = strategy_.reserves() ? Rule::Backfilled : Rule::FirstThatFits, .other = head_.id};
        if (const AttemptState* attempt =
                strategy_.start(state_, task, limits, std::move(*allocation), choice, plan_)) {
            reservations_.take(attempt->allocation, end);
            measureRoom();
        }
    }

    /// The least length at which a task would outlast the same reservations as one that ends at `end`.
    [[nodiscard]] Duration shortestAsCapped(Time end) const {
        Duration least{};
        for (const Reservations::Reservation& reservation : reservations_.all()) {
            if (reservation.outlastedBy(end)) {
                least = std::max(least, reservation.at == never ? forever : reservation.at - state_.now + Duration(1));
            }
        }
        return least;
    }

    QueueingStrategy& strategy_;
    Reservations& reservations_;
    const State& state_;
    Plan& plan_;
    const Task& head_;
    bool onLimits_;
    PartitionQueue* queue_ = nullptr;
    Resources free_;
    Resources freeForLong_;
    Duration window_ = forever;
    absl::InlinedVector<Cursor, 8> cursors_;
    std::priority_queue<Turn, absl::InlinedVector<Turn, 8>, std::greater<>> turns_;
};

void QueueingStrategy::backfill(const State& state, Plan& plan) {
    BackfillSearch search(*this, state, plan);
    for (PartitionQueue& queue : queues_) {
        if (!queue.empty()) {
            queue.tidy();
            search.run(queue);
        }
    }
}

} // namespace signalbox
