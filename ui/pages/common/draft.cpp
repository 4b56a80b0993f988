#include "ui/pages/common/draft.h"

#include "core/backends/scripts/command_template.h"
#include "core/compare/questions.h"
#include "core/formats/generator.h"
#include "core/model/advice.h"

#include <fmt/format.h>

#include <unordered_map>

namespace signalbox::ui {
namespace {

void takeEndpoints(Draft& draft, LoadedScenario& loaded) {
    draft.scenario.endpoints = std::move(loaded.scenario.endpoints);
    draft.scenario.links = std::move(loaded.scenario.links);
    draft.scenario.rules = loaded.scenario.rules;
    draft.endpointsAssumed = loaded.endpointsAssumed;
    if (!draft.endpointsAssumed) {
        draft.keepEndpoints();
    }
}

/// Reservations and down-time keep their dates under the clock of another trace. Without dates they are dropped.
void moveClosures(Scenario& scenario, const Workload& to) {
    const std::optional<CalendarOrigin>& from = scenario.workload->origin;
    if (!from || scenario.rules->closures.empty()) {
        return;
    }
    const auto rules = std::make_shared<ClusterRules>(*scenario.rules);
    if (!to.origin) {
        rules->closures.clear();
    }
    for (NodeClosure& closure : rules->closures) {
        const Duration shift = from->since1970 - to.origin->since1970;
        closure.from += shift;
        closure.to += closure.to == never ? Duration{} : shift;
    }
    scenario.rules = rules;
}

void takeTrace(Draft& draft, LoadedScenario& loaded) {
    if (draft.endpointsAssumed || draft.scenario.endpoints.empty()) {
        takeEndpoints(draft, loaded);
    } else {
        moveClosures(draft.scenario, *loaded.scenario.workload);
    }
    mergeFunctions(draft.scenario.functions, std::move(loaded.scenario.functions), false);
    draft.scenario.name = loaded.scenario.name;
    draft.scenario.workload = loaded.scenario.workload;
    draft.description.clear();
    draft.trace = loaded.trace;
    draft.traceFormat = loaded.traceFormat;
    draft.columns = loaded.columns;
    loaded.notes.ignored.insert(loaded.notes.ignored.end(), draft.notes.ignored.begin(), draft.notes.ignored.end());
    draft.notes = std::move(loaded.notes);
    if (!draft.endpointsAssumed) {
        draft.keepEndpoints();
    }
}

void addNotes(LoadNotes& notes, const LoadNotes& more) {
    for (const std::string& warning : more.warnings) {
        if (std::ranges::find(notes.warnings, warning) == notes.warnings.end()) {
            notes.warnings.push_back(warning);
        }
    }
    notes.problems.insert(notes.problems.end(), more.problems.begin(), more.problems.end());
}

void noteArguments(Draft& draft, const LoadRequest& request, const Settings& brought) {
    if (!draft.arguments || draft.demo) {
        draft.arguments.reset();
        return;
    }
    std::vector<std::string>& words = *draft.arguments;
    for (const auto& [flag, file] : {std::pair{"--endpoints", request.endpoints},
                                     {"--functions", request.functions},
                                     {"--trace", request.trace}}) {
        if (file.empty()) {
            continue;
        }
        if (const auto earlier = std::ranges::find(words, flag); earlier != words.end()) {
            *std::next(earlier) = file.string();
        } else {
            words.insert(words.end(), {flag, file.string()});
        }
    }
    if (!request.scenario.empty()) {
        words.push_back(request.scenario.string());
    }
    draft.loadedSettings.insert(brought.begin(), brought.end());
}

/// Those of the user's settings that say how to read this trace. The choice of a cluster belongs to one file.
Settings settingsForReading(const Draft& draft, const std::filesystem::path& trace) {
    Settings settings = trace.empty() || draft.demo ? Settings() : draft.scenario.settings;
    std::erase_if(settings, [&](const auto& setting) {
        return setting.first != "workloads" && setting.first != "time_zone" &&
               (setting.first != "cluster" || trace != draft.trace);
    });
    return settings;
}

/// Its command line, and a scenario that is saved from it, must read the same jobs.
void noteWholeLog(Scenario& scenario) {
    if (std::ranges::any_of(scenario.workload->rows(), [](const TaskRow& row) { return row.truth.withdrawn; })) {
        scenario.settings.try_emplace("whole_log", "true");
    }
}

} // namespace

Draft Draft::of(Scenario scenario) {
    Draft draft;
    draft.scenario = std::move(scenario);
    if (draft.scenario.strategy == asRecordedName) {
        draft.scenario.strategy.clear();
        draft.scenario.strategy = strategyOfToday(draft.scenario);
    }
    draft.arguments.reset();
    return draft;
}

Draft Draft::ofDemo(const std::string& name, Scenario scenario, const std::string& description) {
    Draft draft = of(std::move(scenario));
    draft.demo = true;
    draft.description = description;
    draft.arguments = {"demo:" + name};
    draft.loadedSettings = draft.scenario.settings;
    return draft;
}

std::string Draft::command(Mode mode) const {
    const std::string line =
        command("run", scenario.strategy.empty() ? std::vector<std::string>()
                                                 : std::vector<std::string>{"--strategy", scenario.strategy});
    return mode == Mode::Live && !line.empty() ? line + " --live" : line;
}

std::string Draft::command(std::string_view name, const std::vector<std::string>& options) const {
    if (!arguments) {
        return {};
    }
    std::vector<std::string> words = *arguments;
    const auto set = [&words](const std::string& key, const std::string& value) {
        words.insert(words.end(), {"--set", key + '=' + value});
    };
    words.insert(words.end(), options.begin(), options.end());
    words.insert(words.end(), {"--seed", std::to_string(scenario.seed)});
    for (const auto& [field, source] : columns) {
        set("columns." + field, source.column);
        if (!source.unit.empty()) {
            set("units." + field, source.unit);
        }
    }
    for (const auto& [key, value] : scenario.settings) {
        if (const auto loaded = loadedSettings.find(key); loaded == loadedSettings.end() || loaded->second != value) {
            set(key, value);
        }
    }
    for (const std::string& key : loadedSettings | std::views::keys) {
        if (!scenario.settings.contains(key)) {
            set(key, {});
        }
    }
    std::string line = fmt::format("signalbox {}", name);
    for (const std::string& word : words) {
        line += ' ' + shellQuote(word);
    }
    return line;
}

void Draft::setTasks(std::shared_ptr<const Workload> tasks) {
    arguments.reset();
    scenario.workload = std::move(tasks);
    addBuiltinFunctions(scenario);
    if (scenario.endpoints.empty()) {
        scenario.endpoints = loadScenario({}).scenario.endpoints;
        endpointsAssumed = true;
    }
    trace.clear();
    traceFormat.clear();
    columns.clear();
    description.clear();
}

void Draft::keepEndpoints() {
    endpointsAssumed = false;
    std::erase_if(notes.warnings,
                  [](const std::string& note) { return note.ends_with(advise(Advice::NameOwnEndpoints)); });
}

Scenario Draft::scenarioFor(Mode mode) const {
    Scenario result = scenario;
    if (result.endpoints.empty() || (endpointsAssumed && mode == Mode::Live)) {
        result.endpoints = loadScenario({.mode = mode}).scenario.endpoints;
    }
    return result;
}

void mergeFunctions(std::vector<FunctionEntry>& functions, std::vector<FunctionEntry> added, bool addedWin) {
    std::unordered_map<std::string, std::size_t> positions;
    for (std::size_t index = 0; index < functions.size(); ++index) {
        positions.emplace(functions[index].declared.name, index);
    }
    for (FunctionEntry& function : added) {
        if (const auto known = positions.find(function.declared.name); known == positions.end()) {
            functions.push_back(std::move(function));
        } else if (addedWin) {
            functions[known->second] = std::move(function);
        }
    }
}

void loadInto(Draft& draft, LoadRequest request) {
    // A cluster's export is opened as a scenario, and is then the draft's trace.
    const Settings forReading = settingsForReading(
        draft, request.scenario == draft.trace && request.trace.empty() ? request.scenario : request.trace);
    for (const auto& [name, value] : forReading) {
        request.overrides.push_back(fmt::format("{}={}", name, value));
    }
    // So that the record and every strategy get the same jobs.
    request.wholeLog = true;
    LoadedScenario loaded = loadScenario(request);
    if (loaded.scenario.name.empty()) {
        loaded.scenario.name = (request.scenario.empty() ? request.trace : request.scenario).stem().string();
    }
    Settings brought = loaded.scenario.settings;
    std::erase_if(brought, [&](const auto& setting) { return forReading.contains(setting.first); });
    if (!request.scenario.empty() || (draft.demo && !request.trace.empty())) {
        draft = {std::move(loaded)};
        noteArguments(draft, request, brought);
        noteWholeLog(draft.scenario);
        return;
    }
    noteArguments(draft, request, brought);
    if (!request.trace.empty()) {
        if (!forReading.contains("cluster")) {
            draft.scenario.settings.erase("cluster");
        }
        takeTrace(draft, loaded);
        noteWholeLog(draft.scenario);
        return;
    }
    addNotes(draft.notes, loaded.notes);
    if (!request.functions.empty()) {
        mergeFunctions(draft.scenario.functions, std::move(loaded.scenario.functions), true);
    } else {
        takeEndpoints(draft, loaded);
        // A cluster's description can carry its policy, as slurm.conf does its priority weights.
        loaded.scenario.settings.merge(draft.scenario.settings);
        draft.scenario.settings = std::move(loaded.scenario.settings);
        draft.notes.ignored = std::move(loaded.notes.ignored);
    }
    draft.demo = false;
    draft.description.clear();
}

std::string describeNotes(const LoadNotes& notes) {
    std::string text;
    const auto out = std::back_inserter(text);
    for (const std::string& warning : notes.warnings) {
        fmt::format_to(out, "{}\n", warning);
    }
    if (!notes.problems.empty()) {
        text += text.empty() ? "Problems:\n" : "\nProblems:\n";
    }
    for (std::size_t number = 0; const Problem& problem : notes.problems) {
        fmt::format_to(out, "{}. {}\n", ++number, problem.text());
    }
    if (!notes.ignored.empty()) {
        text += text.empty() ? "Not modelled:\n" : "\nNot modelled:\n";
    }
    for (const std::string& ignored : notes.ignored) {
        fmt::format_to(out, "• {}\n", ignored);
    }
    return withWindowAdvice(text);
}

} // namespace signalbox::ui
