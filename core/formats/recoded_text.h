#pragma once

// Text whose encoding was guessed may name and describe things, but it never reaches a command.

#include "core/formats/text/encoding.h"
#include "core/model/scenario.h"

namespace signalbox::formats {

/// A recoded line that is part of what the scenario would run; else 0.
std::size_t recodedLineIn(const Scenario& scenario, const Recoding& recoding);

[[noreturn]] void refuseRecoded(const Location& where);

} // namespace signalbox::formats
