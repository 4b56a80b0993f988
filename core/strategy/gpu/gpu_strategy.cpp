#include "core/strategy/gpu/gpu_strategy.h"

#include "core/strategy/startup.h"

namespace signalbox {

double GpuPass::secondsLeft(std::uint32_t job) const {
    const double step = secondsPerStep(jobs[job].stages);
    // A job whose iterations prove faster or slower than was typed still has as many to make.
    const double scale = jobs[job].typedStep > 0 ? step / jobs[job].typedStep : 1;
    return std::max(toSeconds(tasks[job]->known) * scale - tasks[job]->steps * step, 0.0);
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
                               std::function<std::unique_ptr<GpuStrategy>(const Settings&)> make) {
    return {.name = std::move(name),
            .family = "GPU sharing (Muri)",
            .summary = std::move(summary),
            .settings = {Rounds::spec()},
            .needs = {.gpus = true, .preemption = true, .progress = knowsDurations},
            .knowsDurations = knowsDurations,
            .make = [make = std::move(make)](const Settings& settings) {
                std::unique_ptr<GpuStrategy> strategy = make(settings);
                strategy->rounds_ = Rounds(settings);
                return strategy;
            }};
}

GpuStrategy::Selection GpuStrategy::inOrder(std::vector<std::uint32_t> order, TrialPlacement trial) {
    for (const std::uint32_t job : order) {
        trial.take(job);
    }
    return {std::move(trial.chosen()), std::move(order)};
}

void GpuStrategy::admit(const State& state, const TaskState& task) {
    if (GpuJob* job = jobList_.add(task.task.id)) {
        job->gpus = task.task.request.gpus.value();
        const Function& function = state.functionOf(task.task);
        const StageProfile* ofFunction = function.stages ? &*function.stages : nullptr;
        const StageProfile* typed = task.measured || task.inheritsStages ? ofFunction : stagesOf(task.task, function);
        job->typedStep = typed != nullptr ? toSeconds(typed->iteration) : 0;
    }
}

bool GpuStrategy::leavesAlone(const GpuPass& pass, std::uint32_t job) const {
    const TaskState& task = *pass.tasks[job];
    // Of a job that has overrun its duration, the time left is not known.
    const double left = task.measured && task.known != forever ? pass.secondsLeft(job) : 0;
    return left > 0 && left < toSeconds(startupTime(pass.state, task.task, true));
}

std::vector<const TaskState*> GpuStrategy::reviewJobs(const State& state) {
    std::vector<const TaskState*> tasks = jobList_.review(state);
    const GpuPass pass{state, std::span(jobList_.entries()).first(tasks.size()), tasks};
    absl::flat_hash_set<TaskId> fixedJobs;
    absl::flat_hash_set<TeamId> fixedTeams;
    for (std::uint32_t job = 0; job < tasks.size(); ++job) {
        pass.jobs[job].stages = stagesOf(tasks[job]->task, state.functionOf(tasks[job]->task));
        if (state.live && tasks[job]->phase == SchedulingPhase::Placed && leavesAlone(pass, job)) {
            fixedJobs.insert(pass.jobs[job].id);
            fixedTeams.insert(tasks[job]->current()->allocation.team);
        }
    }
    if (!fixedJobs.empty()) {
        const auto isFixed = [&](const TaskState* task) {
            const TeamId team = task->current() != nullptr ? task->current()->allocation.team : TeamId();
            return team ? fixedTeams.contains(team) : fixedJobs.contains(task->task.id);
        };
        std::ranges::stable_partition(pass.jobs, [&](const GpuJob& job) { return !isFixed(&state.tasks[job.id]); });
        std::erase_if(tasks, isFixed);
    }
    return tasks;
}

void GpuStrategy::plan(const State& state, Plan& plan) {
    const std::vector<const TaskState*> tasks = reviewJobs(state);
    if (tasks.empty()) {
        rounds_.done(never);
        return;
    }
    const bool due = rounds_.due(state.now);
    if (due) {
        const GpuPass pass{state, std::span(jobList_.entries()).first(tasks.size()), tasks};
        Capacity room = roomWithout(state, tasks);
        const Selection selection = choose(pass, TrialPlacement(pass, room));
        carryOut(pass, selection.teams, std::move(room), plan);
        rounds_.done(selection.review);
        const std::vector<GpuJob> before(pass.jobs.begin(), pass.jobs.end());
        std::ranges::transform(selection.order, pass.jobs.begin(), [&](std::uint32_t job) { return before[job]; });
    }
    if (plan.explained()) {
        const WaitReason reason = due ? WaitReason{.cause = WaitCause::Outranked, .resource = Resource::Gpu}
                                      : WaitReason{.cause = WaitCause::NextPass, .until = rounds_.next()};
        for (const TaskState* task : tasks) {
            if (task->phase == SchedulingPhase::Waiting && (due ? task->wait != reason : !task->wait)) {
                plan.wait(task->task.id, reason);
            }
        }
    }
}

void GpuStrategy::carryOut(const GpuPass& pass, const std::vector<ChosenTeam>& teams, Capacity room, Plan& plan) {
    std::vector<TeamPlacement> placements = placeTeams(pass, teams, std::move(room));
    std::vector<bool> stays(pass.tasks.size());
    for (std::size_t team = 0; team < placements.size(); ++team) {
        for (const std::uint32_t job : teams[team].jobs) {
            stays[job] = placements[team].kept;
        }
    }
    for (std::size_t job = 0; job < pass.tasks.size(); ++job) {
        if (pass.tasks[job]->phase == SchedulingPhase::Placed && !stays[job]) {
            plan.preempt(pass.jobs[job].id);
        }
    }
    for (std::size_t team = 0; team < placements.size(); ++team) {
        if (!placements[team].kept) {
            start(pass, teams[team], std::move(placements[team].allocation), plan);
        }
    }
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

} // namespace signalbox
