#include "app/commands.h"
#include "app/inputs.h"
#include "app/terminal.h"
#include "core/analysis/recorded_states.h"
#include "core/analysis/sentences.h"
#include "core/backends/byte_strings.h"
#include "core/export/json_writer.h"
#include "core/live/control/control_client.h"
#include "core/live/watch/watch_record.h"
#include "core/model/errors.h"
#include "core/store/session_reader.h"
#include "core/store/session_writer.h"

#include <fmt/chrono.h>

#include <iostream>

namespace signalbox::app {
namespace {

/// A watch has its session's lock for as long as it goes.
void changeThroughWatch(const Arguments& arguments, const WatchRecord& watch, RunNumber run) {
    if (arguments.has("--delete")) {
        throw InputError(fmt::format("the watch that is run {} is still going", watch.info.number),
                         "End it first, with `signalbox watch --stop`.", {arguments.text("SESSION")});
    }
    QJsonObject request{{"op", "rename"}, {"run", run}};
    for (const char* field : {"name", "notes"}) {
        if (const std::string option = fmt::format("--{}", field); arguments.has(option)) {
            request[field] = decodeBytes(arguments.text(option));
        }
    }
    if (!askRun(watch, request)) {
        throw EnvironmentError("The watch ended before it could be asked. Try again.");
    }
}

void changeRun(const Arguments& arguments) {
    if (!arguments.has("--run")) {
        throw InputError("no run is chosen to change", "Add --run N.");
    }
    const RunInfo run = SessionReader(arguments.text("SESSION")).run(runNumberFrom(arguments)).info;
    if (const auto watch = WatchRecord::find(arguments.text("SESSION")); watch && isDriven(*watch)) {
        changeThroughWatch(arguments, *watch, run.number);
        return;
    }
    const auto writer = SessionWriter::open(arguments.text("SESSION"));
    if (arguments.has("--name")) {
        writer->rename(run.number, arguments.text("--name"));
    }
    if (arguments.has("--notes")) {
        writer->annotate(run.number, arguments.text("--notes"));
    }
    if (arguments.has("--delete")) {
        writer->remove(run.number);
    }
}

void writeRunsJson(const std::vector<SavedRun>& runs) {
    JsonWriter json(std::cout, 2);
    json.beginObject().field("schema", 1).key("runs").beginArray();
    for (const auto& [info, totals] : runs) {
        json.beginObject().field("run", info.number).field("name", info.name).field("notes", info.notes);
        json.field("strategy", info.strategy).field("mode", modeNameOf(info)).field("seed", info.seed);
        json.field("progress", nameOf(info.progress))
            .field("started_ms", info.startedAt)
            .field("command", info.command);
        json.field("tasks", totals.tasks.total).field("completed", totals.tasks.completed).end();
    }
    json.end().end();
}

void printRuns(const std::vector<SavedRun>& runs) {
    std::vector<std::vector<std::string>> rows{
        {"Run", "Name", "Mode", "Progress", "Started", "Completed", "Makespan", "Notes"}};
    for (const auto& [info, totals] : runs) {
        rows.push_back({std::to_string(info.number), info.name, std::string(modeNameOf(info)),
                        std::string(nameOf(info.progress)),
                        fmt::format("{:%Y-%m-%d %H:%M}", fmt::localtime(info.startedAt / 1000)),
                        fmt::format("{} of {}", withCommas(succeededIn(totals)), withCommas(totals.tasks.total)),
                        formatMetric(Metric::Makespan, totals.makespan), info.notes.substr(0, info.notes.find('\n'))});
    }
    printTable("rllllrrl", rows);
}

ExitStatus listRuns(const Arguments& arguments) {
    const std::string session = arguments.text("SESSION");
    if (arguments.has("--name") || arguments.has("--notes") || arguments.has("--delete")) {
        changeRun(arguments);
    }
    const std::vector<SavedRun> runs = SessionReader(session).runs();
    arguments.has("--json") ? writeRunsJson(runs) : printRuns(runs);
    return ExitStatus::Success;
}

} // namespace

CommandSpec runsCommand() {
    return {"runs",
            "List a session's runs, or rename, annotate or delete one",
            {{.name = "SESSION", .help = "The session file", .required = true},
             {.name = "--run", .valueName = "N", .help = "The run to change"},
             {.name = "--name", .valueName = "TEXT", .help = "Rename it"},
             {.name = "--notes", .valueName = "TEXT", .help = "Replace its notes"},
             Option::flag("--delete", "Delete it"),
             Option::flag("--json", "Print the list as JSON")},
            listRuns};
}

} // namespace signalbox::app
