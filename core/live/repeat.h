#pragma once

#include <condition_variable>
#include <stop_token>

namespace signalbox {

/// Calls `step` after each period, until it returns false or a stop is requested.
void repeatUntilStopped(const std::stop_token& stop, std::chrono::milliseconds period, auto step) {
    std::mutex mutex;
    std::unique_lock guard(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(guard, stop, period, [&] { return stop.stop_requested(); }) && step()) {
    }
}

} // namespace signalbox
