#pragma once

#include <chrono>
#include <ctime>

namespace signalbox::posix {

/// Never set back, and unlike steady_clock it counts the time for which the computer slept.
inline std::chrono::microseconds sinceBoot() {
    timespec time{};
    ::clock_gettime(CLOCK_BOOTTIME, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_nsec / 1000);
}

} // namespace signalbox::posix
