#include "core/store/session.h"

#include "core/formats/inspect.h"
#include "core/store/session_lock.h"

namespace signalbox {

std::string_view nameOf(RunProgress progress) {
    static constexpr std::array<std::string_view, 4> names{"unfinished", "finished", "stopped", "failed"};
    return names.at(static_cast<std::size_t>(progress));
}

std::string_view modeNameOf(const RunInfo& info) {
    if (info.recorded) {
        return info.mode == Mode::Watched ? "watched" : "recorded";
    }
    return info.mode == Mode::Live ? "live" : "simulated";
}

void addTo(RunInputs& inputs, const Addition& addition) {
    if (const auto* added = std::get_if<AddedTasks>(&addition)) {
        inputs.addTasks(added->tasks, added->functions);
    } else {
        inputs.addEndpoint(std::get<EndpointEntry>(addition));
    }
}

bool looksLikeSession(const std::filesystem::path& path) {
    // Closing any descriptor of a file drops the POSIX locks that SQLite holds on it in this process.
    return SessionLock::isHeld(path) || hasSqliteHeader(path);
}

} // namespace signalbox
