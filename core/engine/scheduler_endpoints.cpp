// Which endpoints are given work: health, service, blocks and quarantine.

#include "core/engine/scheduler.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

bool usesEndpoint(const Catalog& catalog, const AttemptState& attempt, EndpointId endpoint) {
    return attempt.endpoint == endpoint || std::ranges::any_of(attempt.allocation.shares, [&](const Share& share) {
               return catalog.endpointOf(share.node) == endpoint;
           });
}

} // namespace

void Scheduler::setCatalog(std::shared_ptr<const Catalog> catalog) {
    state_.catalog = std::move(catalog);
    state_.models.edit().extend(state_.catalog);
    state_.room.extend(state_.catalog);
    state_.vacant = std::make_shared<Capacity>(state_.catalog);
    dispatcher_.occupied().extend(*state_.catalog);
    if (state_.endpoints.size() == state_.catalog->endpoints().size()) {
        return;
    }
    while (state_.endpoints.size() < state_.catalog->endpoints().size()) {
        const EndpointId id(state_.endpoints.size());
        state_.endpoints.emplace_back().warmth = (*state_.catalog)[id].startsCold() ? Warmth::Cold : Warmth::Warm;
        health_.addEndpoint();
        if ((*state_.catalog)[id].access.kind().batchSystem) {
            state_.batchEndpoints.push_back(id);
        }
        if ((*state_.catalog)[id].access.pilot) {
            pilots_.addEndpoint(state_, id);
        }
        outbox_.publishEndpoint(state_, id);
        // One that is never heard from dies like any other.
        health_.silent(id, state_.now, options_.heartbeatTimeout);
    }
    for (const TaskId id : state_.tasks.ids()) {
        state_.tasks[id].wide = needsSeveralNodes(state_, state_.tasks[id].task);
    }
    topologyChanged();
}

void Scheduler::topologyChanged() {
    ++state_.topology;
    allInService_ = state_.blocks.empty() && std::ranges::all_of(state_.endpoints, &EndpointState::takesWork);
    changed_ = reviewDue_ = true;
}

void Scheduler::handle(const Heard& report) {
    health_.heard(report.endpoint);
    const Health before = std::exchange(state_.endpoints[report.endpoint].health, Health::Alive);
    if (before != Health::Alive) {
        outbox_.publishEndpoint(state_, report.endpoint);
    }
    if (before == Health::Dead) {
        topologyChanged();
        for (const TaskId id : state_.tasks.ids()) {
            TaskState& task = state_.tasks[id];
            if (task.phase == SchedulingPhase::Unknown && task.wait && task.wait->endpoint == report.endpoint) {
                setPhase(task, SchedulingPhase::Placed);
                task.wait.reset();
            }
        }
    }
}

void Scheduler::declareDead(EndpointId id) {
    EndpointState& endpoint = state_.endpoints[id];
    if (std::exchange(endpoint.health, Health::Dead) == Health::Dead) {
        return;
    }
    endpoint.loaded.clear();
    outbox_.publishEndpoint(state_, id);
    topologyChanged();
    for (const TaskId taskId : state_.tasks.ids()) {
        TaskState& task = state_.tasks[taskId];
        for (std::size_t i = task.attempts.size(); i-- > 0;) {
            AttemptState& attempt = task.attempts[i];
            if (!usesEndpoint(*state_.catalog, attempt, id)) {
                continue;
            }
            if (attempt.phase == AttemptPhase::Stopping) {
                abandon(task, attempt, attempt.stopAs);
            } else if (!attempt.launched || task.task.repeatable || attempt.id.isProbe()) {
                abandon(task, attempt, attempt.launched ? Exit::Lost : Exit::Withdrawn);
            } else {
                setPhase(task, SchedulingPhase::Unknown);
                setWait(task, {.cause = WaitCause::FateUnknown, .endpoint = id});
            }
        }
        if (task.phase == SchedulingPhase::Ended && task.attempts.empty()) {
            state_.tasks.remove(taskId);
        } else {
            requeue(task, AttemptKind::Moved);
        }
    }
}

void Scheduler::evacuate(EndpointId endpoint, FunctionId only) {
    std::vector<AttemptId> candidates(state_.endpoints[endpoint].active.begin(),
                                      state_.endpoints[endpoint].active.end());
    std::ranges::sort(candidates);
    std::ranges::copy(state_.endpoints[endpoint].queue, std::back_inserter(candidates));
    for (const AttemptId id : candidates) {
        const auto [task, attempt] = state_.tasks.findWithTask(id);
        if (attempt == nullptr || (only && task->task.function != only)) {
            continue;
        }
        const bool pending = state_.isBatch(endpoint) && task->phase == SchedulingPhase::Placed &&
                             (attempt->phase == AttemptPhase::Queued || attempt->phase == AttemptPhase::Sent);
        if (!attempt->launched || pending) {
            stopAttempt(*task, *attempt, Exit::Withdrawn);
            requeue(*task, AttemptKind::Moved);
        }
    }
}

void Scheduler::setService(EndpointId id, Service service) {
    EndpointState& endpoint = state_.endpoints[id];
    if (std::exchange(endpoint.service, service) == service) {
        return;
    }
    if (service != Service::Quarantined) {
        health_.cancelQuarantine(id);
    }
    outbox_.publishEndpoint(state_, id);
    topologyChanged();
    if (service != Service::Open) {
        evacuate(id);
    }
}

bool Scheduler::hasAlternative(EndpointId endpoint, const TaskState& task) {
    const auto [entry, added] = state_.blocks.emplace(endpoint, task.task.function);
    const bool found = strategy_->couldRun(state_, task, {});
    if (added) {
        state_.blocks.erase(entry);
    }
    return found;
}

bool Scheduler::block(EndpointId endpoint, FunctionId function) {
    if (state_.blocks.contains(std::pair(endpoint, function))) {
        return true;
    }
    if (std::ranges::none_of(state_.endpoints.ids(), [&](EndpointId other) {
            return other != endpoint && state_.endpoints[other].service != Service::Removed &&
                   !state_.blocks.contains(std::pair(other, function));
        })) {
        return false;
    }
    state_.blocks.emplace(endpoint, function);
    outbox_.publish(state_, BlockChanged{endpoint, function, true});
    topologyChanged();
    evacuate(endpoint, function);
    return true;
}

void Scheduler::unblock(EndpointId endpoint, FunctionId function) {
    if (state_.blocks.erase(std::pair(endpoint, function)) > 0) {
        outbox_.publish(state_, BlockChanged{endpoint, function, false});
        topologyChanged();
    }
}

void Scheduler::countFailure(EndpointId id) {
    if (options_.quarantineAfter == 0) {
        return;
    }
    health_.failed(id);
    if (health_.failuresInARow(id) < options_.quarantineAfter || state_.endpoints[id].service != Service::Open) {
        return;
    }
    // A broken host fails at once, often before any other has had time to succeed. So it is enough that another
    // endpoint is not failing; if they all fail, the tasks are at fault and every quarantine is lifted.
    const auto healthy = [&](EndpointId other) {
        return state_.endpoints[other].takesWork() && health_.failuresInARow(other) < options_.quarantineAfter;
    };
    if (std::ranges::none_of(state_.endpoints.ids(), healthy)) {
        std::ranges::for_each(state_.endpoints.ids(), [&](EndpointId other) { endQuarantine(other); });
        return;
    }
    const Duration length = health_.startQuarantine(id, state_.now);
    outbox_.publish(state_, Note{.level = LogLevel::Warning,
                                 .endpoint = id,
                                 .text = fmt::format("{} failed {} tasks in a row, so it gets no work for {}.",
                                                     (*state_.catalog)[id].name, health_.failuresInARow(id),
                                                     formatDuration(length))});
    setService(id, Service::Quarantined);
}

void Scheduler::endQuarantine(EndpointId endpoint) {
    if (state_.endpoints[endpoint].service == Service::Quarantined) {
        setService(endpoint, Service::Open);
    }
}

} // namespace signalbox
