#include "core/strategy/batch/queueing.h"

namespace signalbox {
namespace {

bool shareNodes(const Catalog& catalog, PartitionId a, PartitionId b) {
    return !a || !b || std::ranges::any_of(catalog.members(a), [&](EndpointId endpoint) {
        return catalog[endpoint].inPartition(b);
    });
}

WaitReason shortOfRoom(const State& state, const Task& task, Time until = never) {
    return {.cause = WaitCause::Resources,
            .resource = scarcest(task.request, state.room.free(task.partition)),
            .until = until};
}

bool fitsAnotherEndpoint(const State& state, const TaskState& task, EndpointId endpoint) {
    return std::ranges::any_of(state.endpoints.ids(), [&](EndpointId other) {
        return other != endpoint && state.accepts(other, task.task) && fitsEndpoint(state, task, other);
    });
}

std::size_t slotOfPartition(PartitionId partition) {
    return partition ? partition.index() + 1 : 0;
}

} // namespace

PartitionQueue& QueueingStrategy::queueOf(PartitionId partition) {
    queueNumbers_.resize(std::max(queueNumbers_.size(), slotOfPartition(partition) + 1));
    std::uint32_t& number = queueNumbers_[slotOfPartition(partition)];
    if (number == 0) {
        queues_.emplace_back(partition);
        number = static_cast<std::uint32_t>(queues_.size());
    }
    return queues_[number - 1];
}

void QueueingStrategy::admit(const State& state, const TaskState& task) {
    const Duration length = estimate(state, task.task);
    enqueue(state, task.task, {{rank(state, task.task, length), admitted_++}, length, task.wide});
    unexplained_.push_back(task.task.id);
}

void QueueingStrategy::enqueue(const State& state, const Task& task, const Waiting& waiting) {
    waiting_.emplace(task.id, waiting);
    const bool shortestFirst = backfill_ == Backfill::ShortestFirst;
    const RankedQueue::Entry byEstimate{
        {waiting.estimate.count(), waiting.key.serial}, task.id, {task.request, waiting.estimate}};
    // Such a strategy goes by rank only when it backfills on limits.
    const RankedQueue::Entry byRank{
        waiting.key, task.id, {task.request, shortestFirst ? task.timeLimit : waiting.estimate}};
    queueOf(task.partition)
        .insert(PartitionQueue::shapeOf(state, task, waiting.wide), byRank, shortestFirst ? &byEstimate : nullptr);
}

QueueingStrategy::Waiting QueueingStrategy::remove(const State& state, const Task& task) {
    const Waiting waiting = waiting_.extract(task.id).mapped();
    const RankedQueue::Key byEstimate{waiting.estimate.count(), waiting.key.serial};
    queueOf(task.partition)
        .erase(PartitionQueue::shapeOf(state, task, waiting.wide), waiting.key,
               backfill_ == Backfill::ShortestFirst ? &byEstimate : nullptr);
    return waiting;
}

void QueueingStrategy::withdraw(const State& state, const TaskState& task) {
    if (ruled_ && held_.forget(task.task.id)) {
        whileHeld_.erase(task.task.id);
    } else {
        remove(state, task.task);
    }
}

bool QueueingStrategy::holdIfBarred(const State& state, const TaskState& task, Plan& plan) {
    const bool held = ruled_ && held_.holdIfBarred(state, task, waiting_.at(task.task.id).key, plan);
    if (held) {
        whileHeld_.emplace(task.task.id, remove(state, task.task));
    }
    return held;
}

void QueueingStrategy::requeueReleased(const State& state) {
    for (const TaskId id : held_.release(state)) {
        const Task& task = state.tasks[id].task;
        Waiting waiting = whileHeld_.extract(id).mapped();
        waiting.key.rank = rank(state, task, waiting.estimate);
        enqueue(state, task, waiting);
        unexplained_.push_back(id);
    }
}

void QueueingStrategy::rerank(const State& state) {
    state.visits += 8 * waiting_.size();
    for (PartitionQueue& queue : queues_) {
        queue.rerank([&](const RankedQueue::Entry& entry) {
            Waiting& waiting = waiting_[entry.task];
            return waiting.key.rank = rank(state, state.tasks[entry.task].task, waiting.estimate);
        });
    }
}

void QueueingStrategy::track(const State& state, const Task& task, const AttemptState& attempt, Time start,
                             Duration estimate) {
    if (UsageLimits::applyIn(state)) {
        held_.started(state, task, attempt);
    }
    if (reserves()) {
        reservations_.track(attempt, start, estimate);
    }
}

void QueueingStrategy::adopt(const State& state, const TaskState& task, const AttemptState& attempt) {
    track(state, task.task, attempt, std::min(attempt.since, state.now), estimate(state, task.task));
}

void QueueingStrategy::released(const State& state, const TaskState& task, const AttemptState& attempt, Exit /*exit*/) {
    reservations_.forget(attempt.id);
    if (UsageLimits::applyIn(state)) {
        held_.ended(state, task.task, attempt);
    }
}

const AttemptState* QueueingStrategy::start(const State& state, const TaskState& task, const Limits& limits,
                                            Allocation allocation, Choice choice, Plan& plan) {
    const Waiting waiting = remove(state, task.task);
    if (!choose(state, task, limits, allocation, choice, plan)) {
        setAside_.emplace_back(task.task.id, waiting);
        return nullptr;
    }
    if (ruled_ && held_.holdIfBarred(state, task, waiting.key, allocation, plan)) {
        whileHeld_.emplace(task.task.id, waiting);
        return nullptr;
    }
    plan.start(task.task.id, std::move(allocation), choice);
    track(state, task.task, task.attempts.back(), state.now, started(state, task.task, waiting.estimate));
    dequeued(state, task);
    return &task.attempts.back();
}

void QueueingStrategy::move(const State& state, const TaskState& task, Allocation allocation, const Choice& choice,
                            Plan& plan) {
    QueueingStrategy::released(state, task, *task.current(), Exit::Withdrawn);
    plan.recall(task.task.id);
    reservations_.take(allocation, never);
    plan.start(task.task.id, std::move(allocation), choice);
    track(state, task.task, task.attempts.back(), state.now, started(state, task.task, estimate(state, task.task)));
}

void QueueingStrategy::plan(const State& state, Plan& plan) {
    if (plan.explained()) {
        // A head that is overtaken loses its reservation, and waits for another reason.
        std::ranges::transform(reservations_.all(), std::back_inserter(unexplained_), &Reservations::Reservation::task);
    }
    reservations_.clear();
    if (ruled_ = HeldTasks::applyIn(state); ruled_) {
        requeueReleased(state);
    }
    if (!waiting_.empty()) {
        reservations_.reviseOverdue(state, [&](const Task& task, Duration first, int revisions) {
            return revise(state, task, first, revisions);
        });
        startHeads(state, plan);
        if (backfill_ != Backfill::None && !reservations_.all().empty()) {
            backfill(state, plan);
        }
        if (plan.explained()) {
            explainWaits(state, plan);
        }
        for (const auto& [id, waiting] : setAside_) {
            enqueue(state, state.tasks[id].task, waiting);
        }
        setAside_.clear();
    }
    unexplained_.clear();
    recallToIdleEndpoints(state, plan);
}

void QueueingStrategy::startHeads(const State& state, Plan& plan) {
    blocked_.assign(state.catalog->partitions().size() + 1, 0);
    while (true) {
        const PartitionQueue* first = nullptr;
        state.visits += queues_.size() / 4;
        for (const PartitionQueue& queue : queues_) {
            if (!queue.empty() && blocked_[slotOfPartition(queue.partition())] == 0 &&
                (first == nullptr || queue.front().key < first->front().key)) {
                first = &queue;
            }
        }
        if (first == nullptr) {
            return;
        }
        const TaskState& head = state.tasks[first->front().task];
        if (holdIfBarred(state, head, plan)) {
            continue;
        }
        const Limits open{.caps = ruled_ ? held_.withClosedNodes(state, head.task) : std::span<const NodeRoom>()};
        if (std::optional<Allocation> allocation = place(state, state.room, head, open)) {
            start(state, head, open, std::move(*allocation), {.rule = headRule_}, plan);
        } else if (!queueAhead(state, head, plan)) {
            const Time at = reservations_.add(state, plan.scratchRoom(), head, open).at;
            if (plan.explained()) {
                plan.wait(head.task.id, shortOfRoom(state, head.task, at));
            }
            blockQueuesSharing(*state.catalog, head.task.partition);
        }
    }
}

void QueueingStrategy::blockQueuesSharing(const Catalog& catalog, PartitionId partition) {
    if (!partition || catalog.members(partition).size() == catalog.endpoints().size()) {
        std::ranges::fill(blocked_, 1);
        return;
    }
    blocked_[slotOfPartition({})] = blocked_[slotOfPartition(partition)] = 1;
    for (const EndpointId endpoint : catalog.members(partition)) {
        for (const PartitionId other : catalog[endpoint].partitionIds) {
            blocked_[slotOfPartition(other)] = 1;
        }
    }
}

bool QueueingStrategy::queueAhead(const State& state, const TaskState& head, Plan& plan) {
    for (const EndpointId id : state.batchEndpoints) {
        const EndpointState& endpoint = state.endpoints[id];
        if (!state.submitsAhead(id) ||
            endpoint.active.size() + endpoint.queued >= (*state.catalog)[id].access.maxSubmitted ||
            !state.accepts(id, head.task) || !fitsEndpoint(state, head, id)) {
            continue;
        }
        // Later tasks that start elsewhere overtake one that is queued here. So a task that could go elsewhere is
        // queued here only while the queue is shorter than the list of active attempts.
        if (endpoint.queued < endpoint.active.size() || !fitsAnotherEndpoint(state, head, id)) {
            const FinishEstimate prospect = estimateFinish(state, head.task, id);
            plan.queueAt(head.task.id, prospect, Shortlist().choice(headRule_, prospect));
            track(state, head.task, head.attempts.back(), state.now, remove(state, head.task).estimate);
            dequeued(state, head);
            return true;
        }
    }
    return false;
}

void QueueingStrategy::recallToIdleEndpoints(const State& state, Plan& plan) {
    for (const EndpointId id : state.batchEndpoints) {
        const Fifo<AttemptId>& queue = state.endpoints[id].queue;
        // A recall may drop the queue's last entry, which leaves the earlier ones where they are.
        for (std::size_t i = queue.size(); state.endpoints[id].queued > 0 && i-- > 0;) {
            const AttemptState* attempt = state.tasks.find(queue[i]);
            if (attempt == nullptr || attempt->phase != AttemptPhase::Queued) {
                continue;
            }
            const TaskState& task = state.tasks[attempt->id.task];
            std::optional<Allocation> allocation = place(state, state.room, task, {.awayFromOwnAttempts = true});
            if (!allocation || task.attempts.size() > 1 || task.phase != SchedulingPhase::Placed) {
                break;
            }
            move(state, task, std::move(*allocation), {.rule = Rule::FellIdle}, plan);
        }
    }
}

void QueueingStrategy::explainWaits(const State& state, Plan& plan) {
    using Reservation = Reservations::Reservation;
    for (const TaskId id : unexplained_) {
        if (!waiting_.contains(id) || std::ranges::count(reservations_.all(), id, &Reservation::task) > 0) {
            continue;
        }
        const Task& task = state.tasks[id].task;
        const Reservation& ahead = *std::ranges::find_if(reservations_.all(), [&](const Reservation& reservation) {
            return shareNodes(*state.catalog, task.partition, state.tasks[reservation.task].task.partition);
        });
        if (backfill_ == Backfill::None) {
            plan.wait(id, {.cause = WaitCause::Behind, .other = ahead.task});
        } else if (reserves() && place(state, state.room, state.tasks[id])) {
            plan.wait(id, {.cause = WaitCause::Reservation, .other = ahead.task, .until = ahead.at});
        } else {
            plan.wait(id, shortOfRoom(state, task));
        }
    }
}

} // namespace signalbox
