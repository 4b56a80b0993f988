#pragma once

// What tables, the Timeline and reports say of pilots, and what an endpoint has while they come and go.

#include "core/analysis/snapshot.h"
#include "ui/theme/theme.h"

namespace signalbox::ui {

/// Whether some endpoint of the run uses pilots, even if it has yet to ask for one.
bool usesPilots(const Snapshot& run);

/// Whether the node can take work: it is in no berth, or its berth's pilot is running. Needs Depth::Full.
bool isAtHand(const Snapshot& run, NodeId node);
/// What the endpoint has now. With pilots, that is the nodes of those that are running.
Resources capacityOf(const Snapshot& run, EndpointId endpoint);
/// For how long the endpoint has had nodes since the run's beginning, summed over them.
double nodeSecondsOf(const Snapshot& run, EndpointId endpoint);
/// The same for one node.
double secondsAtHand(const Snapshot& run, NodeId node);

/// "pending", "running", or how it ended: "released", "time limit", "interrupted" or "failed".
std::string_view stateWordOf(const PilotRecord& pilot);
Badge badgeOf(const PilotRecord& pilot);
/// The names of its berth's nodes, as the Timeline's lanes have them.
QString berthText(const Snapshot& run, const PilotRecord& pilot);
/// Empty until Slurm has accepted it, and in a simulation.
QString jobText(const PilotRecord& pilot);
/// Why it waits and when Slurm expects it to start, or the hosts that it got and what went wrong. May be empty.
QString detailsOf(const Snapshot& run, const PilotRecord& pilot);
/// "up to 3 at once, each of 1 node for 30 min".
QString pilotSpecText(const PilotSpec& spec);

// Each counts up to the snapshot's moment.
Duration timeQueued(const Snapshot& run, const PilotRecord& pilot);
/// Nothing unless it has started.
std::optional<Duration> timeHeld(const Snapshot& run, const PilotRecord& pilot);
/// Nothing unless it is running, and has a limit.
std::optional<Duration> timeLeft(const Snapshot& run, const PilotRecord& pilot);

} // namespace signalbox::ui
