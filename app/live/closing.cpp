#include "app/live/closing.h"

#include "app/live/next_commands.h"
#include "app/outputs.h"
#include "app/terminal.h"
#include "core/analysis/phrases.h"
#include "core/live/results/failure_groups.h"
#include "core/live/results/task_facts.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

namespace signalbox::app {
namespace {

constexpr std::size_t mostGroupsShown = 8;
constexpr std::size_t examplesInAGroup = 3;

std::string failuresText(const Snapshot& run, const std::vector<FailureGroup>& groups) {
    std::string text;
    for (const FailureGroup& group : groups | std::views::take(mostGroupsShown)) {
        text += printable(group.sentence()) + '\n';
        for (const TaskId task : group.tasks | std::views::take(examplesInAGroup)) {
            text +=
                fmt::format("  task {}: {}\n", printable(run.inputs.taskName(task)), exampleCommand(run.inputs, task));
            if (const std::string own = failureMessageOf(run, task); own != group.message && !own.empty()) {
                text += fmt::format("    {}\n", printable(own));
            }
        }
        if (group.tasks.size() > examplesInAGroup) {
            text += fmt::format("  and {} more\n", withCommas(group.tasks.size() - examplesInAGroup));
        }
    }
    if (groups.size() > mostGroupsShown) {
        text += fmt::format("And {}.\n", phrase::count(groups.size() - mostGroupsShown, "other group"));
    }
    return text;
}

std::string nextStepsText(const NextCommands& next, const Snapshot& run, const std::vector<FailureGroup>& groups) {
    const TaskCounts& tasks = run.totals.tasks;
    std::string text;
    const auto add = [&](std::string_view purpose, const std::string& command) {
        text += fmt::format("{:<25} {}\n", purpose, command);
    };
    const auto ranAndFailed = std::ranges::find_if(groups, [&](const FailureGroup& group) {
        return group.phase != TaskPhase::Cancelled && run[group.tasks.front()].start != never;
    });
    if (ranAndFailed != groups.end()) {
        add("To see what one printed:", next.logsOf(run.inputs.taskName(ranAndFailed->tasks.front())));
    }
    if (tasks.failed + tasks.lost + tasks.rejected > 0) {
        add("To list the failures:", next.looking("status", "--failed"));
    }
    if (tasks.completed > 0) {
        add("For a table of results:", next.looking("results"));
    }
    if (tasks.failed + tasks.lost + tasks.cancelled > 0) {
        add("To run the rest again:", next.acting("rerun"));
    }
    if (tasks.rejected > 0) {
        add("To retry the rejected:", next.acting("rerun", "--only rejected"));
    }
    return text;
}

/// Each part follows an empty line.
std::string closingText(const std::filesystem::path& session, const RunResult& result) {
    const std::vector<FailureGroup> groups = failureGroups(*result.snapshot);
    std::string text;
    for (const std::string& part : {failuresText(*result.snapshot, groups),
                                    nextStepsText({session, result.info.number}, *result.snapshot, groups)}) {
        text += part.empty() ? "" : '\n' + part;
    }
    return text;
}

} // namespace

ExitStatus closeLiveRun(const Arguments& arguments, const std::filesystem::path& session, const RunResult& result) {
    const ExitStatus status = writeOutputs(arguments, result);
    if (!arguments.has("--json")) {
        std::cout << closingText(session, result);
    }
    return status;
}

ExitStatus closeTypedRun(const Arguments& arguments, const std::filesystem::path& session, const RunResult& result) {
    const Totals& totals = result.snapshot->totals;
    const std::string outcomes =
        fmt::format("{}{}.", outcomesText(*result.snapshot),
                    totals.makespan ? fmt::format(", in {}", formatDuration(fromSeconds(*totals.makespan))) : "");
    if (totals.tasks.completed < totals.tasks.total) {
        printErrorLines(fmt::format("\n{}\n{}", outcomes, closingText(session, result)));
    } else if (::isatty(STDERR_FILENO) != 0) {
        printErrorLines(fmt::format("{} For a table of results: {}\n", outcomes,
                                    NextCommands(session, result.info.number).looking("results")));
    }
    return writeOutputFiles(arguments, result);
}

std::string exampleCommand(const RunInputs& inputs, TaskId task) {
    constexpr std::size_t longest = 100;
    return clipped(shownCommand(inputs, task), longest);
}

} // namespace signalbox::app
