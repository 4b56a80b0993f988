#include "core/watch/slurm/partition_choice.h"

namespace signalbox::polling {
namespace {

bool partitionCouldRun(const std::string& partition, const TaskRow& job, const Scenario& cluster,
                       const ClusterStatus& status) {
    const auto state = std::ranges::find(status.partitions, partition, &PartitionStatus::name);
    if (state != status.partitions.end() &&
        (formats::isOneOf(state->state, "DOWN INACTIVE") || (state->mostNodes > 0 && job.nodes > state->mostNodes))) {
        return false;
    }
    const auto rules = std::ranges::find(cluster.rules->partitions, partition, &PartitionRules::name);
    if (rules != cluster.rules->partitions.end() && job.timeLimit > rules->maxTime) {
        return false;
    }
    const std::string constraint = jobOptionsOf(job.details()).constraint;
    const std::uint32_t needed = std::max(job.nodes, 1U);
    std::uint32_t nodes = 0;
    for (const EndpointEntry& entry : cluster.endpoints) {
        if (const Endpoint& endpoint = entry.declared;
            std::ranges::count(endpoint.partitions, partition) > 0 &&
            (endpoint.perNode * needed).covers({job.cpus, job.memory, job.gpus}) &&
            satisfiesConstraint(endpoint.features, constraint)) {
            nodes += endpoint.nodes;
        }
    }
    return nodes >= needed;
}

} // namespace

void choosePartitions(Workload& log, std::span<const WaitingTask> waiting, const Scenario& cluster,
                      const ClusterStatus& status) {
    const ListedJob* lastRow = nullptr;
    PartitionId chosen;
    for (const auto& [task, listed] : waiting) {
        TaskRow& job = log.row(task);
        if (std::exchange(lastRow, listed) != listed) {
            const auto found = std::ranges::find_if(listed->partitions, [&](const std::string& partition) {
                return partitionCouldRun(partition, job, cluster, status);
            });
            chosen = found == listed->partitions.end() ? job.partition : log.partitions.intern(*found);
        }
        job.partition = chosen;
    }
}

} // namespace signalbox::polling
