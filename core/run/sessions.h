#pragma once

// Saved runs. SessionReader lists them; SessionWriter renames, annotates and removes them. A run number of 0 means
// the latest.

#include "core/run/simulations.h"
#include "core/store/session_reader.h"

namespace signalbox {

/// Returns at once with the saved Overview, in RunState::Loading, and reads the rest in the background. It starts and
/// contacts nothing, and accepts no request.
RunHandlePtr openSavedRun(const std::filesystem::path& session, RunNumber run = 0);

/// Reads a whole run on the calling thread.
RunResult loadSavedRun(const std::filesystem::path& session, RunNumber run = 0, Depth depth = Depth::Full);

/// The run's inputs, with what was added later, as one scenario to run again.
Scenario scenarioOf(const RunInputs& inputs);

/// Only the tasks that ended in one of these ways or never ended, and those that did not complete because they depend
/// on one. They keep their names, and no longer wait for tasks that are left out. Needs Depth::Tasks.
Scenario rerunScenario(const Snapshot& snapshot, std::span<const Outcome> only);

/// The tasks of an edited list that are to run: all that are new or changed, those that ended in one of these ways or
/// never ended, and those that come after any of them. Needs Depth::Tasks.
Scenario editedRerunScenario(const Snapshot& earlier, const RunInputs& edited, std::span<const Outcome> only);

/// A live run as a trace to simulate: the tasks that ran to an end, each with its measured time as its duration and
/// with what happened as its recording. Trainers become a model with fitted curves; its name then says so, and `notes`
/// gets a sentence on each fit. Needs Depth::Full.
Scenario replayScenario(const Snapshot& snapshot, std::vector<std::string>* notes = nullptr);

/// A new file name for a session in the user's data folder, which is created.
std::filesystem::path defaultSessionPath(std::string_view scenarioName);

/// Turns a scenario for a live run into one that can be simulated. Its tasks take the times that `learned` (as in
/// Priors::learned) predicts for each class of hardware, and failing that the durations that it declares. Throws
/// InputError if some task has neither.
Scenario rehearsalScenario(Scenario scenario, std::string learned);

/// Signalbox's folder under XDG_DATA_HOME, or a folder within that. Creates it, or throws EnvironmentError.
std::filesystem::path userDataFolder(const std::filesystem::path& within = {});

} // namespace signalbox
