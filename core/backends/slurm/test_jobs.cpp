#include "core/backends/slurm/test_jobs.h"

#include "core/backends/shell.h"
#include "core/backends/slurm/replies.h"
#include "core/model/run_inputs.h"

#include <fmt/format.h>

namespace signalbox::slurm {
namespace {

constexpr std::string_view refusalRemedy = "Check `account`, `qos`, `time_limit` and `sbatch_args`.";

/// From the login host's time, and sbatch's "Job 7 to start at 1798696800 using 1 processors".
std::optional<Duration> estimatedWaitIn(const ProcessResult& result) {
    // Behind jobs without a time limit, Slurm's estimate is a year away, which tells only that the wait is long.
    constexpr Duration longest = std::chrono::days(1);
    constexpr std::string_view mark = " to start at ";
    const std::size_t at = result.err.find(mark);
    const auto firstTimeIn = [](std::string_view text) {
        return wallTimeIn(text.substr(0, text.find_first_of(" \n")));
    };
    const auto now = firstTimeIn(Shell::unmarked(result.out));
    const auto start =
        at == std::string::npos ? std::nullopt : firstTimeIn(std::string_view(result.err).substr(at + mark.size()));
    return now && start ? std::optional(std::clamp<Duration>(*start - *now, {}, longest)) : std::nullopt;
}

/// Tasks for which sbatch is given the same options.
struct JobKind {
    std::string options;
    std::vector<TaskId> tasks;
};

/// The commonest first.
std::vector<JobKind> jobKindsOf(const RunInputs& work, const Endpoint& endpoint, const Partitions& partitions) {
    // A long list is sampled at even steps.
    constexpr std::size_t mostRead = 5000;
    const Catalog& catalog = work.catalog();
    std::map<std::string, JobKind> kinds;
    for (std::size_t index = 0; index < work.taskCount(); index += 1 + work.taskCount() / mostRead) {
        const Task task = work.task(TaskId(index));
        const std::string own = task.partition ? catalog.partitions()[task.partition] : "";
        std::optional<Request> request = spreadOver(endpoint, task, requestOf(task, catalog[task.function], endpoint));
        if (request && takesPartitionOf(endpoint, task, catalog)) {
            request->partition = partitionFor(own, endpoint, partitions);
            const std::string options = sbatchOptions(*request, endpoint);
            kinds.try_emplace(options, JobKind{options}).first->second.tasks.push_back(task.id);
        }
    }
    std::vector<JobKind> sorted;
    std::ranges::copy(kinds | std::views::values, std::back_inserter(sorted));
    std::ranges::stable_sort(sorted, std::greater(), [](const JobKind& kind) { return kind.tasks.size(); });
    return sorted;
}

/// With no task to go by, it tries a job of one CPU. A partition that takes only larger jobs, or only jobs with GPUs,
/// gets a warning and not an error.
void trySmallJob(const Partitions& partitions, EndpointCheck& check) {
    const Endpoint& endpoint = check.discovered;
    Request request = requestOf({}, {}, endpoint);
    request.partition = partitionFor({}, endpoint, partitions);
    const TestAnswer small = testJob(endpoint, sbatchOptions(request, endpoint));
    if (!small.final()) {
        if (!small.accepted) {
            warnOfWait(small, check);
        }
        return;
    }
    const auto takes = [&](const Resources& each) {
        request.each = each;
        return testJob(endpoint, sbatchOptions(request, endpoint)).accepted;
    };
    const Resources& node = endpoint.perNode;
    if (limitNamedIn(small.complaint).contains("Min") || (node.gpus > Gpus() && takes({.gpus = Gpus::of(1)})) ||
        takes({.cpus = node.cpus, .gpus = node.gpus})) {
        check.warnings.push_back(
            fmt::format("Slurm would refuse a job of one CPU ({}), so tasks have to ask for more.", small.complaint));
    } else {
        check.problems.push_back(
            fmt::format("Slurm would refuse a job of one CPU ({}). {}", small.complaint, refusalRemedy));
    }
}

} // namespace

TestAnswer testJob(const Endpoint& endpoint, const std::string& options) {
    const ProcessResult result = runProcess(onLoginHost(
        endpoint, fmt::format(R"(date +%s; SLURM_TIME_FORMAT=%s timeout 25 sbatch ${{cluster:+"$cluster"}} )"
                              "{} --test-only --wrap=true",
                              options)));
    return {result.ok(),
            result.err.contains("Required node not available") ? Refusal::Closed : refusalOf(result.status, result.err),
            result.complaint(), estimatedWaitIn(result)};
}

void warnOfWait(const TestAnswer& answer, EndpointCheck& check) {
    check.warnings.push_back(
        fmt::format("Slurm takes no such jobs for now ({}). Tasks will wait until it does.", answer.complaint));
}

void tryTestJobs(const Partitions& partitions, const RunInputs* work, EndpointCheck& check) {
    constexpr std::size_t mostTried = 6;
    const std::vector<JobKind> kinds =
        work == nullptr ? std::vector<JobKind>() : jobKindsOf(*work, check.discovered, partitions);
    std::vector<std::string> refusals;
    for (const JobKind& kind : kinds | std::views::take(mostTried)) {
        const TestAnswer answer = testJob(check.discovered, kind.options);
        if (answer.final()) {
            refusals.push_back(fmt::format("Slurm would refuse the job of task '{}', and of those like it ({}). Check "
                                           "what the task asks for, and the endpoint's `account`, `qos`, `time_limit` "
                                           "and `sbatch_args`.",
                                           work->taskName(kind.tasks.front()), answer.complaint));
        } else if (!answer.accepted) {
            warnOfWait(answer, check);
            break;
        } else if (answer.wait) {
            for (const TaskId task : kind.tasks) {
                check.waits.emplace_back(task, *answer.wait);
            }
        }
    }
    if (!kinds.empty() && refusals.size() == kinds.size() && work->catalog().endpoints().size() <= 1) {
        check.problems.push_back(refusals.front());
        return;
    }
    std::ranges::copy(refusals, std::back_inserter(check.warnings));
    if (refusals.size() == std::min(kinds.size(), mostTried)) {
        trySmallJob(partitions, check);
    }
}

} // namespace signalbox::slurm
