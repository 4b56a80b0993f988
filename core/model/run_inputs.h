#pragma once

#include "core/model/catalog.h"
#include "core/model/scenario.h"

namespace signalbox {

enum class Mode : std::uint8_t { Simulated, Live };

/// A scenario made ready to run: names resolved to ids and tasks completed from their functions.
/// A copy is cheap and is not affected by later additions to the original, so it can cross threads.
class RunInputs {
public:
    /// Throws InputError if two endpoints share a name.
    RunInputs(Scenario scenario, Mode mode);

    /// Tasks submitted while the run goes on; returns the id of the first. Their `after` lists hold ids of this run.
    /// Of `functions`, only those with new names are taken.
    TaskId addTasks(std::shared_ptr<const Workload> tasks, const std::vector<FunctionEntry>& functions = {});
    EndpointId addEndpoint(const EndpointEntry& endpoint);

    [[nodiscard]] Mode mode() const { return mode_; }
    /// As the run began, without later additions.
    [[nodiscard]] const Scenario& scenario() const { return *scenario_; }
    [[nodiscard]] const Catalog& catalog() const { return *catalog_; }
    [[nodiscard]] const std::shared_ptr<const Catalog>& sharedCatalog() const { return catalog_; }

    [[nodiscard]] std::size_t taskCount() const { return taskCount_; }
    [[nodiscard]] Task task(TaskId id) const;
    [[nodiscard]] Time arrival(TaskId id) const;
    [[nodiscard]] std::string taskName(TaskId id) const;

    /// Its duration is `forever` only if neither the task nor its function gives one.
    [[nodiscard]] TaskTruth truth(TaskId id) const;
    [[nodiscard]] const EndpointTruth& truth(EndpointId id) const { return truths_->endpoints[id]; }
    [[nodiscard]] const FunctionTruth& truth(FunctionId id) const { return truths_->functions[id]; }

private:
    /// One workload, with the run's id for each of its own.
    struct Batch {
        TaskId first;
        std::shared_ptr<const Workload> tasks;
        IdVector<FunctionId, FunctionId> functions;
        IdVector<UserId, UserId> users;
        IdVector<PartitionId, PartitionId> partitions;
    };
    struct Truths {
        IdVector<EndpointId, EndpointTruth> endpoints;
        IdVector<FunctionId, FunctionTruth> functions;
    };

    [[nodiscard]] std::pair<const Batch&, TaskId> locate(TaskId id) const;

    Mode mode_;
    std::shared_ptr<const Scenario> scenario_;
    std::shared_ptr<const Catalog> catalog_;
    std::shared_ptr<const Truths> truths_;
    std::vector<std::shared_ptr<const Batch>> batches_;
    std::size_t taskCount_ = 0;
};

} // namespace signalbox
