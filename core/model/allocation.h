#pragma once

#include "core/model/ids.h"
#include "core/model/resources.h"

#include <absl/container/inlined_vector.h>

namespace signalbox {

/// The part of an allocation that lies on one node.
struct Share {
    NodeId node;
    std::uint16_t servers = 0; ///< Parameter servers of a training job on this node.
    std::uint16_t workers = 0;
    Resources held; ///< Its memory is the local part only.
    Bytes farMemory;

    bool operator==(const Share&) const = default;
};

/// Where an attempt runs, which also sets how fast. An attempt keeps its nodes for life: to move it is to restart it.
struct Allocation {
    absl::InlinedVector<Share, 1> shares; ///< One for each node.
    /// Attempts of one team have equal shares, which are charged once for as long as any member holds them.
    TeamId team;
    std::uint8_t position = 0; ///< The member's place in its team's cycle of stages.

    bool operator==(const Allocation&) const = default;

    static Allocation on(NodeId node, const Resources& held) { return {.shares = {Share{.node = node, .held = held}}}; }

    [[nodiscard]] Resources held() const;
    [[nodiscard]] Bytes farMemory() const;
    /// The fraction of its memory that is local: 1 without far memory.
    [[nodiscard]] double localRatio() const;
    [[nodiscard]] int servers() const;
    [[nodiscard]] int workers() const;
};

} // namespace signalbox
