#include "core/strategy/elastic/probe_budget.h"

#include "core/strategy/startup.h"

namespace signalbox {
namespace {

/// The equal share of `own` of a site's jobs, in whole bundles; but enough to tell all the terms of a curve apart.
Resources shareForProbes(const SiteJobs& site, const Resources& bundle, std::int64_t own) {
    constexpr std::int64_t fewestBundles = 3;
    std::int64_t bundles = Prober::largestProbed;
    while (bundles > fewestBundles && !(site.budget.total * own).covers(bundle * (bundles * std::ssize(site.jobs)))) {
        --bundles;
    }
    return bundle * bundles;
}

ProbeBudget::Grant grantFor(ProbeRoom room, const TrainingProfile& profile, const std::vector<JobSize>& sizes) {
    JobSize extent;
    for (const JobSize size : sizes) {
        room.amount = eachMax(room.amount, needOf(profile, size));
        extent = {std::max(extent.servers, size.servers), std::max(extent.workers, size.workers)};
    }
    while (!room.amount.covers(needOf(profile, extent))) {
        --(extent.servers > 1 ? extent.servers : extent.workers);
    }
    return {room, extent};
}

} // namespace

void ProbeBudget::takeFrom(SiteJobs& site) {
    Resources kept;
    for (const auto& [function, room] : prober_.underWay()) {
        decided_.insert(function);
        if (room.site == site.site) {
            const Resources unused = room.amount - state_.tasks[room.job].current()->allocation.held();
            site.budget.free -= eachMax(eachMin(unused, site.budget.free), Resources());
            kept += room.amount;
        }
    }
    // A job that runs is paused for probes only if none of its function is waiting.
    for (const SchedulingPhase phase : {SchedulingPhase::Waiting, SchedulingPhase::Placed}) {
        for (std::size_t index = 0; index < site.jobs.size(); ++index) {
            if (site.jobs[index]->phase == phase && decided_.insert(site.jobs[index]->task.function).second) {
                consider(site, index, kept);
            }
        }
    }
}

void ProbeBudget::consider(SiteJobs& site, std::size_t index, Resources& kept) {
    const TaskState& job = *site.jobs[index];
    const FunctionId function = job.task.function;
    const bool waits = job.phase == SchedulingPhase::Waiting;
    const std::int64_t own = std::ranges::count_if(site.jobs, [&](const TaskState* other) {
        return other == &job || (other->task.function == function && other->phase == SchedulingPhase::Waiting);
    });
    const Resources bundle = site.sized[index].bundle();
    const Resources spare = site.budget.free + bundle * own;
    const Resources share = shareForProbes(site, bundle, own);
    const std::vector<JobSize> sizes = prober_.sizesWithin(state_, function, eachMin(share, spare));
    if (kept != Resources() &&
        prober_.sizesWithin(state_, function, eachMin(share, spare + kept)).size() > sizes.size()) {
        // The other probes will soon give their room back.
        awaited_.insert(function);
    } else if (!sizes.empty() && (waits || isWorthPausing(job, site.sized[index], sizes.size()))) {
        const Grant& grant = grants_.emplace_back(
            grantFor({.job = job.task.id, .site = site.site}, *state_.functionOf(job.task).training, sizes));
        site.budget.free = spare - grant.room.amount;
        kept += grant.room.amount;
        awaited_.insert(function);
    }
}

bool ProbeBudget::isWorthPausing(const TaskState& job, const SizedJob& sized, std::size_t probes) const {
    // What the probes will gain is not known until they have run, so they may take only a small part of its time.
    constexpr double mostOfTimeLeft = 0.2;
    const double pause =
        static_cast<double>(probes) * toSeconds(prober_.length()) + toSeconds(startupTime(state_, job.task, true));
    return pause < mostOfTimeLeft * sized.secondsLeft(sizeOf(job.current()->allocation));
}

bool ProbeBudget::holdsBack(const TaskState& job) const {
    return awaited_.contains(job.task.function) &&
           (job.phase == SchedulingPhase::Waiting ||
            std::ranges::any_of(grants_, [&](const Grant& grant) { return grant.room.job == job.task.id; }));
}

} // namespace signalbox
