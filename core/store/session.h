#pragma once

// What a session file holds. A file that is missing, damaged, not a session or newer than this program gives an
// InputError; a lock held elsewhere, a read-only folder or a full disk gives an EnvironmentError.

#include "core/analysis/snapshot.h"

#include <filesystem>

namespace signalbox {

/// A run's number in its session, from 1. Numbers are not reused.
using RunNumber = int;

/// How far a saved run got. Sessions store these by name.
enum class RunProgress : std::uint8_t {
    Unfinished, ///< Still going, or its process died.
    Finished,
    Stopped,
    Failed,
};

std::string_view nameOf(RunProgress progress);

struct RunInfo {
    RunNumber number = 0; ///< 0 for a run without a session.
    std::string name;
    std::string notes;
    std::string strategy; ///< As the run began.
    Mode mode = Mode::Simulated;
    bool recorded = false; ///< What a trace says happened, rather than a run of ours.
    std::uint64_t seed = 1;
    std::string command;              ///< The command line that reproduces it, if it came from files.
    std::int64_t startedAt = 0;       ///< Milliseconds since 1970; time 0 of a live run.
    std::vector<std::string> ignored; ///< What the cluster's description has that the run does not model.
    RunProgress progress = RunProgress::Unfinished;
    bool rehearsal = false; ///< A simulation of a launch; see rehearsalScenario().
};

/// "simulated", "live", "recorded" or "watched".
std::string_view modeNameOf(const RunInfo& info);

struct SavedRun {
    RunInfo info;
    Totals totals; ///< As last saved.
};

struct AddedTasks {
    std::shared_ptr<const Workload> tasks; ///< As RunInputs::addTasks() takes them.
    std::vector<FunctionEntry> functions;
};

/// Something that joined a run after it began.
using Addition = std::variant<AddedTasks, EndpointEntry>;

void addTo(RunInputs& inputs, const Addition& addition);

/// A launch that may have been sent.
struct LaunchIntent {
    AttemptId attempt;
    EndpointId endpoint;
    std::string detail; ///< Whatever the back end needs to find the attempt again.

    bool operator==(const LaunchIntent&) const = default;
};

inline constexpr std::string_view sessionSuffix = ".signalbox";

/// By its first bytes: true for any SQLite file, so that the reader can say what is wrong with a foreign one.
bool looksLikeSession(const std::filesystem::path& path);

} // namespace signalbox
