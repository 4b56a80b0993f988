#pragma once

#include "core/analysis/snapshot.h"

namespace signalbox::ui {

/// How far a watch's timeline reaches beyond its latest poll.
struct ForecastTimes {
    /// A round length that takes in most of the forecast: as far as the view opens.
    Duration near{};
    /// To the end of the last forecast, and into the last coming reservation.
    Duration far{};
};

/// Both are 0 unless the run looks ahead. It takes a pass over the unfinished jobs.
ForecastTimes forecastTimesOf(const Snapshot& run);

} // namespace signalbox::ui
