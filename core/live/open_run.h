#pragma once

#include "core/live/live.h"

namespace signalbox {

struct OpenedRun {
    std::vector<SavedRun> runs;         ///< All those of the session, oldest first.
    RunHandlePtr handle;                ///< Null if there are none.
    Liveness liveness = Liveness::Over; ///< As the run was found.
    /// Only if the run was resumed: what became of its attempts during the interruption.
    std::optional<std::string> recoverySummary;
};

enum class IfInterrupted : std::uint8_t {
    ShowSaved, ///< As it was last saved; no host is contacted.
    Resume,    ///< Paused, and only if consentToResume() is given; otherwise as ShowSaved.
};

/// Attaches to a live run that some process drives, and otherwise reads what was saved. It blocks. A number of 0 means
/// the newest live run or watch that has not ended, as it may need attention, or else the newest run. A watch is
/// opened by openWatch(), and never resumed.
OpenedRun openRun(const std::filesystem::path& session, RunNumber number = 0,
                  IfInterrupted ifInterrupted = IfInterrupted::Resume);

} // namespace signalbox
