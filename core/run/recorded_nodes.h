#pragma once

// The nodes of a recorded run: what the log says of them, and what has to be guessed.

#include "core/model/allocation.h"
#include "core/model/run_inputs.h"

#include <absl/container/node_hash_map.h>

namespace signalbox {

/// Whether neither the trace nor another file described the machine, so that it was made up to fit the tasks.
bool machineIsMadeUp(const Scenario& scenario);

/// The scenario's endpoints, and a node for each host that the log names and they lack. Such a node has as many CPUs
/// and GPUs as the log had in use on it at once. A machine that was made up gives way to them. Endpoints that have none
/// of the log's hosts are some other machine, and get no more. Every size that is a guess has `cpusGiven` unset.
std::vector<EndpointEntry> recordedEndpoints(const Scenario& scenario);

/// How much a log says of where a job ran.
enum class Placement : std::uint8_t {
    Known,
    SplitGuessed,     ///< It names the job's nodes, but not how much of each the job had.
    SomeNodesGuessed, ///< It names only some.
    NodesGuessed,
};

/// Finds the hosts that a log names among a run's nodes.
class RecordedHosts {
public:
    explicit RecordedHosts(const Catalog& catalog) : catalog_(catalog), byName_(catalog.nodesByName()) {}

    /// Leaves out those that the run lacks.
    const std::vector<NodeId>& nodesOf(const Recording& recording);
    Placement placementOf(const Task& task, const Recording& recording);

private:
    const Catalog& catalog_;
    std::map<std::string, NodeId, std::less<>> byName_;
    absl::node_hash_map<std::string, std::vector<NodeId>> lists_;
};

/// Puts jobs on the nodes that their log names, and finds plausible ones for the rest. It never refuses: the job did
/// run, even if the cluster as described could not have held it.
class RecordedPlacer {
public:
    explicit RecordedPlacer(const Catalog& catalog) : catalog_(catalog), hosts_(catalog), held_(catalog.nodeCount()) {}

    Allocation place(const Task& task, const Recording& recording);
    void release(const Allocation& allocation);

private:
    [[nodiscard]] Allocation split(const Task& task, std::span<const NodeId> nodes) const;
    [[nodiscard]] std::optional<Allocation> spread(const Task& task, std::size_t first, bool withinFree) const;
    [[nodiscard]] const Resources& sizeOf(NodeId node) const { return catalog_[catalog_.endpointOf(node)].perNode; }

    const Catalog& catalog_;
    RecordedHosts hosts_;
    IdVector<NodeId, Resources> held_;
    std::size_t next_ = 0;
};

} // namespace signalbox
