#pragma once

// Which session the commands that only look mean when they are given none. It is kept in the user's data folder, so
// the working folder need not be writable.

#include "core/model/run_inputs.h"

#include <filesystem>

namespace signalbox {

/// Remembers that a live run or a watch has started in the working folder. A failure to do so is ignored.
void noteStartedHere(const std::filesystem::path& session, Mode mode);

// Each is empty if there is none, or its file is gone.
std::filesystem::path latestSessionHere();
std::filesystem::path latestWatchHere();

} // namespace signalbox
