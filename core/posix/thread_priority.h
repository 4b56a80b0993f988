#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

namespace signalbox {

/// The values are nice values.
enum class ThreadPriority : std::uint8_t { Low = 10, Lowest = 19 };

/// Makes the calling thread give way to others. A thread that is already lower stays so.
inline void lowerThisThread(ThreadPriority priority) {
    const auto thread = static_cast<id_t>(::gettid());
    ::setpriority(PRIO_PROCESS, thread, std::max(::getpriority(PRIO_PROCESS, thread), static_cast<int>(priority)));
}

} // namespace signalbox
