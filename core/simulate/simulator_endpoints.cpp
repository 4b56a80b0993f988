// The simulator's endpoints: cold starts, idle timeouts and outages.

#include "core/simulate/simulator.h"

namespace signalbox {

void Simulator::addEndpoint(Time warmAt, std::vector<std::string> loaded) {
    const EndpointId id = machines_.add({.warmAt = warmAt, .loaded = std::move(loaded)});
    if (warmAt != Time::min()) {
        schedule(warmAt, Due::Warm, id.index());
    }
}

void Simulator::addOutage(EndpointId endpoint, Time from, Duration length) {
    schedule(from, Due::Down, endpoint.index());
    schedule(after(from, length), Due::Up, endpoint.index());
}

absl::InlinedVector<EndpointId, 2> Simulator::endpointsOf(const Job& job) const {
    absl::InlinedVector<EndpointId, 2> endpoints{job.launch.endpoint};
    for (std::size_t i = 1; i < job.launch.allocation.shares.size(); ++i) {
        const EndpointId endpoint = world_->catalog().endpointOf(job.launch.allocation.shares[i].node);
        if (std::ranges::find(endpoints, endpoint) == endpoints.end()) {
            endpoints.push_back(endpoint);
        }
    }
    return endpoints;
}

void Simulator::warm(EndpointId endpoint, Time now) {
    if (Machine& machine = machines_[endpoint]; machine.warmAt == never && machine.outages == 0) {
        machine.warmAt = after(now, world_->launchTime(endpoint));
        addReport(WarmthChanged{endpoint, Warmth::Warming});
        schedule(machine.warmAt, Due::Warm, endpoint.index());
    }
}

void Simulator::leave(EndpointId endpoint, Time now) {
    Machine& machine = machines_[endpoint];
    const Duration timeout = world_->catalog()[endpoint].idleTimeout;
    if (--machine.jobs == 0 && timeout != forever && machine.warmAt != never &&
        !world_->catalog()[endpoint].access.pilot) {
        // A task that follows at the same instant keeps even a timeout of zero from firing.
        machine.idleAlarm =
            schedule(after(std::max(now, machine.warmAt), std::max(timeout, Duration(1))), Due::Idle, endpoint.index());
    }
}

void Simulator::cool(EndpointId endpoint) {
    machines_[endpoint].warmAt = never;
    machines_[endpoint].loaded.clear();
    addReport(WarmthChanged{endpoint, Warmth::Cold});
}

void Simulator::goDown(EndpointId endpoint, Time now) {
    Machine& machine = machines_[endpoint];
    if (machine.outages++ > 0) {
        return;
    }
    addReport(Silent{endpoint, now});
    machine.idleAlarm = 0;
    for (Job& job : jobs_) {
        if (job.launch.attempt.task && !job.cutOffBy && std::ranges::count(endpointsOf(job), endpoint) > 0) {
            job.cutOffBy = endpoint;
            job.alarm = 0;
            // One that had not started is not lost, and starts when the endpoint is back.
            job.endsAs = job.started == never ? std::nullopt : std::optional(Exit::Lost);
        }
    }
}

void Simulator::comeUp(EndpointId endpoint, Time now) {
    Machine& machine = machines_[endpoint];
    if (--machine.outages > 0) {
        return;
    }
    addReport(Heard{endpoint});
    machine.loaded.clear();
    if (world_->catalog()[endpoint].access.pilot) {
        endPilots(endpoint, {}, now, PilotEnd::Interrupted);
    } else if (world_->launchTime(endpoint) > Duration{} || machine.warmAt == never) {
        cool(endpoint);
    }
    for (std::uint32_t slot = 0; slot < jobs_.size(); ++slot) {
        if (Job& job = jobs_[slot]; job.cutOffBy == endpoint) {
            if (job.endsAs) {
                end(slot, now, *job.endsAs);
            } else {
                job.cutOffBy = {};
                prepare(slot, now);
            }
        }
    }
}

} // namespace signalbox
