#pragma once

#include "core/forecast/queue/standing.h"

namespace signalbox::queue_model {

/// Gives each arriving job its Standing, within a budget that is counted in runAhead()'s effort, so that results do not
/// depend on the machine. While it is spent, a job takes an earlier one's, adjusted for what has arrived since.
class ArrivalStandings {
public:
    struct Found {
        Standing standing;
        /// Now and then a job that has been waiting is looked at too, so that the model learns how long those have
        /// left.
        const ObservedJob* older = nullptr;
        Standing ofOlder;
    };

    Found find(ObservedQueue& queue, const ObservedJob& job);
    /// A watch has time to spare between polls.
    void refill();

private:
    struct Earlier {
        Standing standing;
        Time at;
        double workArrived = 0; ///< By then.
    };

    static constexpr double mostBudget = 1e8;

    [[nodiscard]] Standing carriedOver(const Earlier& earlier, const ObservedJob& job, Time now) const;

    double budget_ = mostBudget;
    std::size_t looks_ = 0;
    double workArrived_ = 0;
    Earlier latest_;
    absl::flat_hash_map<UserId, Earlier> latestOfUser_;
};

} // namespace signalbox::queue_model
