#pragma once

#include "core/analysis/snapshot.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox {

/// A time in which an attempt had a fixed part of its allocation.
struct HeldStretch {
    Time from;
    Time to;
    double part = 1;
};

/// Divides each team's one allocation equally among the members that hold it at each moment.
class TeamShares {
public:
    /// It takes a pass over the attempts.
    explicit TeamShares(const Snapshot& run);

    /// Divides a time in which the attempt held its allocation, wherever a team mate came or went.
    [[nodiscard]] absl::InlinedVector<HeldStretch, 1> stretchesOf(const AttemptRecord& attempt, Time from,
                                                                  Time to) const;

private:
    absl::flat_hash_map<TeamId, std::vector<HeldStretch>> members_;
};

} // namespace signalbox
