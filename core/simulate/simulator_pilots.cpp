// The simulator's pilots. Each waits for its endpoint's launch time, and then runs until it is ended or its time is up.

#include "core/simulate/simulator.h"

namespace signalbox {

void Simulator::adoptPilot(EndpointId endpoint, BerthId berth, Time start, Time until, bool running) {
    const auto place = std::ranges::find_if(
        pilots_, [&](const Pilot& pilot) { return pilot.endpoint == endpoint && pilot.berth == berth; });
    const auto index = static_cast<std::uint32_t>(place - pilots_.begin());
    pilots_.resize(std::max<std::size_t>(pilots_.size(), index + 1));
    pilots_[index] = {endpoint, berth, running, until, schedule(running ? until : start, Due::Pilot, index)};
}

void Simulator::startPilot(const StartPilot& command, Time now) {
    if (machines_[command.endpoint].outages > 0) {
        addReport(PilotChanged{.endpoint = command.endpoint,
                               .berth = command.berth,
                               .phase = PilotPhase::Ended,
                               .end = PilotEnd::Failed,
                               .message = "Its endpoint is down."});
        return;
    }
    const Time start = after(now, world_->launchTime(command.endpoint));
    const Duration limit = world_->catalog()[command.endpoint].access.pilot->timeOrUsual();
    adoptPilot(command.endpoint, command.berth, start, after(start, limit), false);
}

void Simulator::advancePilot(std::uint32_t index, Time now) {
    Pilot& pilot = pilots_[index];
    if (std::exchange(pilot.running, true)) {
        endPilots(pilot.endpoint, pilot.berth, now, PilotEnd::TimeLimit);
        return;
    }
    pilot.alarm = schedule(pilot.until, Due::Pilot, index);
    addReport(PilotChanged{
        .endpoint = pilot.endpoint, .berth = pilot.berth, .phase = PilotPhase::Running, .until = pilot.until});
}

void Simulator::endPilots(EndpointId endpoint, BerthId only, Time now, PilotEnd why) {
    const EndpointInfo& info = world_->catalog()[endpoint];
    for (Pilot& pilot : pilots_) {
        if (pilot.endpoint != endpoint || (only && pilot.berth != only) || std::exchange(pilot.alarm, 0) == 0) {
            continue;
        }
        addReport(PilotChanged{.endpoint = endpoint, .berth = pilot.berth, .phase = PilotPhase::Ended, .end = why});
        const auto inside = [&](const Share& share) {
            return world_->catalog().endpointOf(share.node) == endpoint && info.berthOf(share.node) == pilot.berth;
        };
        for (std::uint32_t slot = 0; slot < jobs_.size(); ++slot) {
            Job& job = jobs_[slot];
            if (!job.launch.attempt.task || std::ranges::none_of(job.launch.allocation.shares, inside)) {
                continue;
            }
            if (job.started == never) {
                end(slot, now, Exit::Withdrawn);
            } else if (!job.cutOffBy && job.endsAs &&
                       after(job.since, fromSeconds((1 - job.progress.done) * toSeconds(job.whole))) <= now) {
                finish(slot, now); // It ends at this very instant.
            } else {
                end(slot, now, Exit::Evicted);
            }
        }
    }
}

} // namespace signalbox
