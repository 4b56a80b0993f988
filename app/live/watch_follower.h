#pragma once

#include "app/terminal.h"
#include "core/live/watch/watching.h"

namespace signalbox::app {

enum class Audience : std::uint8_t {
    Terminal,
    Desktop, ///< The watch is in the background: what is printed goes to its log, and notices to the desktop too.
};

/// Prints the watch's status, and then its notices and troubles as they come, until it ends. An interruption ends a
/// watch that this process polls, and only leaves any other. Throws EnvironmentError if the watch fails.
void followWatch(WatchHandle& watch, const Interruption& interruption, Audience audience);

} // namespace signalbox::app
