#pragma once

#include "core/backends/live_executor.h"

namespace signalbox {

/// Runs training jobs, interleaved teams and probes on endpoints with agents, by the protocol of docs/trainers.md.
std::unique_ptr<Supervisor> superviseTrainers(LiveExecutor& executor);

} // namespace signalbox
