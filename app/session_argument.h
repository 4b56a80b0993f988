#pragma once

#include "app/command.h"

namespace signalbox::app {

/// A command takes its session as its first argument or as --session FILE, but declares only one of the two: the
/// argument SESSION, or an option with Option::isSession. This rewrites the other form into that one.
std::vector<std::string> withSessionAsDeclared(const Options& options, std::vector<std::string> words);

} // namespace signalbox::app
