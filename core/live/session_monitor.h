#pragma once

#include "core/store/session_writer.h"

namespace signalbox {

/// Notices what goes wrong with a live run's session without any write failing.
class SessionMonitor {
public:
    /// A warning when the session has just been found locked for long, or gone from its place.
    std::optional<std::string> check(const SessionWriter& session);

private:
    bool locked_ = false;
    bool gone_ = false;
};

} // namespace signalbox
