#pragma once

#include "core/formats/column_mapping.h"
#include "core/formats/notes.h"
#include "core/model/run_inputs.h"

#include <filesystem>

namespace signalbox {

/// The files of a run, and overrides. Every part is optional, and a file given here replaces that part of the scenario.
struct LoadRequest {
    std::filesystem::path scenario; ///< A trace or an endpoints file is accepted here too.
    /// A scenario in memory, in place of the file. `scenario` then only names it, and anchors its relative paths.
    std::string scenarioText;
    std::filesystem::path endpoints;
    std::filesystem::path trace;
    std::filesystem::path functions;
    std::string format; ///< The name of the trace's format. Empty recognises it by content.
    ColumnMapping columns;
    std::optional<std::uint64_t> seed;
    /// KEY=VALUE: what applyOverride() takes, and `columns.FIELD`, `units.FIELD` and `generate.KEY`.
    std::vector<std::string> overrides;
    Mode mode = Mode::Simulated;
    /// The default of the setting `whole_log`. It is also true for a cluster export, and under the `slurm` strategy.
    bool wholeLog = false;
    LoadProgress progress;
    /// Those of a saved run that is being rerun. A function of the same name in the files replaces one.
    std::vector<FunctionEntry> knownFunctions;
};

struct LoadedScenario {
    Scenario scenario;
    std::string description; ///< The scenario's `description`, such as what to watch for in a demo.
    LoadNotes notes;
    /// For each setting whose value came from a file.
    std::map<std::string, Location, std::less<>> settingLocations;
    Location strategyLocation;
    std::filesystem::path trace;   ///< Empty if the tasks were listed in the scenario, or generated.
    std::string traceFormat;       ///< Empty if no trace was read.
    ColumnMapping columns;         ///< As applied to the trace.
    bool endpointsAssumed = false; ///< No file gave endpoints, so they are the trace's machine or a default.
};

/// Reads and joins the files. It contacts nothing and starts nothing. Throws InputError or LoadCancelled.
/// The result always has an endpoint, but may have no tasks. Names of settings and strategies are not checked.
LoadedScenario loadScenario(const LoadRequest& request);

/// Throws InputError, naming the task, if one lacks what the mode needs: a duration to simulate, or a command to run.
/// loadScenario() does not ask this, so that a scenario can be opened, completed in forms and run in either mode.
void checkRunnable(const Scenario& scenario, Mode mode);

/// The paths of the scenario's sources whose content is no longer what was read.
std::vector<std::string> changedSources(const Scenario& scenario);

/// The settings that take effect while loading: `transfer_model`, `import_model` and `workloads`.
std::span<const SettingSpec> loadSettings();

/// Measured workloads and training models. A task that names one, and has no duration or command of its own, gets it
/// unless the scenario defines that name.
const std::vector<FunctionEntry>& builtinFunctions();

} // namespace signalbox
