#include "core/formats/overrides.h"

#include "core/formats/changes/changes.h"
#include "core/formats/changes/relative.h"
#include "core/formats/native/entries.h"
#include "core/formats/native/scenario_file.h"
#include "core/formats/native/values.h"
#include "core/formats/text/strings.h"
#include "core/formats/transforms.h"
#include "core/model/advice.h"
#include "core/model/calendar.h"

#include <fmt/format.h>

namespace signalbox {
namespace formats {
namespace {

constexpr std::string_view maintenancePrefix = "maintenance.";

/// `path` is NAME.FIELD. A name may hold dots too, so the longest that fits is taken.
template <typename Entry>
void overrideEntries(std::vector<Entry>& entries, std::string_view noun, std::string_view path,
                     std::string_view value) {
    const auto fits = [&](std::string_view name) {
        return path.starts_with(name) && path.substr(name.size()).starts_with('.');
    };
    std::string chosen = fits("*") ? "*" : "";
    std::vector<std::string> names;
    for (const Entry& entry : entries) {
        const std::string& name = names.emplace_back(entry.declared.name);
        chosen = fits(name) && name.size() > chosen.size() ? name : chosen;
    }
    if (!path.contains('.')) {
        throw InputError(
            fmt::format("the key {}s.{} names no field", noun, path),
            fmt::format("Write {}s.NAME.FIELD, as in {}s.{}.cpus.", noun, noun, names.empty() ? "a" : names[0]));
    }
    if (chosen.empty()) {
        const std::string_view name = path.substr(0, path.find('.'));
        throw InputError(fmt::format("there is no {} named {}", noun, shown(name)), suggestNames(name, names));
    }
    const std::string_view field = path.substr(chosen.size() + 1);
    if (keyOf(field) == "name" &&
        (chosen == "*" || (value != chosen && std::ranges::find(names, value) != names.end()))) {
        throw InputError(fmt::format("two {}s would be named {}", noun, shown(value)), "Choose another name.");
    }
    for (Entry& entry : entries) {
        if (chosen == "*" || entry.declared.name == chosen) {
            const std::optional<Quantity> present = isRelative(value) ? quantityOf(entry, field) : std::nullopt;
            if (present && value == noChange) {
                continue;
            }
            const std::string key = fmt::format("{}s.{}.{}", noun, entry.declared.name, field);
            const std::string text = present ? changedBy(*present, key, value) : std::string(value);
            if constexpr (std::is_same_v<Entry, EndpointEntry>) {
                if (present && text == "0" && keyOf(field) == "nodes") {
                    entry.declared.nodes = 0;
                    continue;
                }
            }
            setField(entry, field, text);
            checkEntry(entry);
        }
    }
}

void overrideEndpoints(Scenario& scenario, std::string_view path, std::string_view value) {
    const Scenario before = scenario;
    overrideEntries(scenario.endpoints, "endpoint", path, value);
    checkNodeCount(scenario.endpoints);
    if (keyOf(path.substr(path.rfind('.') + 1)) != "nodes") {
        return;
    }
    nameNodes(scenario, before);
    std::erase_if(scenario.endpoints, [](const EndpointEntry& entry) { return entry.declared.nodes == 0; });
    if (scenario.endpoints.empty()) {
        throw InputError(fmt::format("endpoints.{}={} leaves no node", path, value), "Take away fewer.");
    }
}

void overrideFunctions(Scenario& scenario, std::string_view path, std::string_view value) {
    // Tasks may name functions that nothing defines, and those can be given fields too.
    std::vector<FunctionEntry> functions = scenario.functions;
    NameTable<FunctionId> defined;
    for (const FunctionEntry& function : functions) {
        defined.intern(function.declared.name);
    }
    for (const std::string& name : scenario.workload->functions.all()) {
        if (!defined.find(name)) {
            functions.push_back({{.name = name}});
        }
    }
    overrideEntries(functions, "function", path, value);
    const auto untouched = [](const FunctionEntry& entry) {
        return entry == FunctionEntry{{.name = entry.declared.name}};
    };
    functions.erase(std::remove_if(functions.begin() + std::ssize(scenario.functions), functions.end(), untouched),
                    functions.end());
    scenario.functions = std::move(functions);
}

/// CFM's traces give a function as a position in the `workloads` setting. When that changes, each task takes the name
/// that is now at its position.
void renameWorkloads(Scenario& scenario, const Settings& before) {
    const std::vector<std::string> old = workloadNames(before);
    const std::vector<std::string> names = workloadNames(scenario.settings);
    const Workload& tasks = *scenario.workload;
    std::vector<std::size_t> places;
    for (const std::string& name : tasks.functions.all()) {
        places.push_back(static_cast<std::size_t>(std::ranges::find(old, name) - old.begin()));
    }
    if (places.empty() || old == names || std::ranges::max(places) == old.size()) {
        return;
    }
    if (std::ranges::max(places) >= names.size()) {
        throw InputError(fmt::format("the tasks use {} workloads, but the setting lists {}",
                                     std::ranges::max(places) + 1, names.size()),
                         "List one for each function_id.");
    }
    const auto renamed = std::make_shared<Workload>(tasks);
    renamed->functions = {};
    for (const TaskId id : tasks.rows().ids()) {
        FunctionId& function = renamed->row(id).function;
        function = renamed->functions.intern(names[places[function.index()]]);
    }
    scenario.workload = renamed;
    addBuiltinFunctions(scenario);
}

void overrideSetting(Scenario& scenario, const std::string& name, std::string value) {
    if (name.contains('.')) {
        throw InputError(
            fmt::format("the key {} cannot be set here", shown(name)),
            fmt::format(
                "Give a setting, endpoints.NAME.FIELD, functions.NAME.FIELD, qos.NAME.LIMIT, "
                "accounts.NAME.LIMIT, users.NAME.LIMIT, maintenance.NODES, work, load, window.from or window.to; "
                "columns, units and generate {}.",
                advise(Advice::OnlyWithSet)));
    }
    if (isModelSetting(name)) {
        value = value.empty() ? value : anchored({}, value).string();
        loadModel(scenario.priors, name, value);
    }
    if (name == "time_zone" && !value.empty()) {
        timeZoneNamed(value);
    }
    const Settings before = scenario.settings;
    if (value.empty()) {
        scenario.settings.erase(name);
    } else {
        scenario.settings[name] = std::move(value);
    }
    if (name == "workloads") {
        renameWorkloads(scenario, before);
    }
}

void overrideKey(Scenario& scenario, std::string_view key, std::string_view value) {
    const std::string_view path = key.substr(key.find('.') + 1);
    Node node = Node::scalar(std::string(value));
    node.key = key;
    if (key.starts_with("endpoints.")) {
        overrideEndpoints(scenario, path, value);
    } else if (key.starts_with(maintenancePrefix)) {
        addMaintenance(scenario, path, value);
    } else if (isLimitKey(key)) {
        setLimit(scenario, key, value);
    } else if (key == "work") {
        node.text = isRelative(value) ? changedBy({.value = 1}, key, value) : node.text;
        scenario.workload = scaleWork(scenario, value.empty() ? 1 : positiveFrom(node));
    } else if (key.starts_with("functions.")) {
        overrideFunctions(scenario, path, value);
    } else if (key == "strategy") {
        scenario.strategy = lower(value);
    } else if (key == "name") {
        scenario.name = value;
    } else if (key == "seed") {
        scenario.seed = value.empty() ? Scenario().seed : wholeFrom(node, 0, UINT64_MAX);
    } else if (!isOneOf(key, "load window.from window.to")) {
        overrideSetting(scenario, std::string(key), std::string(value));
    } else if (!value.empty()) {
        const Workload& tasks = *scenario.workload;
        scenario.workload = key == "load"          ? scaleLoad(tasks, positiveFrom(node))
                            : key == "window.from" ? cutWindow(tasks, timeFrom(node))
                                                   : cutWindow(tasks, {}, limitFrom(node));
    }
}

} // namespace

bool changesCluster(std::string_view key) {
    return key == "work" || key.starts_with(maintenancePrefix) || isLimitKey(key);
}

std::vector<std::string> workloadNames(const Settings& settings) {
    const auto spec = std::ranges::find(loadSettings(), "workloads", &SettingSpec::name);
    return textsOf(split(spec->text(settings), ","));
}

} // namespace formats

std::span<const SettingSpec> loadSettings() {
    constexpr Topic measured{"Measured times"};
    constexpr Topic reading{"Reading a trace"};
    static const std::vector<SettingSpec> specs{
        captioned({"Transfer times", measured},
                  {"transfer_model", SettingKind::File, "", "Measured transfer times between sites, in Delta's JSON"}),
        captioned({"Import times", measured},
                  {"import_model", SettingKind::File, "", "Measured import times of packages, in Delta's JSON"}),
        captioned({"CFM's workloads", reading, &Situation::farMemory},
                  {"workloads", SettingKind::Text, "matrix,graphx,pagerank,imgscan,quicksort,memcached",
                   "The functions that function_id 1, 2 and so on stand for in CFM's traces"}),
        captioned({"Whole log", reading, whenSimulated},
                  {"whole_log", SettingKind::Flag, "",
                   "Keep a log's jobs that never started, and cancel each when the log did"}),
        captioned(
            {"Cluster", reading, whenSimulated},
            {"cluster", SettingKind::Text, "", "The one to read, of a log that has the jobs of several clusters"}),
        captioned({"Time zone", reading}, {"time_zone", SettingKind::Text, "",
                                           "The zone in which dates are read and shown, such as Europe/Berlin"}),
    };
    return specs;
}

std::pair<std::string, std::string> splitOverride(std::string_view text) {
    const std::size_t mark = text.find('=');
    if (mark == std::string_view::npos || formats::trim(text.substr(0, mark)).empty()) {
        throw InputError(fmt::format("{} is not KEY=VALUE", formats::shown(text)),
                         "Write it as retries=2 or endpoints.lab.nodes=8.");
    }
    return {std::string(formats::trim(text.substr(0, mark))), std::string(formats::trim(text.substr(mark + 1)))};
}

void applyOverride(Scenario& scenario, std::string_view key, std::string_view value) {
    Scenario changed = scenario;
    formats::overrideKey(changed, formats::trim(key), formats::trim(value));
    scenario = std::move(changed);
}

} // namespace signalbox
