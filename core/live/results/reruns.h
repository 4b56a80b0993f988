#pragma once

// Which live runs of a session are reruns of which.

#include "core/store/session_writer.h"

namespace signalbox {

/// Records that `run` has the tasks that `earlier` did not complete. Unlike the run's name, this cannot be edited.
void noteRerun(SessionWriter& session, RunNumber run, RunNumber earlier);

/// The live run that `run` descends from and all of that one's reruns, oldest first. Run 0 is the latest live one.
/// Throws InputError if there is no such run.
std::vector<RunNumber> runAndReruns(const std::filesystem::path& session, RunNumber run = 0);

/// For each name, the latest of runAndReruns() that has such a task, or else the latest of them all.
std::vector<RunNumber> latestRunsWith(const std::filesystem::path& session, const std::vector<std::string>& tasks);

} // namespace signalbox
