#pragma once

#include "core/analysis/analysis.h"
#include "core/analysis/spill.h"
#include "core/engine/driver.h"
#include "core/forecast/forecaster.h"

#include <filesystem>

namespace signalbox {

/// Keeps a live run's memory in proportion to its unfinished tasks, however many have ended.
class MemoryTrimmer {
public:
    /// Records are spilled to a file in `folder`.
    explicit MemoryTrimmer(std::filesystem::path folder);

    /// Call it between steps; it does nothing until it is due. References into the three do not outlive it.
    void trim(Time now, Analysis& analysis, Driver& driver, Forecaster& forecaster);

private:
    std::unique_ptr<Spill> spill_;
    Time spillDue_;
    Time releaseDue_;
    std::size_t mostTasks_ = 0; ///< In the scheduler, since it was last shrunk.
};

} // namespace signalbox
