#pragma once

#include "core/analysis/spill.h"

#include <unordered_map>

namespace signalbox {

/// Builds each node's load, series and lane of the timeline.
class NodeTracker {
public:
    void growTo(const Catalog& catalog);
    [[nodiscard]] const SharedVector<NodeRecord>& records() const { return nodes_; }

    void openSpans(Time now, AttemptIndex attempt, const Allocation& allocation);
    void closeSpans(Time now, AttemptIndex attempt);
    /// `sign` is 1 to charge and -1 to refund.
    void charge(Time now, const RunInputs& inputs, const AttemptRecord& attempt, std::int64_t sign);
    void measure(Time now, const NodeMeasured& measured);
    void spill(Spill& spill);

private:
    struct Place {
        NodeId node;
        std::uint32_t track = 0;
    };

    /// Measured far traffic that is not yet in a series.
    struct FarSpan {
        Time from;
        Bytes in;
        Bytes out;
    };

    void measureFar(Time now, NodeId id, const FarMeasured& far);

    SharedVector<NodeRecord> nodes_;
    std::unordered_map<NodeId, FarSpan> farSpans_;
    bool hasFarMemory_ = false;
    IdVector<NodeId, std::vector<std::uint32_t>> freeTracks_; ///< Heaps, least first.
    std::unordered_map<AttemptIndex, absl::InlinedVector<Place, 1>> places_;
};

} // namespace signalbox
