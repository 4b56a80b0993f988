#pragma once

// Text whose encoding was guessed may name and describe things, but it never reaches a command.

#include "core/formats/text/encoding.h"
#include "core/model/scenario.h"

namespace signalbox::formats {

/// The number of a line whose encoding was guessed and whose text would reach a command; 0 if there is none.
std::size_t recodedLineIn(const Scenario& scenario, const Recoding& recoding);

[[noreturn]] void refuseRecoded(const Location& where);

} // namespace signalbox::formats
