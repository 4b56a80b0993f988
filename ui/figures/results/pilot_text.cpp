#include "ui/figures/results/pilot_text.h"

#include "core/model/quantities.h"
#include "ui/figures/results/status_text.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

/// Summed over the endpoint's pilots, or only those of one berth.
double pilotSecondsOf(const Snapshot& run, EndpointId endpoint, BerthId berth = {}) {
    double seconds = 0;
    for (const PilotRecord& pilot : run.pilots) {
        const Time from = std::max(pilot.started, run.begin);
        const Time to = std::min(pilot.ended, run.now);
        const bool counts = pilot.endpoint == endpoint && (!berth || pilot.berth == berth);
        seconds += counts && from < to ? toSeconds(to - from) : 0;
    }
    return seconds;
}

} // namespace

bool usesPilots(const Snapshot& run) {
    return std::ranges::any_of(run.inputs.catalog().endpoints(),
                               [](const Endpoint& endpoint) { return endpoint.access.pilot.has_value(); });
}

bool isAtHand(const Snapshot& run, NodeId node) {
    const EndpointId id = run.inputs.catalog().endpointOf(node);
    const EndpointInfo& endpoint = run.inputs.catalog()[id];
    return !endpoint.access.pilot || std::ranges::any_of(run.pilots, [&](const PilotRecord& pilot) {
        return pilot.phase == PilotPhase::Running && pilot.endpoint == id && pilot.berth == endpoint.berthOf(node);
    });
}

Resources capacityOf(const Snapshot& run, EndpointId endpoint) {
    const Endpoint& info = run.inputs.catalog()[endpoint];
    return info.perNode * (info.access.pilot ? run[endpoint].pilotsRunning * info.access.pilot->nodes : info.nodes);
}

double nodeSecondsOf(const Snapshot& run, EndpointId endpoint) {
    const Endpoint& info = run.inputs.catalog()[endpoint];
    return info.access.pilot ? info.access.pilot->nodes * pilotSecondsOf(run, endpoint)
                             : info.nodes * toSeconds(run.now - run.begin);
}

double secondsAtHand(const Snapshot& run, NodeId node) {
    const EndpointId id = run.inputs.catalog().endpointOf(node);
    const EndpointInfo& endpoint = run.inputs.catalog()[id];
    return endpoint.access.pilot ? pilotSecondsOf(run, id, endpoint.berthOf(node)) : toSeconds(run.now - run.begin);
}

std::string_view stateWordOf(const PilotRecord& pilot) {
    if (pilot.phase != PilotPhase::Ended) {
        return nameOf(pilot.phase);
    }
    return pilot.end == PilotEnd::TimeLimit ? "time limit" : nameOf(pilot.end);
}

Badge badgeOf(const PilotRecord& pilot) {
    if (pilot.phase != PilotPhase::Ended) {
        return badge(pilot.phase == PilotPhase::Pending ? Activity::Waiting : Activity::Running);
    }
    if (pilot.end == PilotEnd::TimeLimit) {
        return {Ink::Warning, "■"};
    }
    return badge(pilot.end == PilotEnd::Released ? Outcome::Completed : Outcome::Failed);
}

QString berthText(const Snapshot& run, const PilotRecord& pilot) {
    const Catalog& catalog = run.inputs.catalog();
    const auto nodes = catalog[pilot.endpoint].nodesOf(pilot.berth);
    const QString first = qs(catalog.nodeName(nodes.front()));
    return nodes.size() == 1 ? first : first + " to " + qs(catalog.nodeName(nodes.back()));
}

QString jobText(const PilotRecord& pilot) {
    return pilot.job ? QString::number(pilot.job.index()) : QString();
}

QString detailsOf(const Snapshot& run, const PilotRecord& pilot) {
    QStringList sentences;
    if (pilot.phase == PilotPhase::Pending) {
        if (!pilot.message.empty()) {
            sentences << "Slurm's reason: " + qs(pilot.message) + '.';
        }
        if (pilot.expectedStart != never && pilot.expectedStart > run.now) {
            sentences << "Slurm expects it to start at " + momentText(run, pilot.expectedStart) + '.';
        }
    } else {
        sentences << (pilot.hosts.empty() ? QString() : "On " + qs(pilot.hosts) + '.') << qs(pilot.message);
    }
    return sentences.join(' ').simplified();
}

QString pilotSpecText(const PilotSpec& spec) {
    const Duration time = spec.timeOrUsual();
    return QString("up to %1 at once, each of %2%3")
        .arg(countText(spec.max), counted(spec.nodes, "node"),
             time < forever ? " for " + qs(formatDuration(time)) : QString());
}

Duration timeQueued(const Snapshot& run, const PilotRecord& pilot) {
    return std::min({pilot.started, pilot.ended, run.now}) - pilot.asked;
}

std::optional<Duration> timeHeld(const Snapshot& run, const PilotRecord& pilot) {
    return pilot.started == never ? std::nullopt : std::optional(std::min(pilot.ended, run.now) - pilot.started);
}

std::optional<Duration> timeLeft(const Snapshot& run, const PilotRecord& pilot) {
    if (pilot.phase != PilotPhase::Running || pilot.until == never) {
        return std::nullopt;
    }
    return std::max(pilot.until, run.now) - run.now;
}

} // namespace signalbox::ui
