#pragma once

#include "core/model/backends.h"
#include "core/model/pilot.h"
#include "core/model/resources.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace signalbox {

/// How a live run reaches an endpoint, and what surrounds a task there.
struct Access {
    Backend backend{};
    std::vector<std::string> hosts; ///< With Reach::EachHost: one for each node.
    std::string sshConfig;
    std::string login;                ///< With Reach::LoginHost; empty for this computer.
    Duration timeLimit = forever;     ///< In a batch system, for tasks without a limit of their own.
    std::uint32_t maxSubmitted = 100; ///< The most jobs in a batch system's queue at once.
    std::string workdir;
    bool sharedFilesystem = false;
    std::map<std::string, std::string> env;
    std::string setup;
    std::string shell;              ///< Empty means the run's.
    std::optional<PilotSpec> pilot; ///< In a batch system: tasks run inside pilots, not as jobs of their own.

    /// The value of each BackendField that is given, by name. A text is a list of one.
    std::map<std::string, std::vector<std::string>, std::less<>> backendFields;

    bool operator==(const Access&) const = default;

    /// With pilots, it is pilotKind(). Throws InputError for a back end of a later version.
    [[nodiscard]] const BackendKind& kind() const;
    /// Empty if it is not given. Both throw std::logic_error for a name that no back end has.
    [[nodiscard]] const std::string& field(std::string_view name) const;
    [[nodiscard]] const std::vector<std::string>& fieldWords(std::string_view name) const;
    void setField(std::string_view name, const std::string& text);
    void setFieldWords(std::string_view name, std::vector<std::string> words);
};

/// One or more identical nodes reached one way: all that a strategy may know of them.
struct Endpoint {
    std::string name;
    std::string group; ///< Empty means the endpoint's name.
    std::string site;  ///< Empty is the site of this computer, and of every endpoint that names none.
    std::uint32_t nodes = 1;
    Resources perNode{.cpus = Cpus(1000), .memory = Bytes::unlimited(), .bandwidth = BitRate::unlimited()};
    bool cpusGiven = false; ///< Otherwise a live run detects them.
    /// Its memory was measured and not declared, so no task is rejected for asking for more.
    bool memoryDetected = false;
    Bytes farMemory; ///< One pool for all its nodes.
    Bytes farMemoryPerNode;
    Duration launchTime{}; ///< If positive, the endpoint starts cold.
    Duration idleTimeout = forever;
    bool takesFiles = true;              ///< False where no transfer can reach it.
    std::vector<std::string> partitions; ///< Empty means one of its own, with its name.
    std::vector<std::string> features;   ///< What a task's `constraint` may ask for.
    std::uint32_t weight = 1;            ///< The `slurm` strategy takes the nodes of lowest weight first.
    Access access;

    bool operator==(const Endpoint&) const = default;

    /// With pilots, `launchTime` is instead how long each of them waits in the queue.
    [[nodiscard]] bool startsCold() const { return launchTime > Duration{} && !access.pilot; }
};

/// The endpoint as a run sees it: one with pilots has the nodes of its berths, and the CPUs that a pilot holds of each.
/// If it declares several nodes, its pilots hold no more than those. Applying this twice changes nothing.
Endpoint withBerths(Endpoint endpoint);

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
