#include "core/analysis/cluster_tracker.h"

#include "core/model/errors.h"

namespace signalbox {
namespace {

void update(PilotRecord& pilot, const PilotChanged& event, Time now) {
    pilot.phase = event.phase;
    pilot.job = event.job ? event.job : pilot.job;
    pilot.message = event.phase == PilotPhase::Running ? "" : event.message;
    if (event.phase == PilotPhase::Pending) {
        pilot.expectedStart = event.start;
    } else if (event.phase == PilotPhase::Running) {
        pilot.started = std::min(pilot.started, std::clamp(event.start, pilot.asked, now));
        pilot.until = event.until;
        pilot.hosts = event.message;
    } else {
        pilot.ended = now;
        pilot.end = event.end;
    }
}

} // namespace

void refuseUnknownId() {
    throw InputError("the run's events name a task, node or endpoint that it does not have",
                     "If this is a saved run, its session is damaged: restore it from a copy.");
}

void ClusterTracker::charge(Snapshot& run, const AttemptRecord& attempt, std::int64_t sign) {
    const Allocation& allocation = attempt.allocation;
    const Catalog& catalog = run.inputs.catalog();
    for (const Share& share : allocation.shares) {
        checkKnown(share.node, catalog.nodeCount());
    }
    if (sign > 0 && !openPilots_.empty() && !allocation.shares.empty()) {
        countInPilot(run, allocation.shares.front().node);
    }
    if (allocation.team && !(sign > 0 ? usage.join(allocation.team) : usage.leave(allocation.team))) {
        return;
    }
    for (const Share& share : allocation.shares) {
        usage.charge(share, sign);
        EndpointRecord& endpoint = run.endpoints[catalog.endpointOf(share.node)];
        endpoint.cpuSeconds += endpoint.held.cpus.value() * toSeconds(run.now - endpoint.lastChange);
        endpoint.lastChange = run.now;
        endpoint.held = sign > 0 ? endpoint.held + share.held : endpoint.held - share.held;
        endpoint.farMemory += Bytes(share.farMemory.steps() * sign);
    }
    far.charge(run.now, run.inputs, attempt, sign);
    if (run.depth == Depth::Full) {
        nodes.charge(run.now, run.inputs, attempt, sign);
    }
}

void ClusterTracker::change(Snapshot& run, const EndpointChanged& event) {
    checkKnown(event.endpoint, run.endpoints.size());
    EndpointRecord& endpoint = run.endpoints[event.endpoint];
    const bool wasCounted = endpoint.present && endpoint.service != Service::Removed;
    const bool wasDead = endpoint.health == Health::Dead;
    endpoint.present = true;
    endpoint.health = event.health;
    endpoint.warmth = event.warmth;
    endpoint.service = event.service;
    if (!wasCounted && event.service != Service::Removed) {
        usage.addCapacity(run.inputs.catalog()[event.endpoint], endpoint);
    } else if (wasCounted && event.service == Service::Removed) {
        usage.setCapacity(run.inputs.catalog(), run.endpoints);
    }
    if (run.depth != Depth::Full || wasDead == (event.health == Health::Dead)) {
        return;
    }
    if (wasDead) {
        run.outages.edit(openOutages_[event.endpoint]).to = run.now;
    } else {
        openOutages_[event.endpoint] = run.outages.size();
        run.outages.append(OutageRecord{.endpoint = event.endpoint, .from = run.now});
    }
}

void ClusterTracker::change(Snapshot& run, const BlockChanged& event) {
    checkKnown(event.endpoint, run.endpoints.size());
    checkKnown(event.function, run.inputs.catalog().functions().size());
    std::vector<FunctionId>& blocked = run.endpoints[event.endpoint].blocked;
    std::erase(blocked, event.function);
    if (event.blocked) {
        blocked.push_back(event.function);
    }
}

void ClusterTracker::countInPilot(Snapshot& run, NodeId node) {
    const EndpointId id = run.inputs.catalog().endpointOf(node);
    if (const EndpointInfo& endpoint = run.inputs.catalog()[id]; endpoint.access.pilot && run.depth == Depth::Full) {
        if (const auto open = openPilots_.find({id, endpoint.berthOf(node)}); open != openPilots_.end()) {
            ++run.pilots.edit(open->second.index).attempts;
        }
    }
}

void ClusterTracker::change(Snapshot& run, const PilotChanged& event) {
    checkKnown(event.endpoint, run.endpoints.size());
    const std::optional<PilotSpec>& spec = run.inputs.catalog()[event.endpoint].access.pilot;
    checkKnown(event.berth, spec ? spec->max : 0);
    if (event.phase == PilotPhase::Ended && !openPilots_.contains({event.endpoint, event.berth})) {
        return;
    }
    const auto [open, isNew] =
        openPilots_.try_emplace({event.endpoint, event.berth}, PilotPhase::Ended, run.pilots.size());
    const PilotPhase before = std::exchange(open->second.phase, event.phase);
    const std::size_t index = open->second.index;
    if (event.phase == PilotPhase::Ended) {
        openPilots_.erase(open);
    }
    const auto recount = [&](std::uint32_t& count, PilotPhase phase) {
        count = count + (event.phase == phase ? 1 : 0) - (before == phase ? 1 : 0);
    };
    recount(run.endpoints[event.endpoint].pilotsPending, PilotPhase::Pending);
    recount(run.endpoints[event.endpoint].pilotsRunning, PilotPhase::Running);
    usage.setCapacity(run.inputs.catalog(), run.endpoints);
    if (run.depth == Depth::Full) {
        if (isNew) {
            run.pilots.append(PilotRecord{.endpoint = event.endpoint, .berth = event.berth, .asked = run.now});
        }
        update(run.pilots.edit(index), event, run.now);
    }
}

} // namespace signalbox
