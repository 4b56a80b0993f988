#pragma once

// How much of a site goes to probes. They come after every job's first server and worker, and before any job's growth.

#include "core/strategy/elastic/prober.h"
#include "core/strategy/elastic/sizing.h"

#include <set>

namespace signalbox {

/// The jobs that have a first server and worker on one site, in order of arrival, and what that leaves.
struct SiteJobs {
    SiteId site;
    SiteBudget budget;
    std::vector<const TaskState*> jobs;
    std::vector<SizedJob> sized; ///< One for each job.
};

/// The probes that one round begins.
class ProbeBudget {
public:
    struct Grant {
        ProbeRoom room;
        JobSize extent; ///< The size of a job that would fill the room.
    };

    /// The functions in `passedOver` get no probes.
    ProbeBudget(const State& state, const Prober& prober, std::set<FunctionId> passedOver)
        : state_(state), prober_(prober), decided_(std::move(passedOver)) {}

    /// Takes from the site's budget what probes under way will need, and then room for new ones.
    void takeFrom(SiteJobs& site);

    [[nodiscard]] const std::vector<Grant>& grants() const { return grants_; }
    /// True if the job is to be probed, or is to wait for its function's probes.
    [[nodiscard]] bool holdsBack(const TaskState& job) const;

private:
    /// `kept` is what other probes have on the site, and grows by any grant.
    void consider(SiteJobs& site, std::size_t index, Resources& kept);
    [[nodiscard]] bool isWorthPausing(const TaskState& job, const SizedJob& sized, std::size_t probes) const;

    const State& state_;
    const Prober& prober_;
    std::set<FunctionId> decided_;
    std::set<FunctionId> awaited_; ///< Their waiting jobs go on waiting.
    std::vector<Grant> grants_;
};

} // namespace signalbox
