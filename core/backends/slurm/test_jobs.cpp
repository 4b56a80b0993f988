#include "core/backends/slurm/test_jobs.h"

#include "core/backends/slurm/replies.h"
#include "core/model/run_inputs.h"

#include <fmt/format.h>

namespace signalbox::slurm {
namespace {

constexpr std::string_view refusalRemedy = "Check `account`, `qos`, `time_limit` and `sbatch_args`.";

struct TestAnswer {
    bool accepted = false;
    Refusal refusal = Refusal::Final;
    std::string complaint;

    [[nodiscard]] bool final() const { return !accepted && refusal == Refusal::Final; }
};

TestAnswer testJob(const Endpoint& endpoint, const std::string& options) {
    const ProcessResult result = runProcess(onLoginHost(
        endpoint, fmt::format(R"(timeout 25 sbatch ${{cluster:+"$cluster"}} {} --test-only --wrap=true)", options)));
    return {result.ok(),
            result.err.contains("Required node not available") ? Refusal::Closed : refusalOf(result.status, result.err),
            result.complaint()};
}

void warnOfWait(const TestAnswer& answer, EndpointCheck& check) {
    check.warnings.push_back(
        fmt::format("Slurm takes no such jobs for now ({}). Tasks will wait until it does.", answer.complaint));
}

/// A task's request on the fewest nodes that hold it. Nothing if the endpoint has too few.
std::optional<Request> spreadOver(const Endpoint& endpoint, const Task& task, Request request) {
    const Resources& whole = task.request;
    if (!(endpoint.perNode * endpoint.nodes).covers(whole) || task.nodes > endpoint.nodes) {
        return std::nullopt;
    }
    double nodes = std::max(task.nodes, 1U);
    for (const Resource resource : allResources) {
        if (task.nodes == 0 && whole[resource] > 0) {
            nodes = std::max(nodes, std::ceil(whole[resource] / endpoint.perNode[resource]));
        }
    }
    request.nodes = std::llround(nodes);
    request.each = {Cpus::of(whole.cpus.value() / nodes), Bytes::of(whole.memory.value() / nodes),
                    Gpus::of(whole.gpus.value() / nodes)};
    return request;
}

/// Tasks for which sbatch is given the same options.
struct JobKind {
    std::string options;
    TaskId first;
    std::size_t tasks = 0;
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
        const bool allowed =
            !task.partition ||
            (endpoint.partitions.empty() ? own == endpoint.name : std::ranges::count(endpoint.partitions, own) > 0);
        std::optional<Request> request = spreadOver(endpoint, task, requestOf(task, catalog[task.function], endpoint));
        if (allowed && request) {
            request->partition = partitionFor(own, endpoint, partitions);
            const std::string options = sbatchOptions(*request, endpoint);
            ++kinds.try_emplace(options, JobKind{options, task.id}).first->second.tasks;
        }
    }
    std::vector<JobKind> sorted;
    std::ranges::copy(kinds | std::views::values, std::back_inserter(sorted));
    std::ranges::stable_sort(sorted, std::greater(), &JobKind::tasks);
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
                                           work->taskName(kind.first), answer.complaint));
        } else if (!answer.accepted) {
            warnOfWait(answer, check);
            break;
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
