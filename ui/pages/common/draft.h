#pragma once

#include "core/formats/load.h"

namespace signalbox::ui {

/// A scenario as the window holds it between runs, with where it came from. A copy is cheap.
struct Draft : LoadedScenario {
    /// Opening a trace discards a demo's endpoints, functions and settings, where it would keep the user's own.
    bool demo = false;

    /// What the command line would be given to load the same endpoints, functions and tasks; nothing once they have
    /// been edited.
    std::optional<std::vector<std::string>> arguments = std::vector<std::string>();
    Settings loadedSettings; ///< Those that the arguments bring.

    static Draft of(Scenario scenario);
    static Draft ofDemo(const std::string& name, Scenario scenario, const std::string& description);

    /// The command line that makes the same run; empty if there is none.
    [[nodiscard]] std::string command(Mode mode) const;
    /// The same for another command than `run`, with its own options and without the strategy.
    [[nodiscard]] std::string command(std::string_view name, const std::vector<std::string>& options) const;

    [[nodiscard]] bool hasTasks() const { return scenario.workload->size() > 0; }

    /// For tasks that are not from a file. Adds the built-in functions that they name, and a default endpoint if there
    /// is none.
    void setTasks(std::shared_ptr<const Workload> tasks);

    /// For endpoints that the user has opened or edited. It drops the note that there were none.
    void keepEndpoints();

    /// What a run in this mode is made from: endpoints that were only assumed become this computer in a live run.
    [[nodiscard]] Scenario scenarioFor(Mode mode) const;
};

/// Of two functions with one name, `addedWin` says which is kept.
void mergeFunctions(std::vector<FunctionEntry>& functions, std::vector<FunctionEntry> added, bool addedWin);

/// Loads a file into the draft: a scenario replaces everything, and endpoints, functions or a trace only their own
/// part. The request names exactly one file. Throws InputError or LoadCancelled, and then has changed nothing.
void loadInto(Draft& draft, LoadRequest request);

/// The warnings, the numbered problems and what was ignored, as lines of text. Empty if there is nothing to tell.
std::string describeNotes(const LoadNotes& notes);

} // namespace signalbox::ui
