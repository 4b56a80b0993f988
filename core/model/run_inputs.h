#pragma once

#include "core/model/catalog.h"
#include "core/model/scenario.h"
#include "core/model/shared_vector.h"

namespace signalbox {

enum class Mode : std::uint8_t { Simulated, Live };

/// A task that joined a run after it began. The ids in its row are the run's.
struct SubmittedTask {
    TaskRow row;
    std::string name; ///< Empty if it goes by its number.
};

/// A scenario made ready to run: names resolved to ids and tasks completed from their functions.
/// A copy is cheap and is not affected by later additions to the original, so it can cross threads.
class RunInputs {
public:
    /// Throws InputError if two endpoints share a name.
    RunInputs(Scenario scenario, Mode mode);

    /// Tasks submitted while the run goes on; returns the id of the first. Their `after` lists hold ids of this run.
    /// Of `functions`, only those with new names are taken.
    TaskId addTasks(const std::shared_ptr<const Workload>& tasks, const std::vector<FunctionEntry>& functions = {});
    EndpointId addEndpoint(const EndpointEntry& endpoint);

    [[nodiscard]] Mode mode() const { return mode_; }
    /// As the run began, without later additions.
    [[nodiscard]] const Scenario& scenario() const { return *scenario_; }
    [[nodiscard]] const Catalog& catalog() const { return *catalog_; }
    [[nodiscard]] const std::shared_ptr<const Catalog>& sharedCatalog() const { return catalog_; }

    [[nodiscard]] std::size_t taskCount() const { return firstSubmitted_ + submitted_.size(); }
    [[nodiscard]] Task task(TaskId id) const;
    [[nodiscard]] Time arrival(TaskId id) const;
    [[nodiscard]] std::string taskName(TaskId id) const;
    /// Empty if the task goes by its number.
    [[nodiscard]] std::string_view givenName(TaskId id) const;

    /// Its duration is `forever` only if neither the task nor its function gives one.
    [[nodiscard]] TaskTruth truth(TaskId id) const;
    [[nodiscard]] const EndpointTruth& truth(EndpointId id) const { return truths_->endpoints[id]; }
    [[nodiscard]] const FunctionTruth& truth(FunctionId id) const { return truths_->functions[id]; }

    /// See SharedVector::spill().
    void spill(const std::function<ChunkLoader<SubmittedTask>(std::span<const SubmittedTask>)>& store) {
        submitted_.spill(store);
    }

private:
    /// The run's id for each of a workload's own.
    struct IdMap {
        IdVector<FunctionId, FunctionId> functions;
        IdVector<UserId, UserId> users;
        IdVector<PartitionId, PartitionId> partitions;

        [[nodiscard]] UserId of(UserId user) const { return user ? users[user] : user; }
        [[nodiscard]] PartitionId of(PartitionId partition) const {
            return partition ? partitions[partition] : partition;
        }
    };
    struct Truths {
        IdVector<EndpointId, EndpointTruth> endpoints;
        IdVector<FunctionId, FunctionTruth> functions;
    };

    /// Brings the functions, and all that the tasks name, into the catalog.
    IdMap addNames(const Workload& tasks, const std::vector<FunctionEntry>& functions);
    [[nodiscard]] bool wasSubmitted(TaskId id) const { return id.index() >= firstSubmitted_; }
    [[nodiscard]] const TaskRow& rowOf(TaskId id) const;
    [[nodiscard]] FunctionId functionOf(TaskId id, const TaskRow& row) const;

    Mode mode_;
    std::shared_ptr<const Scenario> scenario_;
    std::shared_ptr<const Catalog> catalog_;
    std::shared_ptr<const Truths> truths_;
    std::shared_ptr<const IdMap> scenarioIds_;
    std::size_t firstSubmitted_ = 0;
    SharedVector<SubmittedTask> submitted_;
};

} // namespace signalbox
