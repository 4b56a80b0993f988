#include "core/formats/native/scenario_file.h"

#include "core/formats/input_limits.h"
#include "core/formats/native/entries.h"
#include "core/formats/native/matrix_tasks.h"
#include "core/formats/native/rules_fields.h"
#include "core/formats/native/task_columns.h"
#include "core/formats/native/values.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::formats {
namespace {

void readSettings(const Node& node, const Source& source, LoadedScenario& loaded) {
    for (const Node& item : membersFrom(node)) {
        std::string name = lower(item.key);
        std::ranges::replace(name, '-', '_');
        std::string value = item.isList() ? fmt::format("{}", fmt::join(textsFrom(item), ",")) : item.asText();
        if (!value.empty()) {
            loaded.scenario.settings[name] = isModelSetting(name) ? anchored(source.folder(), value).string() : value;
            loaded.settingLocations[name] = source.at(item.line);
        }
    }
}

ColumnMapping mappingFrom(const Node& columns, const Node& units) {
    ColumnMapping mapping;
    const auto entryFor = [&](const Node& item) -> ColumnSource& {
        return mapping[std::string(locateErrors({.line = item.line}, [&] { return taskFieldNamed(item.key).name; }))];
    };
    for (const Node& item : membersFrom(columns)) {
        entryFor(item).column = item.asText();
    }
    for (const Node& item : membersFrom(units)) {
        entryFor(item).unit = item.asText();
    }
    return mapping;
}

void readTaskKeys(const Node& root, const std::filesystem::path& folder, ScenarioFile& file) {
    const Node* given = nullptr;
    for (const Node* key : {&root["trace"], &root["tasks"], &root["command"], &root["generate"]}) {
        if (*key && given != nullptr) {
            key->refuse(fmt::format("the scenario has both `{}` and `{}`", given->key, key->key), "Keep one of them.");
        }
        given = *key ? key : given;
    }
    file.matrix = root["matrix"];
    if (file.matrix && (root["trace"] || root["tasks"].isScalar() || root["generate"])) {
        file.matrix.refuse(fmt::format("a matrix cannot repeat the tasks of `{}`", given->key),
                           "List the tasks in the scenario, or give a `command`.");
    }
    if (root["trace"] || root["tasks"].isScalar()) {
        file.loaded.trace = anchored(folder, given->asText());
    } else {
        file.tasks = taskListIn(root);
        file.generate = root["generate"];
    }
    if (const Node& format = root["format"]) {
        file.loaded.traceFormat =
            locateErrors({.line = format.line}, [&] { return formatNamed(format.asText()).info.name; });
    }
    file.loaded.columns = mappingFrom(root["columns"], root["units"]);
    if (root["load"]) {
        file.load = positiveFrom(root["load"]);
    }
    if (const Node& window = root["window"]) {
        static const std::vector<std::string> keys{"from", "to"};
        window.allowKeys("`window`", keys);
        file.window = {window["from"], window["to"]};
    }
}

ScenarioFile scenarioFrom(const Node& root, const Source& source) {
    // Before the keys are checked, since a newer schema will have others.
    if (const Node& schema = root["schema"]; schema && wholeFrom(schema, 1, UINT32_MAX) > scenarioSchema) {
        schema.refuse(fmt::format("the scenario has schema {}, which is newer than this Signalbox", schema.text),
                      "Use a later version.");
    }
    Node own = root.isMap() ? Node::map() : root;
    for (const Node& item : root.items) {
        if (!item.key.starts_with("x-")) { // A place for anchors and notes.
            own.items.push_back({.line = item.line, .key = item.key});
        }
    }
    own.allowKeys("a scenario", scenarioKeys());

    ScenarioFile file;
    Scenario& scenario = file.loaded.scenario;
    const std::filesystem::path folder = source.folder();
    scenario.name = root["name"].asText();
    file.loaded.description = root["description"].asText();
    if (const Node& strategy = root["strategy"]) {
        scenario.strategy = lower(strategy.asText());
        file.loaded.strategyLocation = source.at(strategy.line);
    }
    if (root["seed"]) {
        scenario.seed = wholeFrom(root["seed"], 0, UINT64_MAX);
    }
    readSettings(root["settings"], source, file.loaded);
    if (const Node& endpoints = root["endpoints"]; endpoints.isScalar()) {
        file.endpointsFile = anchored(folder, endpoints.asText());
    } else {
        scenario.endpoints = endpointsFrom(endpoints, folder);
    }
    if (const Node& functions = root["functions"]; functions.isScalar()) {
        file.functionsFile = anchored(folder, functions.asText());
    } else {
        scenario.functions = functionsFrom(functions, folder);
    }
    scenario.links = linksFrom(root["links"]);
    if (const Node& rules = root["rules"]) {
        scenario.rules = std::make_shared<ClusterRules>(rulesFrom(rules));
    }
    if (const Node& priors = root["priors"]) {
        static const std::vector<std::string> keys{"sizes", "times", "weights", "import_times"};
        priors.allowKeys("`priors`", keys);
        scenario.priors = {transferPriorsFrom(priors), importPriorsFrom(priors)};
    }
    readTaskKeys(root, folder, file);
    return file;
}

TaskMix mixFrom(const Node& node) {
    if (!node.isMap()) {
        return {.function = node.asText()};
    }
    TaskMix mix{.function = node["function"].asText(), .weight = node["weight"] ? positiveFrom(node["weight"]) : 1};
    for (const Node& item : node.items) {
        if (item && !isOneOf(keyOf(item.key), "function weight")) {
            mix.columns[item.key] = item.isList() ? fmt::format("{}", fmt::join(textsFrom(item), ";")) : item.asText();
            if (const std::string& text = mix.columns[item.key];
                std::ranges::count(text, '(') > std::ranges::count(text, ')')) {
                item.refuse(fmt::format("{} lacks its closing bracket", shown(text)),
                            "Between braces or square brackets, put a draw that holds a comma in quotes.");
            }
        }
    }
    return mix;
}

} // namespace

const std::vector<std::string>& scenarioKeys() {
    static const std::vector<std::string> keys{"endpoints", "functions", "links",  "trace", "tasks",       "generate",
                                               "strategy",  "settings",  "seed",   "name",  "description", "format",
                                               "columns",   "units",     "window", "load",  "priors",      "schema",
                                               "rules",     "matrix",    "command"};
    return keys;
}

bool isScenario(Input& input, FileKind /*expected*/) {
    return input.root().isMap();
}

ScenarioFile readScenarioFile(Input& input) {
    return locateErrors(input.source().at(), [&] { return scenarioFrom(input.document(), input.source()); });
}

GeneratorSpec generatorSpecFrom(const Node& node, std::uint64_t defaultSeed) {
    static const std::vector<std::string> keys{"count", "arrivals", "over",  "every", "start",
                                               "burst", "period",   "users", "seed",  "mix"};
    node.allowKeys("`generate`", keys);
    GeneratorSpec spec;
    const auto whole = [&](std::string_view key, std::uint64_t least, std::uint64_t most, std::uint64_t fallback) {
        return node[key] ? wholeFrom(node[key], least, most) : fallback;
    };
    const auto time = [&](std::string_view key, Duration fallback) {
        return node[key] ? timeFrom(node[key]) : fallback;
    };
    spec.count = whole("count", 1, limits::tasks, spec.count);
    spec.burst = whole("burst", 1, limits::tasks, spec.burst);
    spec.users = whole("users", 0, limits::nodes, spec.users);
    spec.seed = whole("seed", 0, UINT64_MAX, defaultSeed);
    spec.start = time("start", spec.start);
    spec.period = time("period", spec.period);
    spec.over = time("over", spec.over);
    if (const Node& every = node["every"]) {
        if (node["over"]) {
            every.refuse("`generate` has both `over` and `every`", "Keep one of them.");
        }
        spec.over = fromSeconds(toSeconds(timeFrom(every)) * static_cast<double>(spec.count));
    }
    if (node["arrivals"]) {
        spec.arrivals = static_cast<ArrivalProcess>(choiceFrom(node["arrivals"], arrivalProcessNames));
    }
    std::ranges::transform(itemsFrom(node["mix"]), std::back_inserter(spec.mix), mixFrom);
    return spec;
}

} // namespace signalbox::formats
