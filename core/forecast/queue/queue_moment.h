#pragma once

#include "core/forecast/queue/node_pools.h"
#include "core/model/reasons.h"
#include "core/strategy/batch/usage_limits.h"

namespace signalbox::queue_model {

/// The start of a job that never does.
inline constexpr double neverStarts = std::numeric_limits<double>::infinity();

/// What a job adds to each counter of a QOS or account limit.
using Charges = absl::InlinedVector<std::pair<LimitCounterId, double>, 2>;

/// A queue at one moment. Times are seconds from then.
struct QueueMoment {
    struct Running {
        const Holding* holding = nullptr;
        const Charges* charges = nullptr;
        double limit = 0; ///< What is left of it.
        double expected = 0;
    };
    struct Waiting {
        const Demand* demand = nullptr;
        const Charges* charges = nullptr;
        double cpus = 0;
        double limit = 0;
        double expected = 0;
        bool passedOver = false; ///< It has long fitted and not started, so something that we cannot see holds it.
    };
    struct Counter {
        double room = 0; ///< What is left of the limit.
        WaitCause cause = WaitCause::QosLimit;
    };

    Time now;
    const IdVector<PoolId, Pool>* pools = nullptr;
    std::vector<double> openings; ///< See openingsOf().
    IdVector<PoolId, Amounts> free;
    IdVector<LimitCounterId, Counter> counters;
    std::size_t demands = 0; ///< More than the id of any.
    std::vector<Running> running;
    std::vector<Waiting> waiting; ///< Highest priority first.

    /// Whether the job's parts fit in `room`, in the pools that are open to it from `start` until its limit.
    [[nodiscard]] bool fits(const Waiting& job, const IdVector<PoolId, Amounts>& room, double start) const;
    [[nodiscard]] bool isOpen(PoolId pool, const Waiting& job, double start) const;
    /// Whether it would fit if nothing ran.
    [[nodiscard]] bool fitsVacant(const Waiting& job, double start) const;
    /// The first time at which it would; `neverStarts` if there is none.
    [[nodiscard]] double firstOpening(const Waiting& job) const;
    [[nodiscard]] bool anyClosure(const Demand& demand) const;
};

/// The seconds from `now` at which the pools' closures begin or end, in order.
std::vector<double> openingsOf(const IdVector<PoolId, Pool>& pools, Time now);

/// The counter that starting the job would take past its limit, or null.
inline const QueueMoment::Counter* exceededBy(const QueueMoment::Waiting& job,
                                              const IdVector<LimitCounterId, QueueMoment::Counter>& counters) {
    for (const auto& [counter, amount] : *job.charges) {
        if (amount > counters[counter].room) {
            return &counters[counter];
        }
    }
    return nullptr;
}

} // namespace signalbox::queue_model
