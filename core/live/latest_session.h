#pragma once

// The sessions in which live runs and watches were started, and which of them the commands that only look mean when
// they are given none. This is kept in the user's data folder, so the working folder need not be writable.

#include "core/model/run_inputs.h"

#include <filesystem>

namespace signalbox {

/// Remembers that a live run or a watch has started in the working folder. A failure to do so is ignored.
void noteStartedHere(const std::filesystem::path& session, Mode mode);

// Each is empty if there is none, or its file is gone.
std::filesystem::path latestSessionHere();
std::filesystem::path latestWatchHere();

/// All that noteStartedHere() was given, in any folder, and that are still there. One may come more than once.
std::vector<std::filesystem::path> sessionsStarted();
/// Removes the notes of a session that has been deleted.
void forgetSession(const std::filesystem::path& session);

} // namespace signalbox
