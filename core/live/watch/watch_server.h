#pragma once

#include "core/live/watch/watching.h"

#include <QThread>

namespace signalbox {

/// Answers a watch's control socket on a thread of its own, so that no request waits for a poll.
class WatchServer {
public:
    /// Throws std::system_error.
    WatchServer(WatchHandle& watch, const std::filesystem::path& socket);
    WatchServer(const WatchServer&) = delete;
    WatchServer& operator=(const WatchServer&) = delete;
    /// Answers those who asked the watch to stop.
    ~WatchServer();

private:
    std::unique_ptr<QThread> thread_;
};

} // namespace signalbox
