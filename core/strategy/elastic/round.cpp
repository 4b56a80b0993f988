#include "core/strategy/elastic/round.h"

#include "core/strategy/elastic/probe_budget.h"
#include "core/strategy/replanning.h"
#include "core/strategy/startup.h"

namespace signalbox {
namespace {

class AllocationRound {
public:
    AllocationRound(const State& state, std::span<const TaskState* const> jobs, const RoundRules& rules,
                    const Prober& prober, const std::set<FunctionId>& unprobed)
        : state_(state), jobs_(jobs), rules_(rules), prober_(prober), probes_(state, prober, unprobed),
          spreader_(state, roomWithout(state, jobs)), sites_(state.catalog->sites().all().size()) {
        for (const EndpointId endpoint : state.endpoints.ids()) {
            if (state.endpoints[endpoint].takesWork()) {
                Site& site = sites_[(*state.catalog)[endpoint].siteId];
                site.endpoints.push_back(endpoint);
                site.budget.total += state.vacant->free(endpoint);
                site.budget.free += spreader_.room().free(endpoint);
                site.budget.most = rules.most;
            }
        }
        result_.reserve(jobs.size());
    }

    std::vector<JobPlace> run() && {
        for (const TaskState* job : jobs_) {
            if (const SiteId home = siteFor(*job)) {
                Site& site = sites_[home];
                site.budget.free -= site.sized.emplace_back(sizedJobOf(*job)).bundle();
                site.jobs.push_back(job);
            }
        }
        for (const SiteId id : sites_.ids()) {
            sites_[id].site = id;
            probes_.takeFrom(sites_[id]);
        }
        for (Site& site : sites_) {
            dropHeldBack(site);
            grow(site);
            placeJobs(site);
        }
        // The budgets know nothing of nodes or partitions, so room may be left for a job that got none.
        for (const TaskState* job : jobs_) {
            JobPlace& found = result_[job->task.id];
            found.awaitsProbes = probes_.holdsBack(*job);
            if (const Allocation* now = currentAllocationOf(*job); !found.allocation && !found.awaitsProbes) {
                found.allocation = now != nullptr && spreader_.claim(*now) ? *now : smallest(*job);
            }
        }
        placeFirstProbes();
        std::vector<JobPlace> places;
        std::ranges::transform(jobs_, std::back_inserter(places),
                               [&](const TaskState* job) { return std::move(result_[job->task.id]); });
        return places;
    }

private:
    struct Site : SiteJobs {
        std::vector<EndpointId> endpoints;
    };

    static const Allocation* currentAllocationOf(const TaskState& job) {
        return job.phase == SchedulingPhase::Placed ? &job.current()->allocation : nullptr;
    }

    std::optional<Allocation> smallest(const TaskState& job) {
        std::optional<Allocation> allocation = place(state_, spreader_.room(), job);
        return allocation && spreader_.claim(*allocation) ? allocation : std::nullopt;
    }

    void dropHeldBack(Site& site) const {
        std::size_t kept = 0;
        for (std::size_t i = 0; i < site.jobs.size(); ++i) {
            if (!probes_.holdsBack(*site.jobs[i])) {
                site.jobs[kept] = site.jobs[i];
                site.sized[kept++] = site.sized[i];
            }
        }
        site.jobs.resize(kept);
        site.sized.resize(kept);
    }

    /// Each in the nodes that placeJobs() has kept for it.
    void placeFirstProbes() {
        for (const ProbeBudget::Grant& grant : probes_.grants()) {
            JobPlace& found = result_[grant.room.job];
            if (found.allocation) {
                spreader_.release(*found.allocation);
            }
            found.allocation = prober_.placeNext(state_, spreader_, grant.room);
            found.probeRoom = grant.room;
        }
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
    [[nodiscard]] bool keepsSize(const TaskState& job, const SizedJob& sized, JobSize offered) const {
        const Allocation* allocation = currentAllocationOf(job);
        if (allocation == nullptr) {
            return false;
        }
        const JobSize size = sizeOf(*allocation);
        return size == offered ||
               (rules_.policy == ElasticPolicy::Optimus && size.servers <= offered.servers &&
                size.workers <= offered.workers &&
                sized.secondsLeft(size) - sized.secondsLeft(offered) <= toSeconds(startupTime(state_, job.task, true)));
    }

    void placeJobs(const Site& site) {
        std::vector<std::size_t> moving;
        for (std::size_t i = 0; i < site.jobs.size(); ++i) {
            const TaskState& job = *site.jobs[i];
            if (keepsSize(job, site.sized[i], site.sized[i].size) && spreader_.claim(*currentAllocationOf(job))) {
                result_[job.task.id].allocation = *currentAllocationOf(job);
            } else {
                moving.push_back(i);
            }
        }
        for (const auto& [room, extent] : probes_.grants()) {
            if (room.site == site.site) {
                result_[room.job].allocation =
                    spreader_.spread(state_.tasks[room.job].task, site.site, extent, rules_.spreading);
            }
        }
        std::ranges::stable_sort(
            moving, {}, [&](std::size_t i) { return site.sized[i].size.servers + site.sized[i].size.workers; });
        for (const std::size_t i : moving) {
            const TaskState& job = *site.jobs[i];
            std::optional<Allocation>& found = result_[job.task.id].allocation;
            found = spreader_.spread(job.task, site.site, site.sized[i].size, rules_.spreading);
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
    const Prober& prober_;
    ProbeBudget probes_;
    Spreader spreader_;
    IdVector<SiteId, Site> sites_;
    absl::flat_hash_map<TaskId, JobPlace> result_;
};

} // namespace

std::vector<JobPlace> planRound(const State& state, std::span<const TaskState* const> jobs, const RoundRules& rules,
                                const Prober& prober) {
    // Room that no probe can use must not be kept from jobs, so the round is made again without those probes.
    for (std::set<FunctionId> unprobed;;) {
        std::vector<JobPlace> places = AllocationRound(state, jobs, rules, prober, unprobed).run();
        const std::size_t before = unprobed.size();
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            if (places[i].probeRoom && !places[i].allocation) {
                unprobed.insert(jobs[i]->task.function);
            }
        }
        if (unprobed.size() == before) {
            return places;
        }
    }
}

} // namespace signalbox
