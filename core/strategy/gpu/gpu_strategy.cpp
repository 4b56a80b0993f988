#include "core/strategy/gpu/gpu_strategy.h"

#include "core/model/policy_samples.h"
#include "core/strategy/gpu/seating.h"

namespace signalbox {

double GpuPass::secondsLeft(std::uint32_t job) const {
    const StageProfile* stages = jobs[job].stages;
    const double step = stages != nullptr && stages->iteration > Duration{} ? toSeconds(stages->iteration) : 1;
    return std::max(toSeconds(tasks[job]->known) - tasks[job]->steps * step, 0.0);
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

std::optional<Allocation> GpuPass::place(const Capacity& room, const GpuCrew& crew) const {
    const TaskState& first = *tasks[crew.jobs[0]];
    Resources most;
    for (const std::uint32_t job : crew.jobs) {
        most = eachMax(most, tasks[job]->task.request);
    }
    if (most == first.task.request) {
        return signalbox::place(state, room, first);
    }
    TaskState largest{.task = first.task};
    largest.task.request = most;
    largest.wide = std::ranges::any_of(crew.jobs, [&](std::uint32_t job) { return tasks[job]->wide; });
    return signalbox::place(state, room, largest);
}

bool Scratch::take(const GpuCrew& crew) {
    std::optional<Allocation> allocation = hasGpusFor(crew.jobs[0]) ? pass_.place(room_, crew) : std::nullopt;
    if (allocation) {
        room_.charge(*allocation);
        chosen_.push_back({crew, std::move(*allocation)});
    }
    return allocation.has_value();
}

double Scratch::freeGpus() const {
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

GpuStrategy::Verdict GpuStrategy::inOrder(std::vector<std::uint32_t> order, Scratch scratch) {
    for (const std::uint32_t job : order) {
        scratch.take(job);
    }
    return {std::move(scratch.chosen()), std::move(order)};
}

void GpuStrategy::admit(const State& /*state*/, const TaskState& task) {
    if (GpuJob* job = roster_.add(task.task.id)) {
        job->gpus = task.task.request.gpus.value();
    }
}

void GpuStrategy::plan(const State& state, Plan& plan) {
    const std::vector<const TaskState*> tasks = roster_.review(state);
    const GpuPass pass{state, std::span(roster_.entries()).first(tasks.size()), tasks};
    for (std::size_t job = 0; job < tasks.size(); ++job) {
        pass.jobs[job].stages = stagesOf(tasks[job]->task, state.functionOf(tasks[job]->task));
    }
    Capacity room = roomWithout(state, tasks);
    const Verdict verdict = choose(pass, Scratch(pass, room));
    std::vector<Seat> seats = seatCrews(pass, verdict.crews, std::move(room));

    std::vector<bool> stays(tasks.size());
    for (std::size_t crew = 0; crew < seats.size(); ++crew) {
        for (const std::uint32_t job : verdict.crews[crew].jobs) {
            stays[job] = seats[crew].kept;
        }
    }
    for (std::size_t job = 0; job < tasks.size(); ++job) {
        if (tasks[job]->phase == SchedulingPhase::Placed && !stays[job]) {
            plan.preempt(pass.jobs[job].id);
        }
    }
    for (std::size_t crew = 0; crew < seats.size(); ++crew) {
        if (!seats[crew].kept) {
            start(pass, verdict.crews[crew], std::move(seats[crew].allocation), plan);
        }
    }
    if (plan.explained()) {
        const WaitReason outranked{.cause = WaitCause::Outranked, .resource = Resource::Gpu};
        for (const TaskState* task : tasks) {
            if (task->phase == SchedulingPhase::Waiting && task->wait != outranked) {
                plan.wait(task->task.id, outranked);
            }
        }
        sampleStageUse(pass, verdict.crews, plan);
    }
    const std::vector<GpuJob> before(pass.jobs.begin(), pass.jobs.end());
    std::ranges::transform(verdict.order, pass.jobs.begin(), [&](std::uint32_t job) { return before[job]; });
}

void GpuStrategy::start(const GpuPass& pass, const GpuCrew& crew, Allocation allocation, Plan& plan) {
    absl::InlinedVector<TaskId, cycleSlots> members;
    for (const std::uint32_t job : crew.jobs) {
        members.push_back(pass.jobs[job].id);
    }
    if (members.size() == 1) {
        plan.start(members.front(), std::move(allocation), {.rule = Rule::HighestPriority});
    } else {
        plan.startTeam(members, std::move(allocation), crew.timing);
    }
}

void GpuStrategy::sampleStageUse(const GpuPass& pass, const std::vector<ChosenCrew>& crews, Plan& plan) {
    constexpr double resolution = 1e4;
    std::vector<double> use(cycleSlots);
    for (const GpuCrew& crew : crews) {
        for (const std::uint32_t member : crew.jobs) {
            const GpuJob& job = pass.jobs[member];
            if (job.stages == nullptr || job.stages->iteration <= Duration{}) {
                continue;
            }
            const double iteration = crew.jobs.size() > 1 ? crew.timing.iteration : toSeconds(job.stages->iteration);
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
