#pragma once

#include "core/model/cluster_rules.h"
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

/// A file as it was when a scenario was read from it.
struct SourceFile {
    std::string path;
    std::uint32_t checksum = 0;
};

/// How a rerun recognises a task of an earlier run.
struct TaskDigest {
    std::uint64_t work = 0; ///< Of its command and the values that are filled into it.
    std::uint64_t name = 0;
};

/// Everything that a run is made from. A copy shares the workload and the rules, so it is cheap.
struct Scenario {
    std::string name;
    std::string strategy; ///< Empty means the default.
    Settings settings;
    std::uint64_t seed = 1;
    std::vector<EndpointEntry> endpoints;
    std::vector<Link> links;
    std::vector<FunctionEntry> functions; ///< Tasks may also name functions that are not here.
    std::shared_ptr<const Workload> workload = std::make_shared<Workload>();
    std::shared_ptr<const ClusterRules> rules = std::make_shared<ClusterRules>();
    Priors priors;
    std::vector<SourceFile> sources;          ///< Only if it was read for a live run.
    std::vector<TaskDigest> completedEarlier; ///< In a rerun, the tasks that were left out because they had completed.
};

} // namespace signalbox
