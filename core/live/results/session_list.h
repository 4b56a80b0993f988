#pragma once

// The user's sessions: those in the data folder, and those elsewhere in which a live run or a watch was started.

#include "core/run/run_handle.h"

namespace signalbox {

struct ListedRun {
    RunInfo info;
    RunState state = RunState::Finished; ///< Running if some process drives it, even while it is paused.
    TaskCounts tasks;
    std::filesystem::path startFolder; ///< Empty unless it is live.
};

struct ListedSession {
    std::filesystem::path path;
    std::vector<ListedRun> runs; ///< Oldest first.
    std::chrono::system_clock::time_point changed;
    bool namedByUser = false; ///< Rather than by Signalbox, in its data folder.
    std::string problem;      ///< Why it cannot be read.

    [[nodiscard]] bool going() const;
};

/// The least recently changed first. It blocks while it reads each, and contacts only this user's consoles.
std::vector<ListedSession> listSessions();

/// A clause on why the session is never pruned, such as "it is still going"; empty if it may be.
std::string whyKept(const ListedSession& session);

/// Deletes the session and its tasks' output, and returns the room freed. It looks again under the session's lock, and
/// throws EnvironmentError if that has changed since it was listed, is to be kept, or cannot be deleted.
Bytes pruneSession(const ListedSession& session);

} // namespace signalbox
