#pragma once

#include "core/model/recording.h"

namespace signalbox::formats {

/// The state that a log of any tool means by this word, such as "Succeeded", "CANCELED" or "ABORTED". Unknown if it is
/// none that the readers know.
RecordedState stateMeantBy(std::string_view word);

/// The code with which a shell would report this end: 128 + N after signal N. None if the log gives no valid one.
std::optional<std::uint8_t> exitCodeOf(std::optional<double> code, std::optional<double> signal = std::nullopt);

} // namespace signalbox::formats
