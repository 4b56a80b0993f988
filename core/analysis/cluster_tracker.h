#pragma once

#include "core/analysis/far_tally.h"
#include "core/analysis/node_tracker.h"
#include "core/analysis/snapshot.h"
#include "core/analysis/usage.h"

namespace signalbox {

[[noreturn]] void refuseUnknownId();

/// Events may come from a damaged file, so their ids are checked before they index anything.
template <typename Tag>
void checkKnown(Id<Tag> id, std::size_t count) {
    if (id.index() >= count) [[unlikely]] {
        refuseUnknownId();
    }
}

/// Updates the part of a snapshot that is about endpoints and nodes.
class ClusterTracker {
public:
    UsageLedger usage;
    NodeTracker nodes;
    FarTally far;

    /// `sign` is 1 as the attempt takes its allocation and -1 as it gives it up.
    void charge(Snapshot& run, const AttemptRecord& attempt, std::int64_t sign);
    void change(Snapshot& run, const EndpointChanged& event);
    static void change(Snapshot& run, const BlockChanged& event);
    void change(Snapshot& run, const PilotChanged& event);

private:
    struct OpenPilot {
        PilotPhase phase = PilotPhase::Ended;
        std::size_t index = 0; ///< In Snapshot::pilots.
    };

    void countInPilot(Snapshot& run, NodeId node);

    std::map<std::pair<EndpointId, BerthId>, OpenPilot> openPilots_;
    std::unordered_map<EndpointId, std::size_t> openOutages_;
};

} // namespace signalbox
