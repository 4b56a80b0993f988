#pragma once

#include "core/watch/slurm/accounting.h"
#include "core/watch/slurm/site_rules.h"

namespace signalbox::polling {

/// What a poll found that it could not see, beside what the site's rules and the status show.
struct Obstacles {
    bool accountingHidesOthers = false;
    bool reservationsUnread = false;
    bool eventsUnread = false;
    std::size_t tasksLeftOut = 0;
    std::string rowProblem;
};

/// See ClusterStatus::blindSpots.
std::vector<std::string> blindSpots(const ClusterStatus& status, const SiteRules& site, const Accounting& accounting,
                                    const Obstacles& obstacles);

} // namespace signalbox::polling
