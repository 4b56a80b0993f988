#pragma once

#include "core/live/live_record.h"

namespace signalbox {

/// A live run that is going, over or interrupted, as its session has it.
struct RunSoFar {
    LiveRecord record;
    SnapshotPtr snapshot; ///< At Depth::Full.
    RunState state = RunState::Finished;
};

/// Run 0 is the latest live one. A session is a moment behind a run that is going, so this waits briefly for it to hold
/// all that the run has already told others. Throws InputError if there is no such run.
RunSoFar readRunSoFar(const std::filesystem::path& session, RunNumber run = 0);

} // namespace signalbox
