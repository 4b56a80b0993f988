#include "core/strategy/elastic/round.h"

#include "core/strategy/replanning.h"
#include "core/strategy/startup.h"

namespace signalbox {
namespace {

class AllocationRound {
public:
    AllocationRound(const State& state, std::span<const TaskState* const> jobs, const RoundRules& rules)
        : state_(state), jobs_(jobs), rules_(rules), spreader_(state, roomWithout(state, jobs)),
          sites_(state.catalog->sites().all().size()), result_(jobs.size()) {
        for (const EndpointId endpoint : state.endpoints.ids()) {
            if (state.endpoints[endpoint].takesWork()) {
                Site& site = sites_[(*state.catalog)[endpoint].siteId];
                site.endpoints.push_back(endpoint);
                site.budget.total += state.vacant->free(endpoint);
                site.budget.free += spreader_.room().free(endpoint);
                site.budget.most = rules.most;
            }
        }
    }

    std::vector<std::optional<Allocation>> run() && {
        for (std::size_t job = 0; job < jobs_.size(); ++job) {
            if (const SiteId home = siteFor(*jobs_[job])) {
                Site& site = sites_[home];
                site.budget.free -= site.sized.emplace_back(sizedJobOf(*jobs_[job])).bundle();
                site.jobs.push_back(job);
            }
        }
        for (const SiteId site : sites_.ids()) {
            grow(sites_[site]);
            placeJobs(site);
        }
        // The budgets know nothing of nodes or partitions, so room may be left for a job that got none.
        for (std::size_t job = 0; job < jobs_.size(); ++job) {
            if (const Allocation* now = currentAllocationOf(job); !result_[job]) {
                result_[job] = now != nullptr && spreader_.claim(*now) ? *now : smallest(job);
            }
        }
        return std::move(result_);
    }

private:
    struct Site {
        std::vector<EndpointId> endpoints;
        SiteBudget budget;
        std::vector<std::size_t> jobs;
        std::vector<SizedJob> sized;
    };

    [[nodiscard]] const Allocation* currentAllocationOf(std::size_t job) const {
        return jobs_[job]->phase == SchedulingPhase::Placed ? &jobs_[job]->current()->allocation : nullptr;
    }

    std::optional<Allocation> smallest(std::size_t job) {
        std::optional<Allocation> allocation = place(state_, spreader_.room(), *jobs_[job]);
        return allocation && spreader_.claim(*allocation) ? allocation : std::nullopt;
    }

    /// The site where it runs, else the one with the most room for it; none if no site's budget has any.
    [[nodiscard]] SiteId siteFor(const TaskState& job) const {
        const Resources& need = job.task.request;
        if (!state_.functionOf(job.task).training) {
            return {};
        }
        if (job.phase == SchedulingPhase::Placed) {
            if (const SiteId site = (*state_.catalog)[job.current()->endpoint].siteId;
                sites_[site].budget.free.covers(need)) {
                return site;
            }
        }
        const TrainingProfile& profile = *state_.functionOf(job.task).training;
        SiteId best;
        double most = 0;
        for (const SiteId id : sites_.ids()) {
            const Site& site = sites_[id];
            const auto holds = [&](const Resources& task) {
                return std::ranges::any_of(site.endpoints, [&](EndpointId endpoint) {
                    return (*state_.catalog)[endpoint].perNode.covers(task) && state_.accepts(endpoint, job.task);
                });
            };
            const Resource scarce = scarcest(need, site.budget.free);
            const double room = need[scarce] > 0 ? site.budget.free[scarce] / need[scarce] : 1;
            if (site.budget.free.covers(need) && room > most && holds(profile.worker) && holds(profile.server)) {
                best = id;
                most = room;
            }
        }
        return best;
    }

    [[nodiscard]] SizedJob sizedJobOf(const TaskState& job) const {
        constexpr double earlyPart = 0.2;
        const TrainingProfile& profile = *state_.functionOf(job.task).training;
        const SpeedModel& speed = state_.models->training().speed(job.task.function);
        const double steps = state_.models->training().expectedSteps(job.task);
        // The curve and not the measurements: a size that happened to measure well would stop the climb there.
        return {.server = profile.server,
                .worker = profile.worker,
                .curve = speed.points().empty() ? StepCurve{.weights = {0, 1}} : speed.curve(),
                .stepsLeft = std::max(steps - job.steps, 1.0),
                .weight = job.steps < earlyPart * steps ? rules_.earlyWeight : 1};
    }

    void grow(Site& site) const {
        if (rules_.policy == ElasticPolicy::Optimus) {
            growByMarginalGain(site.sized, site.budget, rules_.basis);
        } else if (rules_.policy == ElasticPolicy::Drf) {
            growByFairShare(site.sized, site.budget);
        } else {
            std::vector<Resources> nodes;
            for (const EndpointId id : site.endpoints) {
                const EndpointInfo& endpoint = (*state_.catalog)[id];
                for (std::size_t offset = 0; offset < endpoint.nodes; ++offset) {
                    nodes.push_back(spreader_.room().free(endpoint.node(offset)));
                }
            }
            growByPacking(site.sized, site.budget, std::move(nodes));
        }
    }

    /// True if the job has this size, or has less and would lose more by restarting than it gained.
    [[nodiscard]] bool keepsSize(std::size_t job, const SizedJob& sized, JobSize offered) const {
        const Allocation* allocation = currentAllocationOf(job);
        if (allocation == nullptr) {
            return false;
        }
        const JobSize size = sizeOf(*allocation);
        return size == offered || (rules_.policy == ElasticPolicy::Optimus && size.servers <= offered.servers &&
                                   size.workers <= offered.workers &&
                                   sized.secondsLeft(size) - sized.secondsLeft(offered) <=
                                       toSeconds(startupTime(state_, jobs_[job]->task, true)));
    }

    void placeJobs(SiteId id) {
        constexpr std::array spreadings{Spreading::Evenly, Spreading::LeastLoaded, Spreading::Packed};
        const Site& site = sites_[id];
        std::vector<std::size_t> moving;
        for (std::size_t i = 0; i < site.jobs.size(); ++i) {
            const std::size_t job = site.jobs[i];
            if (keepsSize(job, site.sized[i], site.sized[i].size) && spreader_.claim(*currentAllocationOf(job))) {
                result_[job] = *currentAllocationOf(job);
            } else {
                moving.push_back(i);
            }
        }
        std::ranges::stable_sort(
            moving, {}, [&](std::size_t i) { return site.sized[i].size.servers + site.sized[i].size.workers; });
        for (const std::size_t i : moving) {
            const std::size_t job = site.jobs[i];
            std::optional<Allocation>& found = result_[job];
            found = spreader_.spread(jobs_[job]->task, id, site.sized[i].size,
                                     spreadings[static_cast<std::size_t>(rules_.policy)]);
            // One that came out smaller may be no better off than it was.
            if (found && keepsSize(job, site.sized[i], sizeOf(*found))) {
                spreader_.release(*found);
                if (spreader_.claim(*currentAllocationOf(job))) {
                    found = *currentAllocationOf(job);
                } else {
                    spreader_.claim(*found);
                }
            }
        }
    }

    const State& state_;
    std::span<const TaskState* const> jobs_;
    const RoundRules& rules_;
    Spreader spreader_;
    IdVector<SiteId, Site> sites_;
    std::vector<std::optional<Allocation>> result_;
};

} // namespace

std::vector<std::optional<Allocation>> planRound(const State& state, std::span<const TaskState* const> jobs,
                                                 const RoundRules& rules) {
    return AllocationRound(state, jobs, rules).run();
}

} // namespace signalbox
