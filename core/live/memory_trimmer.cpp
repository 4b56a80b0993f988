#include "core/live/memory_trimmer.h"

#include "core/store/spill_file.h"

#include <malloc.h>

namespace signalbox {

MemoryTrimmer::MemoryTrimmer(std::filesystem::path folder) : spill_(spillToFileIn(std::move(folder))) {}

void MemoryTrimmer::trim(Time now, Analysis& analysis, Driver& driver, Forecaster& forecaster) {
    constexpr std::chrono::milliseconds spillPeriod{200};
    constexpr std::chrono::seconds releasePeriod{1};
    constexpr std::size_t worthShrinking = 1024;
    const std::size_t tasks = driver.scheduler().state().tasks.size();
    mostTasks_ = std::max(mostTasks_, tasks);
    if (now < spillDue_) {
        return;
    }
    spillDue_ = now + spillPeriod;
    analysis.spill(*spill_);
    driver.setInputs(analysis.inputs());
    if (mostTasks_ > worthShrinking && tasks < mostTasks_ / 8) {
        mostTasks_ = tasks;
        driver.shrinkToFit();
        forecaster.shrinkToFit();
    }
    if (now >= releaseDue_) {
        releaseDue_ = now + releasePeriod;
        // The allocator keeps freed pages in the middle of its heap until it is asked for them.
        ::malloc_trim(0);
    }
}

} // namespace signalbox
