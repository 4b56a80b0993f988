#include "core/backends/slurm/survey.h"

#include "core/backends/files/locations.h"
#include "core/backends/scripts/command_template.h"
#include "core/backends/scripts/task_shell.h"
#include "core/backends/slurm/sbatch.h"
#include "core/model/quantities.h"

#include <QStandardPaths>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::slurm {
namespace {

enum SurveyStatus : std::uint8_t { NoSlurm = 96, NoController, NoFolder, SetupFailed, SeveralClusters };

constexpr std::string_view preferredMark = "preferred-partition ";

std::string slurmSurvey(const Endpoint& endpoint, const std::string& folder) {
    return fmt::format(
        "for c in sbatch squeue scancel sinfo timeout; do command -v $c >/dev/null || {{ echo $c >&2; exit {}; }}; "
        "done\nmkdir -p {} && cd {} && test -w . || exit {}\n/bin/sh -c {} >&2 || exit {}\n"
        "case $cluster in *,* | *=all) echo \"${{cluster#*=}}\" >&2; exit {}; esac\n"
        "command -v rsync >/dev/null && echo has-rsync\necho \"{}$SBATCH_PARTITION\"\nunset SINFO_PARTITION\n"
        "timeout 25 sinfo ${{cluster:+\"$cluster\"}} --noheader --all --Node --format='{}' || exit {}",
        +NoSlurm, shellPath(folder), shellPath(folder), +NoFolder,
        shellQuote(scriptFor(endpoint.access.shell, endpoint.access.setup, "")), +SetupFailed, +SeveralClusters,
        preferredMark, nodeRowFormat, +NoController);
}

std::string surveyProblem(const ProcessResult& result, const Shell& shell, const std::string& folder) {
    const std::string host = shell.remote() ? shell.host() : "this computer";
    switch (result.status) {
    case NoSlurm:
        return fmt::format("There is no {} on {}. Name the cluster's login host in `login`, or give Slurm's folder in "
                           "the PATH of the endpoint's `env`.",
                           split(result.err, "\n").back(), host);
    case NoFolder:
        return fmt::format("The working folder {} cannot be written on {} ({}). Change `workdir`.", folder, host,
                           result.complaint());
    case SetupFailed:
        return fmt::format("`setup` or `shell` fails on {} ({}). They are run in {}.", host, result.complaint(),
                           folder);
    case SeveralClusters:
        return fmt::format("SBATCH_CLUSTERS, SLURM_CLUSTERS or --clusters sends jobs to any of several clusters ({}), "
                           "where they could not be followed. Name one in `sbatch_args` with --clusters, and add an "
                           "endpoint for each of the others.",
                           split(result.err, "\n").back());
    default:
        return shell.remote() && result.status != NoController
                   ? shell.explain(result.complaint())
                   : fmt::format("Slurm does not answer on {} ({}). Try `sinfo` there.", host, result.complaint());
    }
}

/// For features joined by & and |, which Slurm reads from left to right. Any other form is taken to suit every node.
bool hasFeatures(const NodeRow& row, std::string_view constraint) {
    if (constraint.find_first_of("[(*") != std::string_view::npos) {
        return true;
    }
    bool suits = true;
    for (char joint = '&'; !constraint.empty();) {
        const std::size_t end = std::min(constraint.find_first_of("&,|"), constraint.size());
        const bool has = std::ranges::count(row.features, constraint.substr(0, end)) > 0;
        suits = joint == '|' ? suits || has : suits && has;
        joint = end < constraint.size() ? constraint[end] : '&';
        constraint.remove_prefix(std::min(end + 1, constraint.size()));
    }
    return suits;
}

/// Leaves the nodes and GPUs that the endpoint's `constraint` and `gpu_type` select.
void selectNodes(std::vector<NodeRow>& rows, EndpointCheck& check) {
    const Access& access = check.discovered.access;
    std::erase_if(rows, [&](const NodeRow& row) { return !hasFeatures(row, access.field("constraint")); });
    if (rows.empty()) {
        check.problems.push_back(fmt::format(
            "No node of the partition has the features '{}'. Change `constraint`; `sinfo -o '%P %f'` lists them.",
            access.field("constraint")));
    } else if (!access.field("gpu_type").empty()) {
        std::erase_if(rows, [&](const NodeRow& row) { return !row.gpusByType.contains(access.field("gpu_type")); });
        if (rows.empty()) {
            check.problems.push_back(fmt::format(
                "No node of the partition has GPUs of type '{}'. Change `gpu_type`; `sinfo -o '%P %G'` lists them.",
                access.field("gpu_type")));
        }
        for (NodeRow& row : rows) {
            row.size.gpus = row.gpusByType.at(access.field("gpu_type"));
        }
    }
}

/// An endpoint's nodes are alike, so it takes the commonest size, and every node that is at least as large.
Survey describeNodes(const std::vector<NodeRow>& rows, EndpointCheck& check) {
    std::map<std::string, NodeRow> nodes;
    std::map<std::tuple<Cpus, Bytes, Gpus>, int> sizes;
    Resources largest;
    for (const NodeRow& row : rows) {
        sizes[{row.size.cpus, row.size.memory, row.size.gpus}] += nodes.emplace(row.node, row).second ? 1 : 0;
        largest = eachMax(largest, row.size);
    }
    const auto [cpus, memory, gpus] =
        std::ranges::max_element(sizes, {}, [](auto& size) { return size.second; })->first;
    const Resources common{cpus, memory, gpus};
    const auto count = std::ranges::count_if(nodes, [&](auto& node) { return node.second.size.covers(common); });
    if (const auto idle = std::ranges::count_if(nodes, [](auto& node) { return !node.second.working; }); idle > 0) {
        check.warnings.push_back(fmt::format("{} of its {} nodes are down or drained.", idle, nodes.size()));
    }
    check.summary =
        fmt::format("{} nodes of {} CPUs, {}, {} GPUs", count, cpus.value(), formatBytes(memory), gpus.value());
    // Slurm gives 1 MiB for a node whose memory it was not told.
    return {.commonest = {cpus, memory > mebibytes(1) ? memory : Bytes(), gpus},
            .largest = largest,
            .nodes = static_cast<std::uint32_t>(count),
            .longestJob = std::ranges::max(rows, {}, &NodeRow::timeLimit).timeLimit};
}

Partitions partitionsOfSurvey(const std::vector<NodeRow>& rows, std::string_view survey) {
    std::string names;
    for (const NodeRow& row : rows) {
        names += row.partition + (row.isDefault ? "* " : " ");
    }
    const std::size_t mark = survey.find(preferredMark);
    survey.remove_prefix(mark == std::string_view::npos ? survey.size() : mark + preferredMark.size());
    return partitionsIn(names, survey.substr(0, survey.find('\n')));
}

} // namespace

std::optional<Survey> survey(const std::filesystem::path& startFolder, EndpointCheck& check) {
    const Endpoint endpoint = check.discovered;
    const Shell shell = shellOf(endpoint);
    shell.forgetRefusal();
    const std::string folder = workFolder(endpoint, startFolder);
    const ProcessResult answer = runProcess(onLoginHost(endpoint, slurmSurvey(endpoint, folder)));
    if (!answer.ok()) {
        check.problems.push_back(surveyProblem(answer, shell, folder));
        return std::nullopt;
    }
    std::vector<NodeRow> rows = nodeRowsIn(Shell::unmarked(answer.out));
    const Partitions partitions = partitionsOfSurvey(rows, answer.out);
    const std::set<std::string>& known = partitions.all;
    const std::vector<std::string> chosen = partitionsOf(endpoint, known);
    std::erase_if(rows, [&](const NodeRow& row) {
        return std::ranges::count(chosen.empty() ? partitions.byDefault : chosen, row.partition) == 0;
    });
    if (rows.empty() || (chosen.empty() && !endpoint.partitions.empty())) {
        const std::vector<std::string>& named = chosen.empty() ? endpoint.partitions : chosen;
        check.problems.push_back(
            fmt::format("Slurm has no {}. Name one of these in `partitions`: {}.",
                        named.empty() ? "default partition" : fmt::format("partition '{}'", named.front()),
                        fmt::join(known, ", ")));
        return std::nullopt;
    }
    selectNodes(rows, check);
    if (rows.empty()) {
        return std::nullopt;
    }
    const NodeRow& first = rows.front();
    if (endpoint.partitions.empty() && first.partition != endpoint.name) {
        check.discovered.partitions = {endpoint.name, first.partition};
    }
    Survey found = describeNodes(rows, check);
    found.partitions = partitions;
    check.summary += fmt::format(" in partition {} (Slurm has {})",
                                 chosen.empty() ? first.partition : fmt::format("{}", fmt::join(chosen, ", ")),
                                 fmt::join(known, ", "));
    if (std::ranges::none_of(rows, &NodeRow::open)) {
        check.warnings.push_back(fmt::format("Partition {} is not up, so its jobs will not start.", first.partition));
    }
    if (needsStaging(endpoint, startFolder) &&
        (!answer.out.contains("has-rsync") || QStandardPaths::findExecutable("rsync").isEmpty())) {
        check.discovered.takesFiles = false;
        check.warnings.emplace_back(
            "rsync is missing here or on the login host, so no files can be staged or fetched.");
    }
    if (endpoint.access.timeLimit < forever && endpoint.access.timeLimit > found.longestJob) {
        check.problems.push_back(fmt::format("The partition allows jobs of {} at most. Shorten `time_limit`.",
                                             formatDuration(found.longestJob)));
        return std::nullopt;
    }
    return found;
}

} // namespace signalbox::slurm
