#pragma once

#include "core/live/control/control_protocol.h"

namespace signalbox {

/// A request was sent and no answer came, so it may or may not have been carried out.
class NoAnswer : public EnvironmentError {
public:
    using EnvironmentError::EnvironmentError;
};

/// Puts one request to the process that drives a run, and blocks for the answer. Nothing if nobody drives it. Throws
/// NoAnswer, or InputError or EnvironmentError as the run did. It needs no event loop. The default patience allows for
/// copying the agent to a new endpoint.
std::optional<QJsonObject> askRun(const LiveRecord& record, QJsonObject request,
                                  std::chrono::milliseconds patience = std::chrono::minutes(6));

/// Whether some process drives the run.
bool isDriven(const LiveRecord& record);

} // namespace signalbox
