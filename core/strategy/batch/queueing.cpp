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

} // namespace

QueueingStrategy::Queue& QueueingStrategy::queueOf(PartitionId partition) {
    const auto found = std::ranges::find(queues_, partition, &Queue::partition);
    return found != queues_.end() ? *found : queues_.emplace_back(Queue{.partition = partition});
}

void QueueingStrategy::admit(const State& state, const TaskState& task) {
    const Duration length = estimate(state, task.task);
    RankedQueue::Entry entry{{rank(state, task.task, length), admitted_++}, task.task.id, {task.task.request, length}};
    waiting_.emplace(entry.task, Waiting{entry.key, length});
    newlyAdmitted_.push_back(entry.task);
    Queue& queue = queueOf(task.task.partition);
    if (backfill_ == Backfill::ShortestFirst) {
        queue.byEstimate.insert({{length.count(), entry.key.serial}, entry.task, entry.need});
        entry.need.estimate = task.task.timeLimit;
    }
    queue.byRank.insert(entry);
}

void QueueingStrategy::remove(const Task& task, const RankedQueue* takenFrom) {
    const Waiting waiting = waiting_.extract(task.id).mapped();
    Queue& queue = queueOf(task.partition);
    if (takenFrom != &queue.byRank) {
        queue.byRank.erase(waiting.key);
    }
    if (backfill_ == Backfill::ShortestFirst && takenFrom != &queue.byEstimate) {
        queue.byEstimate.erase({waiting.estimate.count(), waiting.key.serial});
    }
}

void QueueingStrategy::withdraw(const State& /*state*/, const TaskState& task) {
    remove(task.task);
}

void QueueingStrategy::rerank(const State& state) {
    for (Queue& queue : queues_) {
        std::vector<RankedQueue::Entry> entries = queue.byRank.takeAll();
        for (RankedQueue::Entry& entry : entries) {
            Waiting& waiting = waiting_[entry.task];
            entry.key.rank = rank(state, state.tasks[entry.task].task, waiting.estimate);
            waiting.key = entry.key;
        }
        std::ranges::sort(entries, {}, &RankedQueue::Entry::key);
        for (const RankedQueue::Entry& entry : entries) {
            queue.byRank.insert(entry);
        }
    }
}

void QueueingStrategy::track(AttemptId attempt, Time start, Duration estimate) {
    if (reserves()) {
        const Time end = after(start, estimate);
        byEnd_.emplace(std::pair(end, attempt), Running{start, estimate});
        ends_.emplace(attempt, end);
    }
}

void QueueingStrategy::adopt(const State& state, const TaskState& task, const AttemptState& attempt) {
    track(attempt.id, std::min(attempt.since, state.now), estimate(state, task.task));
}

void QueueingStrategy::released(const State& /*state*/, const TaskState& /*task*/, const AttemptState& attempt,
                                Exit /*exit*/) {
    if (const auto end = ends_.find(attempt.id); end != ends_.end()) {
        byEnd_.erase({end->second, attempt.id});
        ends_.erase(end);
    }
}

void QueueingStrategy::start(const State& state, TaskId id, Allocation allocation, const Choice& choice, Plan& plan) {
    plan.start(id, std::move(allocation), choice);
    const TaskState& task = state.tasks[id];
    track(task.attempts.back().id, state.now, started(state, task.task, waiting_.at(id).estimate));
}

void QueueingStrategy::plan(const State& state, Plan& plan) {
    if (!waiting_.empty()) {
        reviseOverdue(state);
        startHeads(state, plan);
        if (backfill_ != Backfill::None && !reservations_.empty()) {
            const bool onLimits = backfillsOnLimits(state, state.tasks[reservations_.front().task].task);
            for (Queue& queue : queues_) {
                backfillFrom(state, queue, onLimits, plan);
            }
        }
        if (plan.explained()) {
            explainNewlyAdmitted(state, plan);
        }
    }
    newlyAdmitted_.clear();
    recallToIdleEndpoints(state, plan);
}

void QueueingStrategy::reviseOverdue(const State& state) {
    for (auto next = byEnd_.begin(); next != byEnd_.end() && next->first.first <= state.now;) {
        const auto [oldEnd, attempt] = next->first;
        Running running = next->second;
        const Task& task = state.tasks[attempt.task].task;
        const Time end = after(running.start, revise(state, task, running.firstEstimate, running.revisions++));
        if (end <= oldEnd) {
            ++next;
            continue;
        }
        byEnd_.erase(next);
        byEnd_.emplace(std::pair(end, attempt), running);
        ends_[attempt] = end;
        next = byEnd_.lower_bound({oldEnd, attempt});
    }
}

void QueueingStrategy::startHeads(const State& state, Plan& plan) {
    reservations_.clear();
    for (Queue& queue : queues_) {
        queue.blocked = false;
    }
    while (true) {
        Queue* first = nullptr;
        for (Queue& queue : queues_) {
            if (!queue.blocked && !queue.byRank.empty() &&
                (first == nullptr || queue.byRank.front().key < first->byRank.front().key)) {
                first = &queue;
            }
        }
        if (first == nullptr) {
            return;
        }
        const TaskState& head = state.tasks[first->byRank.front().task];
        if (std::optional<Allocation> allocation = place(state, state.room, head)) {
            start(state, head.task.id, std::move(*allocation), {.rule = headRule_}, plan);
            remove(head.task);
            continue;
        }
        if (queueAhead(state, head, plan)) {
            remove(head.task);
            continue;
        }
        reserve(state, head, plan);
        for (Queue& queue : queues_) {
            queue.blocked =
                queue.blocked || &queue == first || shareNodes(*state.catalog, first->partition, queue.partition);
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
            track(head.attempts.back().id, state.now, waiting_.at(head.task.id).estimate);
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
            QueueingStrategy::released(state, task, *attempt, Exit::Withdrawn);
            plan.recall(task.task.id);
            plan.start(task.task.id, std::move(*allocation), {.rule = Rule::FellIdle});
            track(task.attempts.back().id, state.now, started(state, task.task, estimate(state, task.task)));
        }
    }
}

void QueueingStrategy::reserve(const State& state, const TaskState& head, Plan& plan) {
    Reservation reservation{.task = head.task.id};
    Capacity& future = plan.scratchRoom();
    absl::InlinedVector<const Allocation*, 32> freed;
    for (auto next = byEnd_.begin(); next != byEnd_.end();) {
        const Time end = std::max(next->first.first, state.now);
        if (const AttemptState* attempt = state.tasks.find(next->first.second); attempt->holdsRoom()) {
            future.refund(*freed.emplace_back(&attempt->allocation));
        }
        // Tasks that end at the same time all count towards the spare room. Those without an estimate are freed one at
        // a time: otherwise the whole cluster would look spare, and later tasks could delay the head for ever.
        if (++next != byEnd_.end() && next->first.first <= end && end != never) {
            continue;
        }
        if (const std::optional<Allocation> allocation = place(state, future, head)) {
            reservation.at = end;
            for (const Share& share : allocation->shares) {
                reservation.spare.emplace_back(share.node, future.free(share.node) - share.held);
            }
            break;
        }
    }
    for (const Allocation* allocation : freed) {
        future.charge(*allocation);
    }
    if (plan.explained()) {
        plan.wait(head.task.id, shortOfRoom(state, head.task, reservation.at));
    }
    reservations_.push_back(std::move(reservation));
}

void QueueingStrategy::backfillFrom(const State& state, Queue& queue, bool onLimits, Plan& plan) {
    if (queue.byRank.empty()) {
        return;
    }
    // A task may fit only if the partition has its request free; and, if it outlasts the first reservation, has it free
    // beside that reservation.
    Resources free;
    Resources freeForLong;
    Duration window = forever;
    const auto measureRoom = [&] {
        free = freeForLong = state.room.free(queue.partition);
        if (reserves()) {
            const Reservation& first = reservations_.front();
            window = first.at - state.now;
            for (const auto& [node, spare] : first.spare) {
                if ((*state.catalog)[state.catalog->endpointOf(node)].inPartition(queue.partition)) {
                    freeForLong -= state.room.free(node) - eachMin(state.room.free(node), spare);
                }
            }
        }
    };
    const auto mayFit = [&](const RankedQueue::Need& need) {
        return need.estimate <= window ? free.covers(need.request) : freeForLong.covers(need.request);
    };
    RankedQueue& candidates = backfill_ == Backfill::ShortestFirst && !onLimits ? queue.byEstimate : queue.byRank;
    const Task& head = state.tasks[reservations_.front().task].task;
    measureRoom();
    candidates.takeIf(mayFit, [&](const RankedQueue::Entry& entry) {
        const TaskState& task = state.tasks[entry.task];
        const Duration length =
            onLimits ? task.task.timeLimit : backfillLength(state, task.task, entry.need.estimate, head);
        if (!mayFit({task.task.request, length}) || !tryBackfill(state, task, length, plan)) {
            return false;
        }
        remove(task.task, &candidates);
        measureRoom();
        return true;
    });
}

bool QueueingStrategy::tryBackfill(const State& state, const TaskState& task, Duration length, Plan& plan) {
    const Time end = after(state.now, length);
    const auto outlasts = [&](const Reservation& reservation) { return end > reservation.at || end == never; };
    absl::flat_hash_map<NodeId, Resources> caps;
    for (const Reservation& reservation : reservations_) {
        if (outlasts(reservation)) {
            caps.insert(reservation.spare.begin(), reservation.spare.end());
        }
    }
    std::optional<Allocation> allocation = place(state, state.room, task, {.caps = &caps});
    if (!allocation) {
        return false;
    }
    for (Reservation& reservation : reservations_) {
        for (auto& [node, spare] : reservation.spare) {
            const auto* share = std::ranges::find(allocation->shares, node, &Share::node);
            if (share != allocation->shares.end() && outlasts(reservation)) {
                spare -= share->held;
            }
        }
    }
    start(state, task.task.id, std::move(*allocation),
          {.rule = reserves() ? Rule::Backfilled : Rule::FirstThatFits, .other = reservations_.front().task}, plan);
    return true;
}

void QueueingStrategy::explainNewlyAdmitted(const State& state, Plan& plan) {
    for (const TaskId id : newlyAdmitted_) {
        if (!waiting_.contains(id) || std::ranges::count(reservations_, id, &Reservation::task) > 0) {
            continue;
        }
        const Task& task = state.tasks[id].task;
        const Reservation& ahead = *std::ranges::find_if(reservations_, [&](const Reservation& reservation) {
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
