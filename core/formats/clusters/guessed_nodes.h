#pragma once

#include "core/formats/clusters/slurm.h"

namespace signalbox::formats {

/// The nodes that a log's jobs ran on. Each has the most CPUs and GPUs that were in use on it at once, unlimited
/// memory, and the partitions and features that its jobs asked for. Empty if the log names no nodes.
std::vector<SlurmNode> nodesGuessedFrom(const Workload& log);

/// The names, in order, of the nodes that a log's jobs ran on and that are not among these.
std::vector<std::string> nodesOnlyIn(const Workload& log, std::span<const SlurmNode> described);

} // namespace signalbox::formats
