#pragma once

#include "core/model/resources.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace signalbox {

enum class Backend : std::uint8_t { Local, Ssh, Slurm, Globus };

/// How a live run reaches an endpoint, and what surrounds a task there.
struct Access {
    Backend backend = Backend::Local;
    std::vector<std::string> hosts; ///< SSH: one for each node.
    std::string sshConfig;
    std::string login; ///< Slurm: the SSH host on which to call it; empty for this computer.
    std::string account;
    std::string qos;
    std::string constraint; ///< Slurm: the node features that its jobs ask for.
    std::string gpuType;    ///< Slurm.
    std::vector<std::string> sbatchArgs;
    Duration timeLimit = forever; ///< Slurm: for tasks without a limit of their own.
    std::uint32_t maxSubmitted = 100;
    std::string id;                 ///< Globus Compute endpoint.
    std::string userEndpointConfig; ///< Globus: a JSON object that fills the endpoint's template.
    std::string collection;         ///< Globus Transfer collection.
    std::string collectionRoot;     ///< The folder of the host that is "/" in the collection.
    std::string workdir;
    bool sharedFilesystem = false;
    std::map<std::string, std::string> env;
    std::string setup;
    std::string shell; ///< Empty means the run's.

    bool operator==(const Access&) const = default;
};

/// One or more identical nodes reached one way: all that a strategy may know of them.
struct Endpoint {
    std::string name;
    std::string group; ///< Empty means the endpoint's name.
    std::string site;  ///< Empty is the site of this computer, and of every endpoint that names none.
    std::uint32_t nodes = 1;
    Resources perNode{.cpus = Cpus(1000), .memory = Bytes::unlimited(), .bandwidth = BitRate::unlimited()};
    bool cpusGiven = false; ///< Otherwise a live run detects them.
    /// Its memory was measured and not declared, so it is no ground for rejecting a task.
    bool memoryDetected = false;
    Bytes farMemory; ///< One pool for all its nodes.
    Bytes farMemoryPerNode;
    Duration launchTime{}; ///< If positive, the endpoint starts cold.
    Duration idleTimeout = forever;
    bool takesFiles = true;              ///< False where no transfer can reach it.
    std::vector<std::string> partitions; ///< Empty means one of its own, with its name.
    Access access;

    bool operator==(const Endpoint&) const = default;
};

/// The connection between two sites, the same in both directions.
struct Link {
    std::string first;
    std::string second;
    Duration latency{};
    BitRate bandwidth = BitRate::unlimited();

    bool operator==(const Link&) const = default;

    [[nodiscard]] Duration timeFor(Bytes size) const {
        return latency + (bandwidth.isUnlimited() ? Duration{} : fromSeconds(size.value() * 8 / bandwidth.value()));
    }
};

} // namespace signalbox
