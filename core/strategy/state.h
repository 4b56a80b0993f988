#pragma once

#include "core/predict/models.h"
#include "core/strategy/capacity.h"
#include "core/strategy/containers.h"
#include "core/strategy/queue_projection.h"
#include "core/strategy/replicas.h"
#include "core/strategy/task_states.h"

#include <absl/container/flat_hash_set.h>

namespace signalbox {

class BatchForecast;

/// A place for one pilot.
struct Berth {
    PilotPhase phase = PilotPhase::Ended;  ///< Ended means empty.
    bool ending = false;                   ///< Its pilot has been told to end.
    bool used = false;                     ///< Its pilot has had a task.
    bool replaced = false;                 ///< It is ending to make way for one with more time.
    PilotEnd lastEnd = PilotEnd::Released; ///< Of the latest pilot that has ended here.
    Duration lastLife{};                   ///< Of the latest that has run here, from its start to its time limit.
    Time asked = never;                    ///< Not known for a pilot of an earlier console.
    Time expectedStart = never;            ///< The batch system's estimate.
    Time idleSince = never;                ///< Since when nothing has run in it, or waited for it.
};

/// What the ends of pilots have done to a task.
struct Evictions {
    std::uint32_t count = 0;
    bool outlasted = false; ///< One of them reached its time limit.
};

struct EndpointState {
    Health health = Health::Unknown;
    Warmth warmth = Warmth::Warm;
    Service service = Service::Open;
    Time warmingSince;
    std::vector<std::string> loaded; ///< Packages that its workers have imported since it was last cold.

    Fifo<AttemptId> queue;                    ///< May still list attempts that have left it.
    std::uint32_t queued = 0;                 ///< Those that have not.
    absl::InlinedVector<AttemptId, 1> active; ///< Attempts that hold room, and whose first node is here.

    IdVector<BerthId, Berth> berths; ///< Empty unless it has pilots.

    // Made on demand by queueProjectionOf().
    mutable QueueProjection projection;
    mutable bool projectionValid = false;
    mutable std::uint32_t changesSinceProjection = 0;

    [[nodiscard]] bool takesWork() const { return health != Health::Dead && service == Service::Open; }
};

/// All that a live run would know. A strategy reads it, and changes it only through a Plan.
struct State {
    Time now;
    std::uint64_t seed = 1;
    SyncLevel syncLevel = SyncLevel::Exists;
    std::optional<Duration> restartCost; ///< The setting, if it is given.
    std::shared_ptr<const Catalog> catalog;
    CopyOnWrite<Models> models;
    CopyOnWrite<Replicas> replicas;
    TaskStates tasks;
    IdVector<EndpointId, EndpointState> endpoints;
    /// What is not promised to any attempt, the steps of the present plan included.
    Capacity room;
    /// The same cluster with nothing on it.
    std::shared_ptr<const Capacity> vacant;
    absl::flat_hash_set<std::pair<EndpointId, FunctionId>> blocks;
    /// Grows whenever the answers of accepts() may have changed.
    std::uint64_t topology = 0;
    std::uint32_t teamsFormed = 0;
    /// This is a copy that runs ahead for a forecast. What happens in it is made up from the models, so they must not
    /// learn from it; and nobody reads its reasons.
    bool forecasting = false;
    /// The tasks are real processes, which cannot be assumed to checkpoint or to have far memory.
    bool live = false;
    std::vector<EndpointId> batchEndpoints;
    /// When a batch system expects to start its pending attempts, for those of which it has said so.
    absl::flat_hash_map<AttemptId, Time> batchStarts;
    /// The latest forecast of each batch endpoint's queue. An endpoint without one has null, or is left out.
    IdVector<EndpointId, std::shared_ptr<const BatchForecast>> batchForecasts;
    absl::flat_hash_map<TaskId, Evictions> evictions; ///< Only of tasks that have had any.
    /// Counts the nodes, queue entries and attempts that decisions have looked at in this instant: a measure of its
    /// cost that does not depend on the machine.
    mutable std::uint64_t visits = 0;

    /// True if a real batch system decides when, and on which nodes, the endpoint's attempts start.
    [[nodiscard]] bool isBatch(EndpointId endpoint) const {
        return live && (*catalog)[endpoint].access.kind().batchSystem;
    }
    /// True if attempts in the endpoint's queue are submitted before there is room for them, so that the batch system
    /// has the next at hand when one ends. A declared size is a limit that only the scheduler can keep.
    [[nodiscard]] bool submitsAhead(EndpointId endpoint) const {
        return isBatch(endpoint) && !(*catalog)[endpoint].cpusGiven;
    }

    [[nodiscard]] const Function& functionOf(const Task& task) const { return (*catalog)[task.function]; }
    [[nodiscard]] GroupId groupOf(EndpointId endpoint) const { return (*catalog)[endpoint].groupId; }

    /// True if the endpoint is in the task's partition, has its features, and its files can get there.
    [[nodiscard]] bool suits(EndpointId endpoint, const Task& task) const {
        const EndpointInfo& info = (*catalog)[endpoint];
        return info.inPartition(task.partition) && (info.takesFiles || task.details().files.empty()) &&
               (!task.jobClass || live || (*catalog)[task.jobClass].allows(endpoint));
    }

    /// True if the endpoint suits the task and may be given it now, room apart.
    [[nodiscard]] bool accepts(EndpointId endpoint, const Task& task) const {
        return endpoints[endpoint].takesWork() && suits(endpoint, task) &&
               (blocks.empty() || !blocks.contains(std::pair(endpoint, task.function)));
    }

    /// Gives the attempt its allocation and charges `room`.
    void reserve(AttemptState& attempt, Allocation allocation);
    /// Takes the attempt out of its endpoint's queue, or refunds `room`, and marks it as stopping.
    void release(AttemptState& attempt);
};

} // namespace signalbox
