#include "core/live/sweep.h"

#include "core/backends/scripts/command_template.h"
#include "core/backends/scripts/task_shell.h"
#include "core/formats/file_links.h"
#include "core/formats/native/fields.h"
#include "core/formats/native/input_files.h"
#include "core/formats/native/task_cells.h"
#include "core/formats/text/strings.h"
#include "core/model/errors.h"
#include "core/run/live_settings.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

constexpr std::string_view taskNumberName = "#";

bool usesParameters(std::string_view command, const Parameters& parameters) {
    return fillsAny(command, [&](std::string_view name) { return parameterWords(parameters, name).has_value(); });
}

/// The sweep's command, with {} at its end if it uses none of the values that have no name.
std::string completedCommand(const Sweep& sweep, const Matrix& matrix) {
    if (fillsAny(sweep.command, [](std::string_view name) { return name == "%"; })) {
        throw InputError("there is no job slot {%}",
                         "Use {#}, which is the task's number, or ask for a GPU for each task.");
    }
    if (fillsAny(sweep.command, [](std::string_view name) { return name.starts_with('=') && name.ends_with('='); })) {
        throw InputError("there are no Perl expressions {= =}", "Use {.}, {/}, {//} or {/.}, or the shell's $(...).");
    }
    Parameters unnamed;
    for (const MatrixAxis& axis : matrix.axes()) {
        if (formats::allDigits(axis.name)) {
            unnamed.emplace_back(axis.name, "");
        }
    }
    const bool hasCommand = !formats::trim(sweep.command).empty();
    if (!hasCommand && unnamed.empty() && !matrix.axes().empty()) {
        throw InputError("there is no command for the parameters", "Give one that uses each as {NAME}.");
    }
    if (unnamed.empty() || usesParameters(sweep.command, unnamed) ||
        fillsAny(sweep.command, [](std::string_view name) { return name == taskNumberName; })) {
        return sweep.command;
    }
    return hasCommand ? sweep.command + " {}" : "{}";
}

/// A task with the sweep's resources, and nothing else.
TaskRow rowWithResources(const Sweep& sweep) {
    TaskRow row;
    const auto given = [](const std::string& text) { return formats::Node::scalar(text); };
    if (!sweep.cpus.empty()) {
        row.cpus = formats::codecs::cpus.read(given(sweep.cpus));
    }
    if (!sweep.gpus.empty()) {
        row.gpus = formats::codecs::gpus.read(given(sweep.gpus));
    }
    if (!sweep.memory.empty()) {
        row.memory = formats::memoryFrom(given(sweep.memory));
    }
    if (!sweep.timeLimit.empty()) {
        row.timeLimit = formats::limitFrom(given(sweep.timeLimit));
    }
    // A command cannot use the CPUs or GPUs of a second node.
    row.nodes = sweep.cpus.empty() && sweep.gpus.empty() ? 0 : 1;
    return row;
}

bool allShellsAreBourne(const Scenario& scenario) {
    const std::string shell = LiveSettings(scenario.settings).shell;
    const auto isBourne = [&](const EndpointEntry& entry) {
        return isBourneShell(entry.declared.access.shell.empty() ? shell : entry.declared.access.shell);
    };
    return scenario.endpoints.empty() ? isBourneShell(shell) : std::ranges::all_of(scenario.endpoints, isBourne);
}

std::string finishedCommand(std::string_view command, const TemplateValues& values, bool bourne, std::size_t number) {
    try {
        std::string text = expandCommand(command, values, bourne, FillStyle::Typed);
        if (text.contains('\0')) {
            throw InputError("a value holds a NUL character", "Pass binary data in a file.");
        }
        return text;
    } catch (const InputError& error) {
        throw InputError(fmt::format("in task {}, {}", number, error.cause()), error.remedy());
    }
}

} // namespace

Scenario sweepScenario(const Sweep& sweep, Scenario base) {
    const Matrix matrix(sweep.axes);
    const std::string command = completedCommand(sweep, matrix);
    const bool bourne = allShellsAreBourne(base);
    // Tasks that share a program share a function, and so what is learned of its run times.
    const std::string program = formats::programOf(command);
    const bool programVaries = program.contains('{');
    TaskRow row = rowWithResources(sweep);
    const auto tasks = std::make_shared<Workload>();
    for (std::size_t index = 0; index < matrix.size(); ++index) {
        TaskDetail detail{.parameters = matrix[index]};
        const std::string number = std::to_string(index + 1);
        const TemplateValues values = [&](std::string_view name) {
            return name == taskNumberName ? std::vector{number} : parameterWords(detail.parameters, name);
        };
        std::string text = finishedCommand(command, values, bourne, index + 1);
        if (formats::trim(text).empty()) {
            continue;
        }
        for (const std::string& file : sweep.files) {
            detail.files.push_back(formats::fileFromText(expandText(file, values), sweep.folder));
        }
        for (const std::string& output : sweep.outputs) {
            detail.outputs.push_back(expandText(output, values));
        }
        const std::string function = programVaries ? formats::programOf(text) : program;
        row.function = tasks->functions.intern(function.empty() ? "task" : function);
        row.command = makeCommand(std::move(text), false, true);
        row.detail = std::make_shared<TaskDetail>(std::move(detail));
        tasks->add(row, tasks->size() == index ? "" : number);
    }
    base.workload = tasks;
    base.workload = withFilesLinked(base);
    if (base.name.empty()) {
        base.name = programVaries || program.empty() ? "each" : program;
    }
    // Without the setting, commands of plain words are started with no shell at all, which is faster.
    if (std::ranges::any_of(tasks->rows(),
                            [](const TaskRow& each) { return directProgram(each.command->text).empty(); })) {
        base.settings.try_emplace("shell", plainBash);
    }
    const auto startsAtOnce = [](const EndpointEntry& entry) {
        return !entry.declared.access.kind().batchSystem && !entry.declared.access.pilot;
    };
    if (base.strategy.empty() && tasks->size() > 0 && std::ranges::all_of(base.endpoints, startsAtOnce)) {
        base.strategy = "fcfs";
    }
    return base;
}

std::vector<std::string> sweepWarnings(const Sweep& sweep) {
    std::vector<std::string> warnings;
    for (const MatrixAxis& axis : sweep.axes) {
        if (!axis.name.empty() && !usesParameters(sweep.command, {{axis.name, ""}})) {
            warnings.push_back(
                fmt::format("The command does not use {{{}}}, so it is only repeated for each value.", axis.name));
        }
    }
    const auto lists = std::ranges::count(sweep.axes, "", &MatrixAxis::name);
    for (const std::string_view name : bracedNames(sweep.command)) {
        const bool isBeyond = formats::allDigits(name) && formats::quickNumber(name) > static_cast<double>(lists);
        if (lists > 0 && isBeyond && fillsAny(sweep.command, [&](std::string_view other) { return other == name; })) {
            warnings.push_back(
                fmt::format("{{{0}}} stays as typed, since there is no list of values number {0}.", name));
            break;
        }
    }
    return warnings;
}

} // namespace signalbox
