#include "core/engine/pilot_pool.h"

#include "core/engine/pilot_demand.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

void setLease(State& state, EndpointId id, BerthId berth, const Lease& lease) {
    for (const NodeId node : (*state.catalog)[id].nodesOf(berth)) {
        state.room.setLease(node, lease);
    }
    state.endpoints[id].projectionValid = false;
}

bool hasTask(const State& state, EndpointId id, BerthId berth) {
    const EndpointInfo& endpoint = (*state.catalog)[id];
    return std::ranges::any_of(endpoint.nodesOf(berth),
                               [&](NodeId node) { return state.room.free(node) != endpoint.perNode; });
}

void askFor(State& state, Outbox& outbox, EndpointId id, BerthId berth) {
    Berth& its = state.endpoints[id].berths[berth];
    its = {.phase = PilotPhase::Pending, .lastEnd = its.lastEnd, .lastLife = its.lastLife, .asked = state.now};
    outbox.commands.emplace_back(StartPilot{id, berth});
    outbox.publish(state, PilotChanged{.endpoint = id, .berth = berth});
}

void begin(State& state, const PilotChanged& report) {
    Berth& berth = state.endpoints[report.endpoint].berths[report.berth];
    Lease lease{.from = std::min(report.start, state.now), .until = report.until};
    if (berth.asked == never) {
        // A pilot of an earlier console is not new, however recently it was found.
        lease.from = std::min(lease.from, lease.until - (*state.catalog)[report.endpoint].access.pilot->timeOrUsual());
        berth.used = true;
    } else if (!state.forecasting) {
        state.models.edit().learnLaunch(report.endpoint, state.now - berth.asked);
    }
    berth.lastLife = lease.until - lease.from;
    berth.idleSince = never;
    setLease(state, report.endpoint, report.berth, lease);
}

} // namespace

void PilotPool::addEndpoint(State& state, EndpointId endpoint) {
    backOffs_[endpoint];
    state.endpoints[endpoint].berths.resize((*state.catalog)[endpoint].access.pilot->max);
    for (const BerthId berth : state.endpoints[endpoint].berths.ids()) {
        setLease(state, endpoint, berth, Lease::none());
    }
}

void PilotPool::handle(State& state, Outbox& outbox, const PilotChanged& report) {
    if (report.berth.index() >= state.endpoints[report.endpoint].berths.size()) {
        return;
    }
    nextCount_ = Time::min();
    Berth& berth = state.endpoints[report.endpoint].berths[report.berth];
    const PilotPhase before = std::exchange(berth.phase, report.phase);
    // Before it is first heard, an endpoint reports on the pilots of an earlier console.
    if (before != PilotPhase::Ended || report.phase != before ||
        state.endpoints[report.endpoint].health != Health::Alive) {
        outbox.publish(state, report);
    }
    const Lease held = state.room.lease((*state.catalog)[report.endpoint].nodesOf(report.berth).front());
    if (report.phase == PilotPhase::Pending) {
        berth.expectedStart = report.start;
        setLease(state, report.endpoint, report.berth, Lease::none());
    } else if (report.phase == PilotPhase::Running && !berth.ending) {
        if (before == PilotPhase::Running) {
            setLease(state, report.endpoint, report.berth, {held.from, report.until});
        } else {
            begin(state, report);
        }
    } else if (report.phase == PilotPhase::Ended) {
        // One that went away unused would be replaced again and again.
        const bool wasted = before != PilotPhase::Ended && !berth.used && (!berth.ending || berth.replaced);
        berth = {.lastEnd = report.end, .lastLife = berth.lastLife};
        setLease(state, report.endpoint, report.berth, Lease::none());
        if (wasted) {
            countFailure(state, outbox, report.endpoint);
            backOffs_[report.endpoint].futile &= report.end != PilotEnd::Failed; // The next may not fail.
        }
    }
}

void PilotPool::countFailure(const State& state, Outbox& outbox, EndpointId endpoint) {
    using namespace std::chrono_literals;
    static constexpr std::array<Duration, 7> pauses{2s, 10s, 1min, 5min, 15min, 30min, 60min};
    BackOff& backOff = backOffs_[endpoint];
    if (state.now < backOff.until) {
        return; // Pilots that were asked for together fail together.
    }
    const Duration pause = pauses[std::min<std::size_t>(backOff.failures++, pauses.size() - 1)];
    backOff.until = state.now + pause;
    // Behind a task that can never start, a simulation would otherwise ask for pilots for ever.
    const auto reopens = [&](const ClosureInfo& it) { return it.declared->to > state.now && it.declared->to != never; };
    backOff.futile = (!state.live || state.forecasting) && backOff.failures > pauses.size() &&
                     std::ranges::none_of(state.catalog->closures(), reopens);
    outbox.publish(state, Note{.level = backOff.failures > 1 ? LogLevel::Warning : LogLevel::Info,
                               .endpoint = endpoint,
                               .text = fmt::format("{} asks for no pilot for {}, as its last one ran no task.",
                                                   (*state.catalog)[endpoint].name, formatDuration(pause))});
}

std::uint32_t PilotPool::allowance(const State& state, EndpointId id) const {
    const EndpointState& endpoint = state.endpoints[id];
    const BackOff& backOff = backOffs_.at(id);
    // Until it is heard, it may have pilots of an earlier console.
    if (endpoint.health != Health::Alive || !endpoint.takesWork() || state.now < backOff.until || backOff.futile) {
        return 0;
    }
    const auto count = [&](PilotPhase phase) {
        return static_cast<std::uint32_t>(std::ranges::count(endpoint.berths, phase, &Berth::phase));
    };
    // After a failure, one at a time is tried.
    return std::min(count(PilotPhase::Ended),
                    backOff.failures == 0 ? UINT32_MAX : (count(PilotPhase::Pending) == 0 ? 1 : 0));
}

void PilotPool::noteStanding(const State& state) {
    std::size_t open = 0;
    std::size_t active = 0;
    for (const EndpointState& endpoint : state.endpoints) {
        open += endpoint.takesWork() ? 1 : 0;
        active += endpoint.active.size();
    }
    if (const Standing now{open, state.blocks.size(), state.tasks.size(), active};
        std::exchange(standing_, now) != now) {
        for (auto& [id, backOff] : backOffs_) {
            backOff.futile = false;
        }
    }
}

bool PilotPool::noteUse(State& state) {
    bool anyToDecide = false;
    for (auto& [id, backOff] : backOffs_) {
        EndpointState& endpoint = state.endpoints[id];
        for (const BerthId index : endpoint.berths.ids()) {
            Berth& berth = endpoint.berths[index];
            if (berth.phase == PilotPhase::Ended) {
                const auto isLeased = [&](NodeId node) { return !state.room.lease(node).isNone(); };
                if (endpoint.health == Health::Alive &&
                    std::ranges::any_of((*state.catalog)[id].nodesOf(index), isLeased)) {
                    setLease(state, id, index, Lease::none()); // See Scheduler::restore().
                }
            } else if (berth.phase == PilotPhase::Running && !berth.ending && hasTask(state, id, index)) {
                backOff = std::exchange(berth.used, true) ? backOff : BackOff{};
                berth.idleSince = never;
            } else {
                anyToDecide = anyToDecide || !berth.ending;
            }
        }
        anyToDecide = anyToDecide || allowance(state, id) > 0;
    }
    return anyToDecide;
}

void PilotPool::review(State& state, Outbox& outbox, bool anyReady) {
    constexpr Duration pausePerTask = std::chrono::microseconds(200);
    wake_ = never;
    noteStanding(state);
    const bool anyToDecide = noteUse(state);
    std::map<EndpointId, std::uint32_t> mayAsk;
    for (const auto& [id, backOff] : backOffs_) {
        wakeBy(anyReady && state.now < backOff.until ? backOff.until : never);
        mayAsk[id] = allowance(state, id);
    }
    if (!anyToDecide) {
        return;
    }
    if (anyReady && state.now < nextCount_) {
        wakeBy(nextCount_);
        return;
    }
    const PilotDemand demand = anyReady ? pilotDemand(state, mayAsk) : PilotDemand{};
    nextCount_ = anyReady ? state.now + pausePerTask * std::ssize(state.tasks) : nextCount_;
    for (const auto& [id, backOff] : backOffs_) {
        endUnneeded(state, outbox, id, demand);
    }
    for (const auto& [id, berth] : demand.toAskFor) {
        askFor(state, outbox, id, berth);
    }
}

void PilotPool::endUnneeded(State& state, Outbox& outbox, EndpointId id, const PilotDemand& demand) {
    EndpointState& endpoint = state.endpoints[id];
    const bool full = std::ranges::count(endpoint.berths, PilotPhase::Ended, &Berth::phase) == 0;
    const bool closed = endpoint.service == Service::Draining || endpoint.service == Service::Removed;
    for (const BerthId index : endpoint.berths.ids()) {
        Berth& berth = endpoint.berths[index];
        const bool running = berth.phase == PilotPhase::Running;
        if (berth.phase == PilotPhase::Ended || berth.ending || (running && hasTask(state, id, index))) {
            continue;
        }
        if (demand.wanted.contains({id, index})) {
            berth.idleSince = never;
            continue;
        }
        berth.idleSince = std::min(berth.idleSince, state.now);
        // It has too little time left for the tasks that wait, and a new one cannot be asked for while it is here.
        berth.replaced = running && full && demand.shortOfBerths.contains(id);
        if (const Time end = after(berth.idleSince, (*state.catalog)[id].access.pilot->idle);
            end > state.now && !berth.replaced && !closed) {
            wakeBy(end);
            continue;
        }
        berth.ending = true;
        setLease(state, id, index, Lease::none());
        outbox.commands.emplace_back(EndPilot{id, index});
    }
}

void PilotPool::endAll(State& state, Outbox& outbox) {
    wake_ = never;
    for (const auto& [id, backOff] : backOffs_) {
        for (const BerthId berth : state.endpoints[id].berths.ids()) {
            if (std::exchange(state.endpoints[id].berths[berth], {}).phase != PilotPhase::Ended) {
                setLease(state, id, berth, Lease::none());
                outbox.commands.emplace_back(EndPilot{id, berth});
                outbox.publish(state, PilotChanged{.endpoint = id, .berth = berth, .phase = PilotPhase::Ended});
            }
        }
    }
}

} // namespace signalbox
