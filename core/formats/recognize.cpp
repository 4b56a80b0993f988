#include "core/formats/native/entries.h"
#include "core/formats/native/scenario_file.h"
#include "core/formats/native/task_columns.h"
#include "core/formats/reading.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"

namespace signalbox::formats {
namespace {

constexpr std::size_t sniffedLines = 400;

/// The key of a YAML line that begins one at its left edge, else empty.
std::string_view topKey(std::string_view line) {
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos || line.starts_with(' ') ||
        (colon + 1 < line.size() && !trim(line.substr(colon + 1, 1)).empty())) {
        return {};
    }
    const std::string_view key = trim(line.substr(0, colon));
    return key.find_first_of(" ,;|\t") == std::string_view::npos ? key : "";
}

/// Tells tasks, endpoints and functions apart by the names of their columns or keys.
std::string_view nativeFormatOf(std::span<const std::string> headings, FileKind expected) {
    const auto hasAny = [&](std::string_view keys) {
        return std::ranges::any_of(headings, [&](std::string_view heading) {
            const std::optional<HeadingWithUnit> parts = splitUnit(heading);
            return isOneOf(keyOf(heading), keys) || (parts && isOneOf(parts->key, keys));
        });
    };
    if (expected == FileKind::Trace || hasAny("arrival after args submit submittime start starttime")) {
        return "tasks";
    }
    if (expected == FileKind::Endpoints || expected == FileKind::Functions) {
        return expected == FileKind::Endpoints ? "endpoints" : "functions";
    }
    if (hasAny("name") && !hasAny("function id user") &&
        hasAny("duration command python imports slo farminratio minratio far training trainingmode stages like")) {
        return "functions";
    }
    const bool timed = hasAny("function duration command user runtime elapsed time");
    return hasAny("name endpoint host hostname node nodename backend site speed launchtime farmemory") && !timed
               ? "endpoints"
               : "tasks";
}

std::string_view documentFormatOf(const Node& root, FileKind expected) {
    if (root.isList()) {
        if (root.items.empty()) {
            return nativeFormatOf({}, expected);
        }
        if (root.items.front()["attempts"].isList()) {
            return "philly";
        }
        std::vector<std::string> keys;
        for (const Node& item : std::span(root.items).first(std::min(root.items.size(), sniffedLines))) {
            std::ranges::transform(item.items, std::back_inserter(keys), &Node::key);
        }
        return nativeFormatOf(keys, expected);
    }
    if (root["workflow"].isMap()) {
        return "wfformat";
    }
    if (root["jobs"].isList() && (root["profiles"] || root["nb_res"])) {
        return "batsim";
    }
    if (root["nodes"].isList() || root["sinfo"].isList()) {
        return "sinfo";
    }
    if (root["import_times"]) {
        return "import-model";
    }
    if (root["sizes"].isMap() || root["weights"].isMap()) {
        return "transfer-model";
    }
    const auto only = [&](std::string_view keys) {
        return std::ranges::all_of(root.items, [&](const Node& item) { return isOneOf(keyOf(item.key), keys); });
    };
    if (root["endpoints"] && (expected == FileKind::Endpoints || only("endpoints links schema"))) {
        return "endpoints";
    }
    if (root["functions"] && (expected == FileKind::Functions || only("functions schema"))) {
        return "functions";
    }
    if (root["tasks"] && expected == FileKind::Trace) {
        return "tasks";
    }
    const bool delta = !root.items.empty() && std::ranges::all_of(root.items, [](const Node& item) {
        return (item["name"] || item["group"]) && std::ranges::find(scenarioKeys(), item.key) == scenarioKeys().end();
    });
    return delta ? "delta" : "scenario";
}

std::string_view slurmFormatOf(const Source& source) {
    const std::vector<std::string_view> lines = firstLines(source, sniffedLines * 10);
    const auto any = [&](const auto& test) { return std::ranges::any_of(lines, test); };
    if (any([](std::string_view line) { return line.contains(" CPUTot="); }) &&
        any([](std::string_view line) { return trim(line).starts_with("NodeName="); })) {
        return "scontrol";
    }
    const bool conf = any([](std::string_view line) {
        const std::string_view key = trim(line).substr(0, std::min<std::size_t>(trim(line).find('='), 20));
        return line.contains('=') && isOneOf(lower(key), "nodename partitionname clustername slurmctldhost");
    });
    return conf ? "slurm-conf" : "";
}

std::string_view tableFormatOf(Input& input, FileKind expected) {
    const TableLayout& layout = *input.layout();
    for (const Format& format : allFormats()) {
        if (std::ranges::any_of(split(format.headings, "|"), [&](std::string_view keys) { return layout.has(keys); })) {
            return format.info.name;
        }
    }
    if (hasSacctHeader(layout)) {
        return "sacct";
    }
    const std::string_view native = nativeFormatOf(layout.headings, expected);
    return native == "tasks" && needsMapping(input) ? "table" : native;
}

std::string_view formatNameOf(Input& input, FileKind expected) {
    const Source& source = input.source();
    if (looksLikeSwf(source)) {
        return "swf";
    }
    if (looksLikeDocument(input)) {
        const Node& root = input.document();
        return root.isMap() || root.isList() ? documentFormatOf(root, expected) : "";
    }
    if (const std::string_view slurm = slurmFormatOf(source); !slurm.empty()) {
        return slurm;
    }
    if (looksLikeBareSacct(source)) {
        return "sacct";
    }
    if (input.layout() != nullptr && !isOneOf(source.extension(), ".sh .bash")) {
        return tableFormatOf(input, expected);
    }
    return !isOneOf(source.extension(), ".csv .tsv .swf .conf") && looksLikeCommands(source) ? "commands" : "";
}

} // namespace

bool looksLikeDocument(Input& input) {
    const Source& source = input.source();
    const std::vector<std::string_view> lines = firstLines(source, sniffedLines);
    if (lines.empty()) {
        return false;
    }
    if (looksLikeJson(source) || isOneOf(source.extension(), ".yaml .yml .json")) {
        return true;
    }
    const std::string_view first = trim(lines.front());
    if (first == "---" || first.starts_with("%YAML") || first.starts_with("- {") ||
        (first.starts_with("- ") && !topKey(first.substr(2)).empty())) {
        return true;
    }
    if (topKey(lines.front()).empty()) {
        return false;
    }
    // "Exported: today" can also stand above a table.
    const auto continuesYaml = [](std::string_view line) {
        return line.starts_with(' ') || line.starts_with('\t') || line.starts_with('-') || !topKey(line).empty();
    };
    return std::ranges::all_of(lines, continuesYaml) || input.layout() == nullptr;
}

const Format* recognize(Input& input, FileKind expected) {
    const std::string_view name = formatNameOf(input, expected);
    return name.empty() ? nullptr : &formatNamed(name);
}

const Format& requireFormat(Input& input, FileKind expected) {
    if (trim(input.source().text()).empty()) {
        throw InputError("the file is empty", "Check the export that made it.", input.source().at());
    }
    const Format* format = recognize(input, expected);
    if (format == nullptr) {
        throw InputError("the file is in no format that Signalbox knows",
                         "Give a table a header such as id,arrival,duration and a scenario keys such as 'endpoints:', "
                         "or name the format with --format.",
                         input.source().at());
    }
    return *format;
}

} // namespace signalbox::formats
