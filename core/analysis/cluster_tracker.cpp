#include "core/analysis/cluster_tracker.h"

#include "core/model/errors.h"

namespace signalbox {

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
        usage.addCapacity(run.inputs.catalog()[event.endpoint]);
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

} // namespace signalbox
