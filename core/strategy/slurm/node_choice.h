#pragma once

#include "core/strategy/placement.h"
#include "core/strategy/slurm/job.h"

namespace signalbox::slurm_model {

/// Chooses a job's nodes as Slurm does: by weight, and then as the job's NodeSelection says.
class NodeChoice {
public:
    /// Call it first, and whenever the catalog has gained nodes.
    void orderNodes(const Catalog& catalog);

    /// Forgets the nodes that were offered. `demand` must outlive the choice.
    void begin(const Catalog& catalog, const Demand& demand);
    void offer(NodeId node, const Resources& free) {
        if (free.covers(demand_->least)) {
            add(node, free);
        }
    }
    /// False if the nodes that were offered are not enough.
    bool choose();
    /// The nodes that choose() took.
    [[nodiscard]] std::span<const NodeRoom> taken() const { return taken_; }
    /// Divides the job among them. None if they lack a resource that could not be shared evenly.
    [[nodiscard]] std::optional<Allocation> allocation();

private:
    struct Offer {
        NodeId node;
        std::uint32_t position = 0;
        std::uint32_t weight = 0;
        Cpus usable; ///< The CPUs that the job could have there, with the memory that goes with them.
        Resources free;
    };
    struct Run {
        std::size_t begin = 0;
        std::size_t end = 0;
        Cpus usable;
    };

    void add(NodeId node, const Resources& free);
    bool takeAsSelected();
    bool takeBestRuns();
    bool takeOneByOne();
    bool takeRoomiest();

    const Catalog* catalog_ = nullptr;
    const Demand* demand_ = nullptr;
    /// Slurm keeps its nodes in order of name. Nodes without host names stay in the order of the file.
    std::shared_ptr<const IdVector<NodeId, std::uint32_t>> positions_;
    double cpusPerByte_ = 0; ///< Of the job; 0 if memory does not limit its CPUs on a node.
    std::vector<Offer> offers_;
    std::vector<Run> runs_;
    std::vector<NodeRoom> taken_;
};

} // namespace signalbox::slurm_model
