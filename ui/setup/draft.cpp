#include "ui/setup/draft.h"

#include "core/formats/generator.h"

#include <fmt/format.h>

#include <unordered_map>

namespace signalbox::ui {
namespace {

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

void takeEndpoints(Draft& draft, LoadedScenario& loaded) {
    draft.scenario.endpoints = std::move(loaded.scenario.endpoints);
    draft.scenario.links = std::move(loaded.scenario.links);
    draft.endpointsAssumed = loaded.endpointsAssumed;
}

void takeTrace(Draft& draft, LoadedScenario& loaded) {
    if (draft.endpointsAssumed || draft.scenario.endpoints.empty()) {
        takeEndpoints(draft, loaded);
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
}

void addNotes(LoadNotes& notes, const LoadNotes& more) {
    for (const std::string& warning : more.warnings) {
        if (std::ranges::find(notes.warnings, warning) == notes.warnings.end()) {
            notes.warnings.push_back(warning);
        }
    }
    notes.problems.insert(notes.problems.end(), more.problems.begin(), more.problems.end());
}

} // namespace

void Draft::setTasks(std::shared_ptr<const Workload> tasks) {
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

Scenario Draft::scenarioFor(Mode mode) const {
    Scenario result = scenario;
    if (result.endpoints.empty() || (endpointsAssumed && mode == Mode::Live)) {
        result.endpoints = loadScenario({.mode = mode}).scenario.endpoints;
    }
    return result;
}

void layOver(Draft& draft, LoadRequest request) {
    if (const auto names = draft.scenario.settings.find("workloads");
        !request.trace.empty() && !draft.demo && names != draft.scenario.settings.end()) {
        request.overrides.push_back("workloads=" + names->second);
    }
    LoadedScenario loaded = loadScenario(request);
    if (!request.scenario.empty() || (draft.demo && !request.trace.empty())) {
        draft = {std::move(loaded)};
        return;
    }
    if (!request.trace.empty()) {
        takeTrace(draft, loaded);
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
    return text;
}

} // namespace signalbox::ui
