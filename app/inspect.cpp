#include "core/formats/inspect.h"

#include "app/commands.h"
#include "app/inputs.h"
#include "app/terminal.h"
#include "core/export/json_writer.h"
#include "core/model/quantities.h"
#include "core/store/session_reader.h"

#include <fmt/format.h>

#include <iostream>

namespace signalbox::app {
namespace {

/// A session is described by its latest run.
Inspection inspectSession(const std::filesystem::path& path) {
    const SessionReader reader(path);
    Inspection found{.format = {"session", FileKind::Session, "a Signalbox session; 'signalbox runs' lists its runs"}};
    if (!reader.runs().empty()) {
        const SnapshotPtr latest = reader.overview(0);
        // A watch keeps the names of users and functions with its jobs.
        const RunInputs inputs = latest->inputs.mode() == Mode::Watched ? reader.inputs(0) : latest->inputs;
        const Catalog& catalog = inputs.catalog();
        found.tasks = latest->totals.tasks.total;
        found.functions = catalog.functions().size();
        found.users = catalog.users().size();
        found.endpoints = catalog.endpoints().size();
        found.nodes = catalog.nodeCount();
        found.cpus = catalog.totalResources().cpus.value();
        found.gpus = catalog.totalResources().gpus.value();
    }
    return found;
}

void writeInspectionJson(const Inspection& found) {
    const auto ifAny = [](bool applies, auto value) { return applies ? std::optional(value) : std::nullopt; };
    const bool hasTasks = found.format.kind != FileKind::Endpoints && found.format.kind != FileKind::Functions &&
                          found.format.kind != FileKind::Model;
    const bool hasNodes = found.endpoints > 0;
    JsonWriter json(std::cout, 2);
    json.beginObject().field("format", found.format.name).field("tasks", ifAny(hasTasks, found.tasks));
    json.field("skipped", found.notes.skipped).field("nodes", ifAny(hasNodes, found.nodes));
    json.field("cpus", ifAny(hasNodes, found.cpus)).field("gpus", ifAny(hasNodes, found.gpus));
    json.key("problems").beginArray();
    for (const Problem& problem : found.notes.problems) {
        json.beginObject().field("line", ifAny(problem.where.line > 0, problem.where.line));
        json.field("message", problem.message).field("file", problem.where.file).end();
    }
    json.end().field("kind", nameOf(found.format.kind)).field("endpoints", ifAny(hasNodes, found.endpoints));
    json.field("functions", found.functions).field("users", found.users).field("recorded", found.recorded);
    json.field("warnings", found.notes.warnings).field("ignored", found.notes.ignored).end();
}

void printInspection(const Inspection& found) {
    std::vector<std::vector<std::string>> rows{
        {"Format", fmt::format("{} ({})", found.format.name, found.format.summary)}};
    for (const auto& [name, count] : {std::pair{"Tasks", found.tasks},
                                      {"Rows skipped", found.notes.skipped},
                                      {"Functions", found.functions},
                                      {"Users", found.users},
                                      {"Endpoints", found.endpoints},
                                      {"Nodes", found.nodes}}) {
        if (count > 0) {
            rows.push_back({name, withCommas(count)});
        }
    }
    for (const auto& [name, amount] : {std::pair{"CPUs", found.cpus}, {"GPUs", found.gpus}}) {
        if (amount > 0) {
            rows.push_back({name, fmt::format("{}", amount)});
        }
    }
    if (found.span > Duration{}) {
        rows.push_back({"Arrivals over", formatDuration(found.span)});
    }
    if (found.recorded) {
        rows.push_back({"Recorded", "it says when its tasks really ran"});
    }
    for (const std::string& warning : found.notes.warnings) {
        rows.push_back({"Warning", warning});
    }
    for (const std::string& ignored : found.notes.ignored) {
        rows.push_back({"Not modelled", ignored});
    }
    for (const Problem& problem : found.notes.problems) {
        rows.push_back({"Problem", problem.text()});
    }
    printTable("ll", rows);
}

Inspection inspectGiven(const Arguments& arguments) {
    const std::string file = arguments.text("FILE");
    if (looksLikeSession(file)) {
        return inspectSession(file);
    }
    const ProgressLine progress;
    return inspectFile(
        file,
        {.format = arguments.text("--format"), .overrides = arguments.all("--set"), .progress = showLoading(progress)});
}

} // namespace

CommandSpec inspectCommand() {
    return {"inspect",
            "Show what a reader understood of a file; runs nothing",
            {{.name = "FILE", .help = "A trace, scenario, cluster description or session", .required = true},
             {.name = "--format", .valueName = "NAME", .help = "Read it as this format, instead of recognising it"},
             Option::repeated("--set", "KEY=VALUE", "Map a table's columns, as for run"),
             Option::flag("--json", "Print it as JSON")},
            [](const Arguments& arguments) {
                const Inspection found = inspectGiven(arguments);
                arguments.has("--json") ? writeInspectionJson(found) : printInspection(found);
                return ExitStatus::Success;
            }};
}

} // namespace signalbox::app
