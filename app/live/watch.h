#pragma once

#include "app/live/target.h"
#include "core/live/watch/watching.h"

namespace signalbox::app {

/// SESSION, --session, --login and --ssh-config. `byDefault` says which session is meant without the first two.
Options watchedClusterOptions(std::string_view byDefault);
/// What those say, and no more: the session may be empty.
WatchOptions watchedClusterFrom(const Arguments& arguments);
/// If the options do not say how to reach the cluster, and their session has a watch, it is reached as that one was.
WatchOptions withSavedAccess(const Arguments& arguments, WatchOptions options);
/// The session of the watch that is meant where none is named: the latest one started in this folder, unless that is
/// of another cluster than the one named or is a demo that has ended; else the cluster's usual one.
std::filesystem::path impliedWatchSession(const Arguments& arguments, const WatchOptions& options);

/// Starts the watch or carries it on, and follows it. No thread may have been started; see runAsDaemon().
ExitStatus runWatch(const Arguments& arguments, const WatchOptions& options);
ExitStatus stopWatch(const Target& watch);

} // namespace signalbox::app
