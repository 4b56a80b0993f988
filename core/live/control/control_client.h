#pragma once

#include "core/live/control/control_protocol.h"

namespace signalbox {

/// A request was sent and no answer came, so it may or may not have been carried out.
class NoAnswer : public EnvironmentError {
public:
    using EnvironmentError::EnvironmentError;
};

/// Sends one request to the process that drives a run, and blocks for the answer. Returns nothing if no process drives
/// it. Throws NoAnswer, or the InputError or EnvironmentError that the run met. It needs no event loop. The default
/// timeout allows for copying the agent to a new endpoint.
std::optional<QJsonObject> askRun(const LiveRecord& record, QJsonObject request,
                                  std::chrono::milliseconds timeout = std::chrono::minutes(6));

/// Whether some process drives the run.
bool isDriven(const LiveRecord& record);

} // namespace signalbox
