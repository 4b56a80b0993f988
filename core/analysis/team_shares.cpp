#include "core/analysis/team_shares.h"

#include "core/analysis/allocated_at.h"

namespace signalbox {

TeamShares::TeamShares(const Snapshot& run) {
    for (const AttemptRecord& attempt : run.attempts) {
        if (attempt.allocation.team) {
            members_[attempt.allocation.team].push_back({allocatedAt(attempt), attempt.ended});
        }
    }
}

absl::InlinedVector<HeldStretch, 1> TeamShares::stretchesOf(const AttemptRecord& attempt, Time from, Time to) const {
    if (!attempt.allocation.team) {
        return {{from, to}};
    }
    absl::InlinedVector<HeldStretch, 1> stretches;
    for (; from < to; from = stretches.back().to) {
        Time until = to;
        int present = 0;
        for (const HeldStretch& member : members_.at(attempt.allocation.team)) {
            if (member.to > from) {
                present += member.from <= from ? 1 : 0;
                until = std::min(until, member.from <= from ? member.to : member.from);
            }
        }
        stretches.push_back({from, until, 1.0 / present});
    }
    return stretches;
}

} // namespace signalbox
