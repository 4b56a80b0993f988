#pragma once

#include "core/model/catalog.h"
#include "core/model/scenario.h"
#include "core/model/shared_vector.h"
#include "core/model/task_fields.h"

#include <bitset>

namespace signalbox {

/// A watched run follows a real cluster, and starts nothing.
enum class Mode : std::uint8_t { Simulated, Live, Watched };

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
    /// The task as it was given, but with this run's ids for its function, user and partition.
    [[nodiscard]] TaskRow row(TaskId id) const;
    /// True if the field has a title and some task of the run sets it. Lists of tasks then have a column for it.
    [[nodiscard]] bool shows(const TaskFieldInfo& field) const {
        return shown_[static_cast<std::size_t>(fieldOf(field))];
    }
    [[nodiscard]] Time arrival(TaskId id) const;
    [[nodiscard]] const JobOptions& jobOptions(TaskId id) const;
    /// Null if the task has none.
    [[nodiscard]] const Recording* recording(TaskId id) const;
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

        [[nodiscard]] FunctionId of(FunctionId function) const { return functions[function]; }
        [[nodiscard]] UserId of(UserId user) const { return user ? users[user] : user; }
        [[nodiscard]] PartitionId of(PartitionId partition) const {
            return partition ? partitions[partition] : partition;
        }
        void apply(TaskRow& row) const;
    };
    struct Truths {
        IdVector<EndpointId, EndpointTruth> endpoints;
        IdVector<FunctionId, FunctionTruth> functions;
    };

    /// Brings the functions, and all that the tasks name, into the catalog, and notes which fields the tasks set.
    IdMap addNames(const Workload& tasks, const std::vector<FunctionEntry>& functions);
    [[nodiscard]] bool wasSubmitted(TaskId id) const { return id.index() >= firstSubmitted_; }
    [[nodiscard]] const TaskRow& storedRow(TaskId id) const;
    [[nodiscard]] JobClassId jobClassOf(const TaskRow& row) const;
    /// The run's id for one that is in the task's stored row.
    template <typename Key>
    [[nodiscard]] Key runId(TaskId task, Key stored) const {
        return wasSubmitted(task) ? stored : scenarioIds_->of(stored);
    }

    Mode mode_;
    std::shared_ptr<const Scenario> scenario_;
    std::shared_ptr<const Catalog> catalog_;
    std::shared_ptr<const Truths> truths_;
    std::shared_ptr<const IdMap> scenarioIds_;
    std::bitset<taskFields.size()> shown_;
    std::size_t firstSubmitted_ = 0;
    SharedVector<SubmittedTask> submitted_;
};

} // namespace signalbox
