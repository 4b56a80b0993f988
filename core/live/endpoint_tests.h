#pragma once

#include "core/model/events.h"
#include "core/model/run_inputs.h"
#include "core/strategy/strategy_row.h"

#include <filesystem>

namespace signalbox {

struct TestedEndpoints {
    /// With what was discovered. One that is staged to over a network and names no site is a site of its own.
    std::vector<EndpointEntry> endpoints;
    std::vector<Note> warnings;
    std::vector<std::vector<std::pair<TaskId, Duration>>> waits; ///< For each endpoint; see EndpointCheck::waits.
};

/// Tests them all at once for the tasks of `work`, and blocks. `closed` says that no more tasks will come. Throws
/// EnvironmentError if any fails or lacks something that it could be given, and InputError if its back end can never do
/// what the strategy needs.
TestedEndpoints testEndpoints(std::vector<EndpointEntry> endpoints, const StrategyRow& strategy, const RunInputs& work,
                              const std::filesystem::path& startFolder, bool closed = false);

} // namespace signalbox
