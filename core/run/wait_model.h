#pragma once

// What a recorded run's forecasts have learned, from which a watch in the same session begins.

#include "core/store/session.h"

namespace signalbox {

/// `model` is from LogForecaster::save(). Waits until it is on disk.
void saveWaitModel(const std::filesystem::path& session, RunNumber run, std::string_view model);

/// That of the latest recorded run that has one. Empty if none has.
std::string latestWaitModel(const std::filesystem::path& session);

} // namespace signalbox
