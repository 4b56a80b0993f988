#include "core/backends/command_template.h"
#include "core/backends/slurm/sbatch.h"
#include "core/backends/slurm/slurm_backend.h"
#include "core/model/quantities.h"

#include <QStandardPaths>

#include <fmt/format.h>

namespace signalbox {
namespace {

using slurm::Seat;

enum SurveyStatus : std::uint8_t { NoSlurm = 96, NoController, NoFolder, SetupFailed };

std::string slurmSurvey(const Endpoint& endpoint, const std::string& folder) {
    return fmt::format(
        "for c in sbatch squeue scancel sinfo timeout; do command -v $c >/dev/null || {{ echo $c >&2; exit {}; }}; "
        "done\nmkdir -p {} && cd {} && test -w . || exit {}\n/bin/sh -c {} >&2 || exit {}\n"
        "command -v rsync >/dev/null && echo has-rsync\nunset SINFO_PARTITION\n"
        "timeout 25 sinfo --noheader --all --Node --format='{}' || exit {}",
        +NoSlurm, shellPath(folder), shellPath(folder), +NoFolder, shellQuote(endpoint.access.setup), +SetupFailed,
        slurm::seatFormat, +NoController);
}

std::string surveyProblem(const ProcessResult& result, const Shell& shell, const std::string& folder) {
    const std::string host = shell.remote() ? shell.host() : "this computer";
    switch (result.status) {
    case NoSlurm:
        return fmt::format("There is no {} on {}. Name the cluster's login host in `login`, or give Slurm's folder in "
                           "the PATH of the endpoint's `env`.",
                           slurm::split(result.err, "\n").back(), host);
    case NoFolder:
        return fmt::format("The working folder {} cannot be written on {} ({}). Change `workdir`.", folder, host,
                           result.complaint());
    case SetupFailed:
        return fmt::format("`setup` fails on {} ({}). It is run by /bin/sh in {}.", host, result.complaint(), folder);
    default:
        return shell.remote() && result.status != NoController
                   ? shell.explain(result.complaint())
                   : fmt::format("Slurm does not answer on {} ({}). Try `sinfo` there.", host, result.complaint());
    }
}

/// An endpoint's nodes are alike, so it takes the commonest size, and every node that is at least as large.
void describeNodes(const std::vector<Seat>& seats, EndpointCheck& check) {
    std::map<std::string, Seat> nodes;
    std::map<std::tuple<Cpus, Bytes, Gpus>, int> sizes;
    Resources largest;
    for (const Seat& seat : seats) {
        sizes[{seat.size.cpus, seat.size.memory, seat.size.gpus}] += nodes.emplace(seat.node, seat).second ? 1 : 0;
        largest = eachMax(largest, seat.size);
    }
    const auto [cpus, memory, gpus] =
        std::ranges::max_element(sizes, {}, [](auto& size) { return size.second; })->first;
    const Resources common{cpus, memory, gpus};
    const auto count = std::ranges::count_if(nodes, [&](auto& node) { return node.second.size.covers(common); });
    if (const auto idle = std::ranges::count_if(nodes, [](auto& node) { return !node.second.working; }); idle > 0) {
        check.warnings.push_back(fmt::format("{} of its {} nodes are down or drained.", idle, nodes.size()));
    }
    Endpoint& endpoint = check.discovered;
    Resources& each = endpoint.perNode;
    if (!endpoint.cpusGiven) {
        endpoint.nodes = endpoint.nodes > 1 ? endpoint.nodes : static_cast<std::uint32_t>(count);
        each.cpus = cpus;
        each.gpus = each.gpus > Gpus() ? each.gpus : gpus;
    }
    // Slurm gives 1 MiB for a node whose memory it was not told.
    if (each.memory.isUnlimited() && memory > mebibytes(1)) {
        each.memory = memory;
    }
    if (each.cpus > largest.cpus || each.gpus > largest.gpus ||
        (!each.memory.isUnlimited() && each.memory > largest.memory)) {
        check.warnings.push_back(fmt::format("The endpoint declares more than any node has ({} CPUs, {}, {} GPUs), so "
                                             "Slurm will refuse the largest tasks.",
                                             largest.cpus.value(), formatBytes(largest.memory), largest.gpus.value()));
    }
    check.summary =
        fmt::format("{} nodes of {} CPUs, {}, {} GPUs", count, cpus.value(), formatBytes(memory), gpus.value());
}

void trySubmission(const Endpoint& endpoint, const std::vector<std::string>& partitions, EndpointCheck& check) {
    const ProcessResult result =
        runProcess(slurm::onLoginHost(endpoint, fmt::format("timeout 25 sbatch {} --test-only --wrap=true",
                                                            slurm::sbatchOptions({}, endpoint, partitions))));
    if (result.ok()) {
        return;
    }
    const bool passing = slurm::refusalOf(result.status, result.err) != slurm::Refusal::Final ||
                         result.err.contains("Required node not available");
    (passing ? check.warnings : check.problems)
        .push_back(fmt::format("Slurm would refuse a job of one CPU ({}). {}", result.complaint(),
                               passing ? "Tasks will wait until it takes them."
                                       : "Check `account`, `qos`, `time_limit` and `sbatch_args`."));
}

} // namespace

EndpointCheck checkSlurmEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder) {
    EndpointCheck check{.discovered = endpoint};
    const Shell shell = shellOf(endpoint);
    shell.forgetRefusal();
    const std::string folder = workFolder(endpoint, startFolder);
    const ProcessResult survey = runProcess(slurm::onLoginHost(endpoint, slurmSurvey(endpoint, folder)));
    if (!survey.ok()) {
        check.problems.push_back(surveyProblem(survey, shell, folder));
        return check;
    }
    std::vector<Seat> seats = slurm::seatsIn(Shell::unmarked(survey.out));
    std::set<std::string> known;
    for (const Seat& seat : seats) {
        known.insert(seat.partition);
    }
    const std::vector<std::string> chosen = slurm::partitionsOf(endpoint, known);
    std::erase_if(seats, [&](const Seat& seat) {
        return chosen.empty() ? !seat.isDefault : std::ranges::count(chosen, seat.partition) == 0;
    });
    if (seats.empty() || (chosen.empty() && !endpoint.partitions.empty())) {
        const std::vector<std::string>& named = chosen.empty() ? endpoint.partitions : chosen;
        check.problems.push_back(
            fmt::format("Slurm has no {}. Name one of these in `partitions`: {}.",
                        named.empty() ? "default partition" : fmt::format("partition '{}'", named.front()),
                        fmt::join(known, ", ")));
        return check;
    }
    const Seat& first = seats.front();
    if (endpoint.partitions.empty() && first.partition != endpoint.name) {
        check.discovered.partitions = {endpoint.name, first.partition};
    }
    describeNodes(seats, check);
    check.summary += fmt::format(" in partition {} (Slurm has {})",
                                 chosen.empty() ? first.partition : fmt::format("{}", fmt::join(chosen, ", ")),
                                 fmt::join(known, ", "));
    if (std::ranges::none_of(seats, &Seat::open)) {
        check.warnings.push_back(fmt::format("Partition {} is not up, so its jobs will not start.", first.partition));
    }
    const Duration longest = std::ranges::max(seats, {}, &Seat::timeLimit).timeLimit;
    if (endpoint.access.timeLimit < forever && endpoint.access.timeLimit > longest) {
        check.problems.push_back(
            fmt::format("The partition allows jobs of {} at most. Shorten `time_limit`.", formatDuration(longest)));
    } else {
        trySubmission(endpoint, chosen, check);
    }
    if (needsStaging(endpoint, startFolder) &&
        (!survey.out.contains("has-rsync") || QStandardPaths::findExecutable("rsync").isEmpty())) {
        check.discovered.takesFiles = false;
        check.warnings.emplace_back(
            "rsync is missing here or on the login host, so no files can be staged or fetched.");
    }
    return check;
}

} // namespace signalbox
