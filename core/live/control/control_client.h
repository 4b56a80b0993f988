#pragma once

#include "core/live/control/control_protocol.h"
#include "core/posix/posix.h"

namespace signalbox {

/// A request was sent and no answer came, so it may or may not have been carried out.
class NoAnswer : public EnvironmentError {
public:
    using EnvironmentError::EnvironmentError;
};

/// It allows for copying the agent to a new endpoint.
inline constexpr std::chrono::minutes longestControlWait{6};

/// Sends one request to the process that drives a run or a watch, and blocks for the answer. Returns nothing if no
/// process listens. Throws NoAnswer, or the InputError or EnvironmentError that the run met. It needs no event loop.
std::optional<QJsonObject> askSocket(const std::filesystem::path& path, QJsonObject request,
                                     std::chrono::milliseconds timeout = longestControlWait);

/// The record is a LiveRecord or a WatchRecord.
std::optional<QJsonObject> askRun(const auto& record, QJsonObject request,
                                  std::chrono::milliseconds timeout = longestControlWait) {
    return askSocket(record.controlSocket(), std::move(request), timeout);
}

/// Whether some process drives the run.
bool isDriven(const auto& record) {
    return static_cast<bool>(posix::connectTo(record.controlSocket()));
}

} // namespace signalbox
