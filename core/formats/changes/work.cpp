#include "core/formats/changes/changes.h"
#include "core/formats/input_limits.h"
#include "core/formats/transforms.h"
#include "core/model/random.h"
#include "core/model/run_inputs.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

/// Keeps these draws apart from the generator's, which have the same purpose.
constexpr std::uint64_t extraWorkDraws = 0x776f726b;

void checkNoCommands(const Scenario& scenario) {
    const auto runs = [](const FunctionEntry& function) { return function.declared.isRunnable(); };
    if (std::ranges::any_of(scenario.functions, runs) ||
        std::ranges::any_of(scenario.workload->rows(), [](const TaskRow& row) { return row.command != nullptr; })) {
        throw InputError("`work` repeats or leaves out tasks, and these have commands",
                         "Use `load` to make them arrive faster or slower.");
    }
}

/// Some of `jobs`, in order, which have `share` of their CPU time. They are visited from the largest down, and the
/// smaller ones make up for what the larger gave too much or too little. So even one huge job does not skew the total.
std::vector<TaskId> drawShare(std::vector<TaskId> jobs, const IdVector<TaskId, double>& cpuTimes, double share,
                              std::uint64_t seed) {
    std::ranges::stable_sort(jobs, std::greater(), [&](TaskId id) { return cpuTimes[id]; });
    double left = 0;
    for (const TaskId id : jobs) {
        left += cpuTimes[id];
    }
    double wanted = left * share;
    std::vector<TaskId> drawn;
    for (const TaskId id : jobs) {
        const double own = cpuTimes[id];
        const double luck = Random(seed, Purpose::Workload, id.index(), extraWorkDraws).uniform();
        const double chance = own > 0 ? wanted / std::max(left, own) : share;
        left -= own;
        const bool overshoots = own > 0 && own - wanted > std::max(wanted - left, 0.0);
        const bool needed = own > 0 && wanted > left;
        if (!overshoots && (needed || luck < chance)) {
            drawn.push_back(id);
            wanted -= own;
        }
    }
    std::ranges::sort(drawn);
    return drawn;
}

/// A dependency on a job that is left out counts as met.
std::shared_ptr<const Workload> withoutJobs(const Workload& tasks, const std::vector<TaskId>& gone) {
    IdVector<TaskId, TaskId> newIds(tasks.size());
    for (std::size_t count = 0; const TaskId id : tasks.rows().ids()) {
        newIds[id] = std::ranges::binary_search(gone, id) ? TaskId() : TaskId(count++);
    }
    const auto kept = std::make_shared<Workload>();
    kept->functions = tasks.functions;
    kept->users = tasks.users;
    kept->partitions = tasks.partitions;
    kept->origin = tasks.origin;
    kept->periodStart = tasks.periodStart;
    for (const TaskId id : tasks.rows().ids() | std::views::filter([&](TaskId one) { return bool(newIds[one]); })) {
        TaskRow row = tasks.rows()[id];
        if (!row.details().after.empty()) {
            const auto detail = std::make_shared<TaskDetail>(*row.detail);
            std::ranges::for_each(detail->after, [&](TaskId& other) { other = newIds[other]; });
            std::erase(detail->after, TaskId());
            row.detail = detail;
        }
        kept->add(std::move(row), tasks.name(id));
        if (!tasks.recordings.empty()) {
            kept->recordings.push_back(tasks.recordings[id]);
        }
    }
    return kept;
}

} // namespace

std::ranges::minmax_result<Time> submissionPeriod(const Workload& tasks) {
    const auto [first, last] = arrivalSpan(tasks);
    return {std::min(tasks.periodStart.value_or(first), last), last};
}

IdVector<TaskId, double> cpuTimesOf(const Scenario& scenario) {
    const RunInputs inputs({.functions = scenario.functions, .workload = scenario.workload}, Mode::Simulated);
    const Time begin = submissionPeriod(*scenario.workload).min;
    IdVector<TaskId, double> times(inputs.taskCount());
    for (const TaskId id : times.ids()) {
        const TaskTruth truth = inputs.truth(id);
        if (!truth.withdrawn && truth.duration != forever && inputs.arrival(id) >= begin) {
            times[id] = inputs.task(id).request.cpus.value() * toSeconds(truth.duration);
        }
    }
    return times;
}

std::shared_ptr<const Workload> scaleWork(const Scenario& scenario, double factor) {
    const Workload& tasks = *scenario.workload;
    if (factor == 1) {
        return scenario.workload;
    }
    if (factor * static_cast<double>(tasks.size()) > static_cast<double>(limits::tasks)) {
        throw InputError(fmt::format("{} times the work would be more than {} tasks", factor, limits::tasks),
                         "Write 20% more as work=+20% or work=1.2.");
    }
    checkNoCommands(scenario);
    const Time begin = submissionPeriod(tasks).min;
    std::vector<TaskId> jobs;
    std::ranges::copy_if(tasks.rows().ids(), std::back_inserter(jobs),
                         [&](TaskId id) { return tasks.rows()[id].arrival >= begin; });
    const IdVector<TaskId, double> cpuTimes = cpuTimesOf(scenario);
    if (factor < 1) {
        return withoutJobs(tasks, drawShare(jobs, cpuTimes, 1 - factor, scenario.seed));
    }

    const auto more = std::make_shared<Workload>(tasks);
    for (std::uint64_t round = 1; static_cast<double>(round) < factor; ++round) {
        const double share = factor - static_cast<double>(round);
        for (const TaskId id : share >= 1 ? jobs : drawShare(jobs, cpuTimes, share, scenario.seed)) {
            TaskRow row = tasks.rows()[id];
            // A reservation or a dependency ties a job to its own time.
            if (row.details().after.empty() && jobOptionsOf(row.details()).reservation.empty()) {
                Random random(scenario.seed, Purpose::Workload, id.index(), extraWorkDraws + round);
                row.arrival = tasks.rows()[jobs[random.below(jobs.size())]].arrival;
            }
            more->add(std::move(row), fmt::format("{}~{}", tasks.name(id), round + 1));
        }
    }
    if (!tasks.recordings.empty()) {
        more->recordings.resize(more->size());
    }
    return more;
}

} // namespace signalbox::formats
