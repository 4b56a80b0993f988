#pragma once

#include "core/run/live/control_protocol.h"

namespace signalbox {

/// Puts one request to the process that drives a run, and blocks for the answer. Nothing if nobody drives it, or it
/// ended before it answered. Throws InputError or EnvironmentError as the run did. It needs no event loop. The default
/// patience allows for copying the agent to a new endpoint.
std::optional<QJsonObject> askRun(const LiveRecord& record, QJsonObject request,
                                  std::chrono::milliseconds patience = std::chrono::minutes(6));

/// Whether some process drives the run.
bool isDriven(const LiveRecord& record);

} // namespace signalbox
