#include "core/live/session_monitor.h"

#include <fmt/format.h>

namespace signalbox {

std::optional<std::string> SessionMonitor::check(const SessionWriter& session) {
    constexpr std::chrono::seconds noticeable{3};
    if (const bool locked = session.lockedFor() > noticeable; locked != std::exchange(locked_, locked) && locked) {
        return fmt::format("Another program has {} locked. No task starts until it lets go; then the run goes on.",
                           session.path().string());
    }
    std::error_code error;
    if (const bool gone = !std::filesystem::exists(session.path(), error) && !error;
        gone != std::exchange(gone_, gone) && gone) {
        return fmt::format("The session {} has been moved or deleted. The run goes on, but commands cannot reach it by "
                           "that name, and if it was deleted, its record and its tasks' output are lost.",
                           session.path().string());
    }
    return std::nullopt;
}

} // namespace signalbox
