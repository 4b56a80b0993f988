#include "app/commands.h"
#include "app/live/asking.h"
#include "app/terminal.h"
#include "core/analysis/phrases.h"
#include "core/export/exports.h"
#include "core/export/results_exports.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

namespace signalbox::app {
namespace {

/// Whether the file of --output is to be JSON. Throws if it should not or cannot be written.
bool checkResultsFile(const std::filesystem::path& file, const Arguments& arguments) {
    const std::string extension = formats::lower(file.extension().string());
    const bool json = extension == ".json" || arguments.has("--json");
    if (!extension.empty() && extension != (json ? ".json" : ".csv") && extension != ".txt") {
        throw InputError(fmt::format("results{} cannot be written as {}", json ? " in JSON" : "", extension),
                         "Give a name that ends with .csv, or with .json.", {file.string()});
    }
    if (std::error_code error; std::filesystem::is_regular_file(file, error) && looksLikeSession(file)) {
        throw InputError("--output would overwrite a session", "Choose another name.", {file.string()});
    }
    checkWritable(file);
    return json;
}

void printResultsTable(const Results& results) {
    constexpr std::size_t widestCell = 40;
    constexpr std::size_t bytesForACell = 8 * widestCell;
    std::vector<std::vector<std::string>> rows{results.headings()};
    bool cut = false;
    for (std::size_t index = 0; index < results.size(); ++index) {
        TaskResult row = results.row(index);
        row.runTime = row.runTime.transform(
            [](Duration time) -> Duration { return std::chrono::ceil<std::chrono::milliseconds>(time); });
        for (std::string& cell : rows.emplace_back(results.cells(row, contentOf(row, bytesForACell).text))) {
            std::ranges::replace(cell, '\t', ' ');
            const std::string whole = printable(cell);
            cell = clipped(cell, widestCell);
            cut = cut || cell != whole;
        }
    }
    printTable(std::string(rows.front().size(), 'l'), rows);
    if (cut) {
        printMessage("note", "Long cells are cut here. A pipe or --output gives them whole, as CSV.");
    }
}

ExitStatus showResults(const Arguments& arguments) {
    const Target target = liveTarget(arguments);
    const bool json =
        arguments.has("--output") ? checkResultsFile(arguments.text("--output"), arguments) : arguments.has("--json");
    const Results results(target.session, target.info.number);
    const auto write = [&](std::ostream& out) { (json ? writeResultsJson : writeResultsCsv)(out, results); };
    if (arguments.has("--output")) {
        writeFile(arguments.text("--output"), write);
    } else if (json || ::isatty(STDOUT_FILENO) == 0) {
        write(std::cout);
    } else {
        printResultsTable(results);
    }
    for (const std::string& caveat : results.caveats()) {
        printMessage("warning", caveat);
    }
    const auto live = [](const SavedRun& run) { return run.info.mode == Mode::Live && !run.info.recorded; };
    const auto all = static_cast<std::size_t>(std::ranges::count_if(SessionReader(target.session).runs(), live));
    if (all > results.runs().size() && !arguments.has("--run")) {
        printMessage("note", fmt::format("The session also has {} of other tasks; --run chooses one.",
                                         phrase::count(all - results.runs().size(), "live run")));
    }
    return ExitStatus::Success;
}

} // namespace

CommandSpec resultsCommand() {
    return {"results", "List a live run's tasks over all its reruns, with their parameters, errors and values",
            lookingOptions() + Options{{.name = "--output", .valueName = "FILE", .help = "Write a .csv or .json file"},
                                       Option::flag("--json", "Print JSON, instead of a table or, into a pipe, CSV")},
            showResults};
}

} // namespace signalbox::app
