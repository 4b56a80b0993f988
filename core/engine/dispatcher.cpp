#include "core/engine/dispatcher.h"

#include "core/strategy/finish_estimate.h"
#include "core/strategy/placement.h"

namespace signalbox {
namespace {

void launch(State& state, Outbox& outbox, const TaskState& task, AttemptState& attempt, const Allocation& allocation) {
    for (const Share& share : allocation.shares) {
        const EndpointId id = state.catalog->endpointOf(share.node);
        EndpointState& endpoint = state.endpoints[id];
        attempt.coldStart = attempt.coldStart || endpoint.warmth != Warmth::Warm;
        if (endpoint.warmth == Warmth::Cold) {
            outbox.commands.emplace_back(Warm{id});
            setWarmth(state, outbox, id, Warmth::Warming);
        }
        for (const std::string& package : state.functionOf(task.task).imports) {
            if (std::ranges::find(endpoint.loaded, package) == endpoint.loaded.end()) {
                endpoint.loaded.push_back(package);
                attempt.coldStart = true;
            }
        }
    }
    attempt.launched = true;
    attempt.since = state.now;
    outbox.publish(state, AttemptSent{attempt.id, allocation, attempt.mayTrain});
    if (state.isBatch(attempt.endpoint)) {
        outbox.publish(state, AttemptPending{attempt.id});
    }
    outbox.commands.emplace_back(Launch{attempt.id, attempt.endpoint, allocation, task.task,
                                        task.checkpointed && !attempt.id.isProbe(), attempt.startup,
                                        attempt.probeLength, attempt.mayTrain});
}

void submitAhead(State& state, Outbox& outbox, EndpointId id) {
    EndpointState& endpoint = state.endpoints[id];
    const std::size_t most = (*state.catalog)[id].access.maxSubmitted;
    for (std::size_t i = 0; i < endpoint.queue.size() && endpoint.active.size() + i < most;) {
        const auto [task, attempt] = state.tasks.findWithTask(endpoint.queue[i]);
        if (attempt == nullptr || attempt->phase != AttemptPhase::Queued) {
            endpoint.queue.erase(i);
            continue;
        }
        ++i;
        // A backup, or an attempt whose predecessor is still being stopped, waits for its turn.
        if (!attempt->launched && attempt->transfers == 0 && task->attempts.size() == 1) {
            launch(state, outbox, *task, *attempt, placeOn(state, *state.vacant, task->task, id).value());
        }
    }
}

} // namespace

void Dispatcher::consider(const AttemptState& attempt) {
    if (attempt.phase == AttemptPhase::Queued) {
        woken_.push_back(attempt.endpoint);
    } else {
        reserved_.push_back(attempt.id);
    }
}

void Dispatcher::wakeQueues(const State& state, const AttemptState& released) {
    const auto wake = [&](EndpointId endpoint) {
        if (state.endpoints[endpoint].queued > 0) {
            woken_.push_back(endpoint);
        }
    };
    wake(released.endpoint);
    for (std::size_t i = 1; i < released.allocation.shares.size(); ++i) {
        wake(state.catalog->endpointOf(released.allocation.shares[i].node));
    }
}

void Dispatcher::dispatch(State& state, Outbox& outbox) {
    std::erase_if(reserved_, [&](AttemptId id) {
        const auto [task, attempt] = state.tasks.findWithTask(id);
        // One that awaits files is considered again when they arrive.
        return attempt == nullptr || attempt->phase != AttemptPhase::Reserved || attempt->transfers > 0 ||
               trySend(state, outbox, *task, *attempt);
    });
    if (woken_.empty()) {
        return;
    }
    for (const EndpointId endpoint : woken_) {
        serveQueue(state, outbox, endpoint);
    }
    woken_.clear();
    for (const EndpointId endpoint : state.batchEndpoints) {
        if (state.submitsAhead(endpoint) && !state.forecasting) {
            submitAhead(state, outbox, endpoint);
        }
    }
}

void Dispatcher::serveQueue(State& state, Outbox& outbox, EndpointId id) {
    // How far past tasks that await files to look for one that can run meanwhile.
    constexpr std::size_t searchDepth = 64;
    EndpointState& endpoint = state.endpoints[id];
    Resources keptForFiles;
    Time filesDue = never;
    for (std::size_t i = 0; endpoint.queued > 0 && i < std::min(endpoint.queue.size(), searchDepth);) {
        const auto [task, attempt] = state.tasks.findWithTask(endpoint.queue[i]);
        if (attempt == nullptr || attempt->phase != AttemptPhase::Queued) {
            endpoint.queue.erase(i);
            continue;
        }
        if (attempt->transfers > 0) {
            keptForFiles += task->task.request;
            filesDue = std::min(filesDue, attempt->filesDue);
            ++i;
            continue;
        }
        if (filesDue != never && !(state.room.free(id) - keptForFiles).covers(task->task.request)) {
            const std::optional<Duration> run = state.models->runTime(task->task, state.groupOf(id));
            if (!run || state.now + launchLeft(state, id) + state.models->latency(id) + *run > filesDue) {
                ++i;
                continue;
            }
        }
        std::optional<Allocation> allocation = placeOn(state, state.room, task->task, id);
        if (!allocation) {
            return;
        }
        endpoint.queue.erase(i);
        --endpoint.queued;
        if (attempt->launched) {
            grantRoom(state, outbox, *attempt, std::move(*allocation));
            continue;
        }
        state.reserve(*attempt, std::move(*allocation));
        if (!trySend(state, outbox, *task, *attempt)) {
            reserved_.push_back(attempt->id);
        }
    }
}

bool Dispatcher::trySend(State& state, Outbox& outbox, const TaskState& task, AttemptState& attempt) {
    if (!occupied_.hasRoomFor(attempt.allocation) ||
        std::ranges::count(task.attempts, AttemptPhase::Stopping, &AttemptState::phase) > 0) {
        return false;
    }
    occupied_.charge(attempt.allocation);
    attempt.phase = AttemptPhase::Sent;
    launch(state, outbox, task, attempt, attempt.allocation);
    return true;
}

void Dispatcher::grantRoom(State& state, Outbox& outbox, AttemptState& attempt, Allocation allocation) {
    state.reserve(attempt, std::move(allocation));
    occupied_.charge(attempt.allocation);
    attempt.phase = AttemptPhase::Sent;
    attempt.since = state.now;
    outbox.publish(state, AttemptResized{attempt.id, attempt.allocation});
}

void Dispatcher::makeRoomForStart(State& state, Outbox& outbox, const Task& task, AttemptState& attempt) {
    const auto overdrawn = [&](const Share& share) { return state.room.overdrawn(share.node); };
    if (!attempt.allocation.shares.empty() && std::ranges::none_of(attempt.allocation.shares, overdrawn)) {
        return;
    }
    const Time since = attempt.phase == AttemptPhase::Queued ? state.now : attempt.since;
    state.release(attempt);
    occupied_.refund(attempt.allocation);
    std::optional<Allocation> allocation = placeOn(state, state.room, task, attempt.endpoint);
    if (!allocation) {
        Capacity unused = state.room;
        for (const AttemptId id : state.endpoints[attempt.endpoint].active) {
            if (const AttemptState& other = *state.tasks.find(id); other.phase != AttemptPhase::Running) {
                unused.refund(other.allocation);
            }
        }
        allocation = placeOn(state, unused, task, attempt.endpoint);
    }
    if (!allocation) {
        // Its nodes hold more than the endpoint was thought to have, or the end of another job is yet to be reported.
        allocation = placeOn(state, *state.vacant, task, attempt.endpoint);
    }
    grantRoom(state, outbox, attempt, allocation.value_or(attempt.allocation));
    attempt.since = since;
}

std::vector<AttemptId> submittedAhead(const State& state) {
    std::vector<AttemptId> found;
    for (const EndpointId endpoint : state.batchEndpoints) {
        std::ranges::copy_if(state.endpoints[endpoint].queue, std::back_inserter(found), [&](AttemptId id) {
            const AttemptState* attempt = state.tasks.find(id);
            return attempt != nullptr && attempt->phase == AttemptPhase::Queued && attempt->launched;
        });
    }
    return found;
}

void setWarmth(State& state, Outbox& outbox, EndpointId id, Warmth warmth) {
    EndpointState& endpoint = state.endpoints[id];
    const Warmth before = std::exchange(endpoint.warmth, warmth);
    if (before == warmth) {
        return;
    }
    if (warmth == Warmth::Cold) {
        endpoint.loaded.clear();
    } else if (warmth == Warmth::Warming) {
        endpoint.warmingSince = state.now;
    } else if (before == Warmth::Warming && !state.forecasting) {
        state.models.edit().learnLaunch(id, state.now - endpoint.warmingSince);
    }
    endpoint.projectionValid = false;
    outbox.publishEndpoint(state, id);
}

} // namespace signalbox
