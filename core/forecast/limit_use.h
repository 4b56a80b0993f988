#pragma once

#include "core/model/task.h"
#include "core/predict/run_time_distribution.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox {

/// How much of its time limit a task uses, for one of which nothing else is known: a log-normal distribution, which is
/// learned from the first few tasks of each user or function.
class LimitUse {
public:
    /// The user, or else the function.
    using Owner = std::pair<UserId, FunctionId>;

    static constexpr std::size_t savedSize = 3;

    [[nodiscard]] RunTimeDistribution predict(Duration limit) const;
    /// Its whole spread, as the doubt (see Evidence) in a queue of such tasks.
    [[nodiscard]] double doubt() const;

    void learn(double seconds, Duration limit, Owner owner);

    void save(std::vector<double>& numbers) const;
    void load(std::span<const double, savedSize> numbers);

private:
    // Of the share's logarithm. In logs of the Parallel Workloads Archive, a typical user takes a fifth of the time
    // asked for, and eight in ten are within a factor of about three of that.
    double mean_ = -1.6;
    double variance_ = 0.8;
    double owners_ = 0; ///< How many users or functions have been learned from.
    absl::flat_hash_map<Owner, int> results_;
};

} // namespace signalbox
