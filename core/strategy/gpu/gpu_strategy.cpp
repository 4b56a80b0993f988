#include "core/strategy/gpu/gpu_strategy.h"

#include "core/model/policy_samples.h"

namespace signalbox {

double GpuPass::secondsLeft(std::uint32_t job) const {
    return std::max(toSeconds(tasks[job]->known) - tasks[job]->steps * secondsPerStep(jobs[job].stages), 0.0);
}

std::vector<std::uint32_t> GpuPass::rankedBy(const std::function<double(std::uint32_t)>& key) const {
    std::vector<std::pair<double, std::uint32_t>> keyed;
    keyed.reserve(jobs.size());
    for (std::uint32_t job = 0; job < jobs.size(); ++job) {
        keyed.emplace_back(key(job), job);
    }
    std::ranges::stable_sort(keyed, {}, &std::pair<double, std::uint32_t>::first);
    const auto ranked = std::views::values(keyed);
    return {ranked.begin(), ranked.end()};
}

std::optional<Allocation> GpuPass::place(const Capacity& room, const GpuTeam& team) const {
    const TaskState& first = *tasks[team.jobs[0]];
    Resources most;
    for (const std::uint32_t job : team.jobs) {
        most = eachMax(most, tasks[job]->task.request);
    }
    if (most == first.task.request) {
        return signalbox::place(state, room, first);
    }
    TaskState largest{.task = first.task};
    largest.task.request = most;
    largest.wide = std::ranges::any_of(team.jobs, [&](std::uint32_t job) { return tasks[job]->wide; });
    return signalbox::place(state, room, largest);
}

bool TrialPlacement::take(const GpuTeam& team) {
    std::optional<Allocation> allocation = hasGpusFor(team.jobs[0]) ? pass_.place(room_, team) : std::nullopt;
    if (allocation) {
        room_.charge(*allocation);
        chosen_.push_back({team, std::move(*allocation)});
    }
    return allocation.has_value();
}

double TrialPlacement::freeGpus() const {
    Gpus free;
    for (const EndpointId endpoint : pass_.state.endpoints.ids()) {
        free += pass_.state.endpoints[endpoint].takesWork() ? room_.free(endpoint).gpus : Gpus{};
    }
    return free.value();
}

StrategyRow GpuStrategy::rowOf(std::string name, std::string summary, bool knowsDurations,
                               std::function<std::unique_ptr<Strategy>(const Settings&)> make) {
    return {.name = std::move(name),
            .family = "GPU sharing (Muri)",
            .summary = std::move(summary),
            .needs = {.gpus = true, .preemption = true, .progress = knowsDurations},
            .knowsDurations = knowsDurations,
            .make = std::move(make)};
}

GpuStrategy::Selection GpuStrategy::inOrder(std::vector<std::uint32_t> order, TrialPlacement trial) {
    for (const std::uint32_t job : order) {
        trial.take(job);
    }
    return {std::move(trial.chosen()), std::move(order)};
}

void GpuStrategy::admit(const State& /*state*/, const TaskState& task) {
    if (GpuJob* job = jobList_.add(task.task.id)) {
        job->gpus = task.task.request.gpus.value();
    }
}

void GpuStrategy::plan(const State& state, Plan& plan) {
    const std::vector<const TaskState*> tasks = jobList_.review(state);
    const GpuPass pass{state, std::span(jobList_.entries()).first(tasks.size()), tasks};
    for (std::size_t job = 0; job < tasks.size(); ++job) {
        pass.jobs[job].stages = stagesOf(tasks[job]->task, state.functionOf(tasks[job]->task));
    }
    Capacity room = roomWithout(state, tasks);
    const Selection selection = choose(pass, TrialPlacement(pass, room));
    std::vector<TeamPlacement> placements = placeTeams(pass, selection.teams, std::move(room));

    std::vector<bool> stays(tasks.size());
    for (std::size_t team = 0; team < placements.size(); ++team) {
        for (const std::uint32_t job : selection.teams[team].jobs) {
            stays[job] = placements[team].kept;
        }
    }
    for (std::size_t job = 0; job < tasks.size(); ++job) {
        if (tasks[job]->phase == SchedulingPhase::Placed && !stays[job]) {
            plan.preempt(pass.jobs[job].id);
        }
    }
    for (std::size_t team = 0; team < placements.size(); ++team) {
        if (!placements[team].kept) {
            start(pass, selection.teams[team], std::move(placements[team].allocation), plan);
        }
    }
    if (plan.explained()) {
        const WaitReason outranked{.cause = WaitCause::Outranked, .resource = Resource::Gpu};
        for (const TaskState* task : tasks) {
            if (task->phase == SchedulingPhase::Waiting && task->wait != outranked) {
                plan.wait(task->task.id, outranked);
            }
        }
        sampleStageUse(pass, selection.teams, plan);
    }
    const std::vector<GpuJob> before(pass.jobs.begin(), pass.jobs.end());
    std::ranges::transform(selection.order, pass.jobs.begin(), [&](std::uint32_t job) { return before[job]; });
}

void GpuStrategy::start(const GpuPass& pass, const GpuTeam& team, Allocation allocation, Plan& plan) {
    absl::InlinedVector<TaskId, cycleSlots> members;
    for (const std::uint32_t job : team.jobs) {
        members.push_back(pass.jobs[job].id);
    }
    if (members.size() == 1) {
        plan.start(members.front(), std::move(allocation), {.rule = Rule::HighestPriority});
    } else {
        plan.startTeam(members, std::move(allocation), team.timing);
    }
}

void GpuStrategy::sampleStageUse(const GpuPass& pass, const std::vector<ChosenTeam>& teams, Plan& plan) {
    constexpr double resolution = 1e4;
    std::vector<double> use(cycleSlots);
    for (const GpuTeam& team : teams) {
        for (const std::uint32_t member : team.jobs) {
            const GpuJob& job = pass.jobs[member];
            if (job.stages == nullptr || job.stages->iteration <= Duration{}) {
                continue;
            }
            const double iteration = team.jobs.size() > 1 ? team.timing.iteration : toSeconds(job.stages->iteration);
            std::ranges::transform(stageSeconds(*job.stages), use, use.begin(), [&](double stage, double sum) {
                return sum + job.gpus * std::min(stage / iteration, 1.0);
            });
        }
    }
    const double allGpus = pass.state.catalog->totalResources().gpus.value();
    for (double& share : use) {
        share = allGpus > 0 ? std::round(share / allGpus * resolution) / resolution : 0;
    }
    if (use != stageUse_) {
        stageUse_ = use;
        plan.sample({.name = std::string(samples::stageUse), .values = std::move(use)});
    }
}

} // namespace signalbox
