#pragma once

#include "core/model/endpoint.h"
#include "core/model/priors.h"
#include "core/model/settings.h"
#include "core/model/workload.h"

namespace signalbox {

struct EndpointEntry {
    Endpoint declared;
    EndpointTruth truth;

    bool operator==(const EndpointEntry&) const = default;
};

struct FunctionEntry {
    Function declared;
    FunctionTruth truth;

    bool operator==(const FunctionEntry&) const = default;
};

/// Everything that a run is made from. A copy shares the workload, so it is cheap.
struct Scenario {
    std::string name;
    std::string strategy; ///< Empty means the default.
    Settings settings;
    std::uint64_t seed = 1;
    std::vector<EndpointEntry> endpoints;
    std::vector<Link> links;
    std::vector<FunctionEntry> functions; ///< Tasks may also name functions that are not here.
    std::shared_ptr<const Workload> workload = std::make_shared<Workload>();
    Priors priors;
};

} // namespace signalbox
