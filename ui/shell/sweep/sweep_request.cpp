#include "ui/shell/sweep/sweep_request.h"

#include "core/formats/text/strings.h"
#include "core/model/errors.h"
#include "core/model/run_inputs.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <glob.h>

#include <fstream>

namespace signalbox::ui {
namespace {

/// In a form, a blank beside a comma is only punctuation.
std::vector<std::string> valuesBetweenCommas(const std::string& text) {
    std::string tight;
    for (const std::string& part : std::vector<std::string>(absl::StrSplit(text, ','))) {
        const std::size_t from = tight.ends_with("\\,") ? 0 : std::min(part.find_first_not_of(' '), part.size());
        tight += part.substr(from, std::max(part.find_last_not_of(' ') + 1, from) - from);
        tight += ',';
    }
    tight.pop_back();
    return valuesInList(tight);
}

/// Relative to the folder if the pattern is, and in the shell's order.
std::vector<std::string> pathsMatching(const std::string& pattern, const std::filesystem::path& folder) {
    if (std::error_code unknown; !pattern.empty() && std::filesystem::exists(folder / pattern, unknown)) {
        return {pattern};
    }
    const std::string prefix = pattern.starts_with('/') || pattern.starts_with('~') ? "" : (folder / "").string();
    const std::string whole =
        absl::StrReplaceAll(prefix, {{"\\", "\\\\"}, {"*", "\\*"}, {"?", "\\?"}, {"[", "\\["}}) + pattern;
    glob_t found{};
    const std::unique_ptr<glob_t, decltype(&::globfree)> release(&found, ::globfree);
    if (pattern.empty() || ::glob(whole.c_str(), GLOB_TILDE, nullptr, &found) != 0) {
        throw InputError(fmt::format("no file matches '{}'", pattern),
                         fmt::format("Give paths or patterns such as data/*.csv, from {}.", folder.string()));
    }
    return formats::textsOf(std::span(found.gl_pathv, found.gl_pathc),
                            [&](std::string_view path) { return path.substr(prefix.size()); });
}

/// Without the blank ones.
std::vector<std::string> linesOfFile(const std::filesystem::path& file) {
    std::error_code unknown;
    std::ifstream stream;
    if (std::filesystem::is_regular_file(file, unknown)) {
        checkSweepSize(0, static_cast<double>(std::filesystem::file_size(file)));
        stream.open(file);
    }
    if (!stream.is_open()) {
        throw InputError(fmt::format("{} cannot be read", file.string()), "Name a file with a value on each line.");
    }
    std::vector<std::string> lines;
    for (std::string line; std::getline(stream, line);) {
        if (!formats::trim(line).empty()) {
            lines.push_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
            checkSweepSize(static_cast<double>(lines.size()));
        }
    }
    if (lines.empty()) {
        throw InputError(fmt::format("{} has no values", file.string()), "Name a file with a value on each line.");
    }
    return lines;
}

std::vector<std::string> valuesAskedFor(const ParameterRequest& parameter, const std::filesystem::path& folder) {
    if (parameter.text.empty()) {
        throw InputError("it has no values", "Give it some, or remove it.");
    }
    if (parameter.source == ValueSource::Lines) {
        return linesOfFile(folder / parameter.text);
    }
    std::vector<std::string> items = valuesBetweenCommas(parameter.text);
    if (parameter.source == ValueSource::List) {
        return items;
    }
    std::vector<std::string> paths;
    for (const std::string& pattern : items) {
        std::ranges::move(pathsMatching(pattern, folder), std::back_inserter(paths));
    }
    return paths;
}

Sweep sweepWithValues(const SweepRequest& request) {
    if (std::error_code unknown; !std::filesystem::is_directory(request.sweep.folder, unknown)) {
        throw InputError(fmt::format("there is no folder '{}'", request.sweep.folder.string()),
                         "Choose the one in which the commands are to start.");
    }
    Sweep sweep = request.sweep;
    std::size_t position = 0;
    for (const ParameterRequest& parameter : request.parameters) {
        const std::string name = parameter.name.empty() ? std::to_string(++position) : parameter.name;
        try {
            std::vector<std::string> values = valuesAskedFor(parameter, sweep.folder);
            sweep.axes.push_back({parameter.name, std::move(values), parameter.linked});
        } catch (const InputError& error) {
            throw InputError(fmt::format("parameter {{{}}}: {}", name, error.cause()), error.remedy());
        }
    }
    return sweep;
}

Scenario scenarioWithTasks(const SweepRequest& request, const Sweep& sweep) {
    Scenario scenario = sweepScenario(sweep, request.base);
    if (scenario.workload->size() == 0) {
        throw InputError("there is nothing to run", "Give a command, or values that are commands.");
    }
    if (request.atOnce) {
        const Resources each = RunInputs(scenario, Mode::Live).task(TaskId(0)).request;
        for (EndpointEntry& endpoint : scenario.endpoints) {
            limitJobs(endpoint.declared, *request.atOnce, each);
        }
    }
    return scenario;
}

} // namespace

SweepPreview previewOf(const SweepRequest& request, std::size_t mostCommands) {
    Sweep sweep = sweepWithValues(request);
    const Matrix matrix(sweep.axes);
    SweepPreview preview{.tasks = matrix.size(), .warnings = sweepWarnings(sweep)};
    // The first combinations, as axes that all move in step.
    for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis) {
        std::vector<std::string>& values = sweep.axes[axis].values;
        preview.valueCounts.push_back(std::exchange(values, {}).size());
        for (std::size_t task = 0; task < std::min(matrix.size(), mostCommands); ++task) {
            values.push_back(matrix[task][axis].second);
        }
        sweep.axes[axis].linked = axis > 0;
    }
    const Scenario first = scenarioWithTasks(request, sweep);
    preview.commands = formats::textsOf(first.workload->rows(), [](const TaskRow& row) { return row.command->text; });
    return preview;
}

Scenario scenarioToSweep(const SweepRequest& request) {
    return scenarioWithTasks(request, sweepWithValues(request));
}

} // namespace signalbox::ui
