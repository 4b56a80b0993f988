#pragma once

#include "core/strategy/auto/run_estimates.h"
#include "core/strategy/finish_estimate.h"
#include "core/strategy/placement.h"

#include <boost/dynamic_bitset.hpp>

namespace signalbox {

/// Finds the room in which a task would finish first, and whether it would do better still by waiting.
///
/// It keeps the endpoints in order of their speed for work in general, and compares only the first few that have room.
class EndpointChoice {
public:
    struct Option {
        FinishEstimate estimate;
        /// Its finish, in seconds from now, if the hardware is as fast as it may well be. So hardware of which little
        /// is known gets work, and is measured by it.
        double hopedSeconds = 0;
        Allocation allocation;
    };

    /// Call it before each pass.
    void update(const State& state);
    /// Call it when an attempt gives back room.
    void roomFreed(const State& state, const Allocation& allocation);

    /// Nothing if no one endpoint has room. `choice` gets the candidates.
    std::optional<Option> best(const State& state, const RunEstimates& runs, const TaskState& task,
                               const Limits& limits, Choice& choice);

    /// The best of the busy endpoints, if between them they would surely finish this task and all of `backlog` before
    /// `option` finishes this task alone; otherwise none. `backlog` is in seconds of the whole cluster.
    [[nodiscard]] EndpointId worthWaitingFor(const State& state, const RunEstimates& runs, const TaskState& task,
                                             const Option& option, double backlog) const;

    /// True if the endpoint clearly suits `other` better than `task`: each is compared with its own best hardware.
    [[nodiscard]] bool suitsBetter(const State& state, EndpointId endpoint, const Task& other, const Task& task) const;

private:
    [[nodiscard]] double leastSlownessOf(const State& state, const Task& task) const;
    void sortEndpoints(const State& state);

    std::vector<EndpointId> order_;
    IdVector<EndpointId, std::uint32_t> positionOf_;
    IdVector<GroupId, std::uint32_t> endOfGroup_; ///< A group's endpoints are together in `order_`.
    boost::dynamic_bitset<> mayHaveRoom_;         ///< By position.
    std::uint64_t sortedAt_ = 0;                  ///< HardwareModel::results().
};

/// How long until an attempt that has not started is expected to start.
Duration waitLeft(const State& state, const AttemptState& attempt);

} // namespace signalbox
