#pragma once

#include "core/formats/reading.h"

namespace signalbox::formats {

/// The `window` of a scenario. Each end is a date, a time after the first arrival, or null.
struct ScenarioWindow {
    Node from;
    Node to;

    /// For a reader that cuts as it reads. It is the whole trace if either end is a date. Throws InputError.
    [[nodiscard]] TimeWindow offsets() const;
    /// The scenario's tasks within it. A whole log also keeps the jobs that were running or waiting as it began.
    /// Throws InputError.
    [[nodiscard]] std::shared_ptr<const Workload> cut(const Scenario& scenario, bool wholeLog) const;
};

} // namespace signalbox::formats
