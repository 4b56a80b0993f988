#include "core/export/results_exports.h"

#include "core/export/exports.h"
#include "core/export/json_writer.h"

#include <fmt/ranges.h>

namespace signalbox {
namespace {

void writeResultsLine(std::ostream& out, std::vector<std::string> cells) {
    std::ranges::transform(cells, cells.begin(), csvField);
    out << fmt::format("{}\n", fmt::join(cells, ","));
}

std::optional<std::string> unlessEmpty(const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
}

void writeResultObject(JsonWriter& json, const Results& results, const TaskResult& row) {
    json.beginObject().field("id", row.id).key("parameters").beginObject();
    for (std::size_t index = 0; index < row.parameters.size(); ++index) {
        if (row.parameters[index]) {
            json.field(results.parameters()[index], row.parameters[index]);
        }
    }
    json.end().field("command", row.command).field("state", nameOf(row.state)).field("exit_code", row.exitCode);
    json.field("error", unlessEmpty(row.error));
    json.field("run_s", row.runTime ? std::optional(toSeconds(*row.runTime)) : std::nullopt);
    json.field("endpoint", unlessEmpty(row.endpoint));
    const ResultContent content = contentOf(row);
    if (row.kind == TaskKind::Command) {
        json.field("output", row.attempt ? std::optional(content.text) : std::nullopt);
    } else if (content.json) {
        json.key("value").verbatim(content.text);
    } else {
        json.field("value", unlessEmpty(content.text));
    }
    json.field("session_run", row.run).end();
}

} // namespace

void writeResultsCsv(std::ostream& out, const Results& results) {
    writeResultsLine(out, results.headings());
    for (std::size_t index = 0; index < results.size() && out; ++index) {
        const TaskResult row = results.row(index);
        writeResultsLine(out, results.cells(row, contentOf(row).text));
    }
}

void writeResultsJson(std::ostream& out, const Results& results) {
    JsonWriter json(out, 2);
    json.beginObject().field("schema", 1).key("results").beginArray();
    for (std::size_t index = 0; index < results.size() && out; ++index) {
        writeResultObject(json, results, results.row(index));
    }
    json.end().key("runs").beginArray();
    for (const RunSoFar& run : results.runs()) {
        json.beginObject().field("run", run.record.info.number).field("state", nameOf(run.state)).end();
    }
    json.end().end();
}

} // namespace signalbox
