#include "core/strategy/plan.h"

#include "core/strategy/leases.h"
#include "core/strategy/placement.h"
#include "core/strategy/startup.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

[[noreturn]] void refuseStep(TaskId task, std::string_view fault) {
    throw InvalidPlan(
        fmt::format("The strategy's plan for the task in row {} is invalid: {}.", task.index() + 1, fault));
}

void checkAllocation(const State& state, const Task& task, const Allocation& allocation) {
    Resources given;
    for (const Share& share : allocation.shares) {
        if (share.node.index() >= state.catalog->nodeCount() || !share.held.covers({}) || share.farMemory < Bytes{}) {
            refuseStep(task.id, "a share of its allocation is malformed");
        }
        given += share.held + Resources{.memory = share.farMemory};
    }
    if (allocation.shares.empty() || !given.covers(task.request)) {
        refuseStep(task.id, "its allocation is smaller than its request");
    }
    if (state.functionOf(task).training && (allocation.servers() == 0 || allocation.workers() == 0)) {
        refuseStep(task.id, "a training job needs a server and a worker");
    }
}

/// The endpoint of an attempt that starts in this allocation.
EndpointId checkedEndpoint(const State& state, const Task& task, const Allocation& allocation) {
    checkAllocation(state, task, allocation);
    for (const Share& share : allocation.shares) {
        if (!state.accepts(state.catalog->endpointOf(share.node), task)) {
            refuseStep(task.id, "its endpoint cannot take it");
        }
    }
    return state.catalog->endpointOf(allocation.shares.front().node);
}

} // namespace

void Plan::Steps::clear() {
    stops.clear();
    cancellations.clear();
    resizes.clear();
    bindings.clear();
    waits.clear();
    samples.clear();
    warnings.clear();
}

TaskState& Plan::require(TaskId id, SchedulingPhase phase) {
    TaskState* task = id ? state_.tasks.find(id) : nullptr;
    if (task == nullptr || (task->phase != phase && id != backupOf_)) {
        refuseStep(id, phase == SchedulingPhase::Waiting ? "it is not waiting" : "it is not placed");
    }
    return *task;
}

AttemptState& Plan::addAttempt(TaskState& task, EndpointId endpoint) {
    AttemptState& attempt = task.attempts.emplace_back();
    attempt.id = {task.task.id, ++task.attemptsMade};
    attempt.endpoint = endpoint;
    attempt.kind = task.task.id == std::exchange(backupOf_, {}) ? AttemptKind::Backup : task.nextKind;
    attempt.bound = attempt.filesDue = state_.now;
    attempt.startup = simulatedStartup(state_, task);
    task.phase = SchedulingPhase::Placed;
    task.wait.reset();
    return attempt;
}

void Plan::queueAt(TaskId id, const FinishEstimate& estimate, const Choice& choice) {
    TaskState& task = require(id, SchedulingPhase::Waiting);
    if (estimate.endpoint.index() >= state_.endpoints.size() || !state_.accepts(estimate.endpoint, task.task) ||
        !fitsEndpoint(state_, task, estimate.endpoint)) {
        refuseStep(id, "its endpoint cannot take it");
    }
    AttemptState& attempt = addAttempt(task, estimate.endpoint);
    attempt.filesDue = after(state_.now, estimate.transfer);

    EndpointState& endpoint = state_.endpoints[estimate.endpoint];
    if (endpoint.queued == 0 && !endpoint.queue.empty()) {
        endpoint.queue = {};
    }
    endpoint.queue.push(attempt.id);
    ++endpoint.queued;
    if (endpoint.projectionValid) {
        endpoint.projection.enqueue(task.task.request, attempt.filesDue,
                                    state_.models->latency(estimate.endpoint) +
                                        assumedRunTime(state_, task.task, estimate.endpoint));
    }
    steps_.bindings.push_back({attempt.id, estimate.run ? after(state_.now, estimate.total()) : never, choice});
}

void Plan::start(TaskId id, Allocation allocation, const Choice& choice) {
    TaskState& task = require(id, SchedulingPhase::Waiting);
    const EndpointId endpoint = checkedEndpoint(state_, task.task, allocation);
    reserve(addAttempt(task, endpoint), std::move(allocation), choice);
}

void Plan::probe(TaskId id, Allocation allocation, Duration length) {
    TaskState& task = require(id, SchedulingPhase::Waiting);
    if (!state_.functionOf(task.task).training) {
        refuseStep(id, "only a training job can be probed");
    }
    const EndpointId endpoint = checkedEndpoint(state_, task.task, allocation);
    AttemptState& probe = task.attempts.emplace_back();
    probe.id = {id, AttemptId::beforeProbes + ++task.probesMade};
    probe.endpoint = endpoint;
    probe.kind = AttemptKind::Probe;
    probe.probeLength = length;
    probe.startup = startupTime(state_, task.task, false);
    probe.bound = probe.filesDue = state_.now;
    task.phase = SchedulingPhase::Placed;
    task.wait.reset();
    reserve(probe, std::move(allocation), {.rule = Rule::Probing});
}

void Plan::reserve(AttemptState& attempt, Allocation allocation, const Choice& choice) {
    state_.reserve(attempt, std::move(allocation));
    state_.endpoints[attempt.endpoint].projectionValid = false;
    steps_.bindings.push_back({attempt.id, never, choice});
}

void Plan::startTeam(std::span<const TaskId> members, Allocation allocation, const Interleaving& timing) {
    allocation.team = TeamId(state_.teamsFormed++);
    // One process runs a whole team, and loads its members in turn.
    Duration startup{};
    for (std::size_t i = 0; i < members.size(); ++i) {
        allocation.position = timing.positions[i];
        start(members[i], allocation, {.rule = Rule::Interleaved, .other = members[(i + 1) % members.size()]});
        startup += state_.tasks[members[i]].attempts.back().startup;
    }
    for (const TaskId id : members) {
        TaskState& task = state_.tasks[id];
        const Duration alone = stagesOf(task.task, state_.functionOf(task.task))->iteration;
        task.attempts.back().startup = startup;
        task.attempts.back().teamStretch = alone > Duration{} ? timing.iteration / toSeconds(alone) : 1;
    }
}

void Plan::resize(TaskId id, Allocation allocation) {
    TaskState& task = require(id, SchedulingPhase::Placed);
    AttemptState& attempt = *task.current();
    checkAllocation(state_, task.task, allocation);
    if (!attempt.holdsRoom() || allocation.team || attempt.allocation.team ||
        !std::ranges::equal(allocation.shares, attempt.allocation.shares, {}, &Share::node, &Share::node)) {
        refuseStep(id, "only an allocation of its own can be resized, on the same nodes");
    }
    if (allocation != attempt.allocation) {
        state_.room.refund(attempt.allocation);
        state_.room.charge(allocation);
        // Only the net change is carried out: a step on the way might not fit beside the others' final sizes.
        const auto earlier = std::ranges::find(steps_.resizes, attempt.id, &Resized::attempt);
        if (earlier == steps_.resizes.end()) {
            steps_.resizes.push_back({attempt.id, allocation, attempt.allocation});
        } else if (earlier->previous == allocation) {
            steps_.resizes.erase(earlier);
        } else {
            earlier->allocation = allocation;
        }
        attempt.allocation = std::move(allocation);
    }
}

void Plan::stop(TaskId id, Exit as) {
    TaskState& task = require(id, SchedulingPhase::Placed);
    task.served = task.attained(state_.now);
    while (AttemptState* attempt = task.current()) {
        if (attempt->phase == AttemptPhase::Running) {
            if (as == Exit::Withdrawn) {
                refuseStep(id, "it has started, so it cannot be recalled");
            }
            task.checkpointed = true;
        }
        attempt->stopAs = attempt->launched ? as : Exit::Withdrawn;
        state_.release(*attempt);
        steps_.stops.push_back(attempt->id);
    }
    task.phase = SchedulingPhase::Waiting;
    task.nextKind = task.checkpointed ? AttemptKind::Restart : AttemptKind::Moved;
}

void Plan::requeue(TaskId id) {
    stop(id, Exit::Preempted);
    TaskState& task = state_.tasks[id];
    task.checkpointed = false;
    task.served = {};
    task.nextKind = AttemptKind::Retry;
}

void Plan::cancel(TaskId task, TaskId other) {
    requeue(task);
    steps_.cancellations.emplace_back(task, other);
}

void Plan::recall(TaskId task) {
    // Tasks are mostly recalled from the back of a queue. Stale entries there would slow the search for the next.
    if (const AttemptState* attempt = require(task, SchedulingPhase::Placed).current()) {
        Fifo<AttemptId>& queue = state_.endpoints[attempt->endpoint].queue;
        if (!queue.empty() && queue[queue.size() - 1] == attempt->id) {
            queue.dropLast();
        }
    }
    stop(task, Exit::Withdrawn);
}

void Plan::wait(TaskId id, const WaitReason& reason) {
    if (!explained()) {
        return;
    }
    TaskState& task = require(id, SchedulingPhase::Waiting);
    // To a strategy, a node without a pilot only looks full.
    const bool lacksRoom = reason.cause == WaitCause::Resources || reason.cause == WaitCause::Outranked;
    const EndpointId awaited = lacksRoom && state_.room.hasLeases() ? awaitedPilots(state_, task) : EndpointId();
    if (const WaitReason said = awaited ? WaitReason{.cause = WaitCause::Pilot, .endpoint = awaited} : reason;
        task.wait != said) {
        task.wait = said;
        steps_.waits.push_back({id, said});
    }
}

void Plan::sample(PolicySample sample) {
    if (explained()) {
        steps_.samples.push_back(std::move(sample));
    }
}

void Plan::warn(TaskId task, std::string text) {
    if (explained()) {
        steps_.warnings.push_back({.level = LogLevel::Warning, .task = task, .text = std::move(text)});
    }
}

void Plan::validate() const {
    const auto check = [&](AttemptId id) {
        const AttemptState& attempt = *state_.tasks.find(id);
        for (const Share& share : attempt.allocation.shares) {
            if (attempt.holdsRoom() && state_.room.overdrawn(share.node)) {
                refuseStep(id.task,
                           fmt::format("node {} would be over capacity", state_.catalog->nodeName(share.node)));
            }
        }
    };
    for (const Bound& bound : steps_.bindings) {
        check(bound.attempt);
    }
    for (const Resized& resized : steps_.resizes) {
        check(resized.attempt);
    }
}

} // namespace signalbox
