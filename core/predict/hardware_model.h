#pragma once

#include "core/model/task.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox {

/// How much longer work takes in one group than on typical hardware, as a natural logarithm.
struct Slowness {
    double mean = 0;
    double error = 0; ///< One standard deviation.

    [[nodiscard]] double factor() const { return std::exp(mean); }
};

/// Learns how fast each group is from the ordinary work that it runs.
///
/// The logarithm of a run time is taken to be the sum of the function's level, the group's slowness, a part that is
/// particular to that function in that group, and noise. So what one function shows of a group carries over to others,
/// and groups count as alike until the difference stands out from the noise. Each result updates the estimates that it
/// touches, as in Gaussian belief propagation, and the sizes of the parts are learned too. Old results fade.
class HardwareModel {
public:
    void learn(const Task& task, GroupId group, double seconds);

    /// For work in general.
    [[nodiscard]] Slowness slowness(GroupId group) const;
    /// For the task's function.
    [[nodiscard]] Slowness slowness(const Task& task, GroupId group) const;
    /// True if hardware that is fast for one function has been about as fast for all.
    [[nodiscard]] bool functionsAgree() const { return functions_.size() == 1 || particularVariance_ < 0.01; }
    [[nodiscard]] std::uint64_t results() const { return results_; }

private:
    /// A mean over about the last `most` values.
    struct Average {
        double value = 0;
        double count = 0;

        void add(double sample, double most) {
            count = std::min(count + 1, most);
            value += (sample - value) / count;
        }
    };
    struct Belief {
        double mean = 0;
        double variance = 0;
    };
    /// Independent measurements of one quantity, each weighted by its precision.
    struct Evidence {
        double weight = 0;
        double sum = 0;

        void add(const Evidence& other, double times) {
            weight = std::max(0.0, weight + times * other.weight);
            sum += times * other.sum;
        }
        [[nodiscard]] Belief given(const Belief& prior) const {
            const double variance = 1 / (weight + 1 / prior.variance);
            return {(sum + prior.mean / prior.variance) * variance, variance};
        }
    };
    /// Run times are divided by what a task declares of its size, so that its length is not taken for its hardware's.
    enum class Scale : std::uint8_t { None, Limit, InputSize, Count };
    /// The levels of all functions that have the same scale.
    struct Population {
        Average level;
        Average variance{.value = 1, .count = 1};
    };
    struct FunctionRecord {
        Evidence level;
        Average noise;
    };
    struct GroupRecord {
        Evidence slowness;
        std::uint64_t results = 0;
        std::uint64_t lastResult = 0; ///< As counted over all groups.
    };
    /// One function in one group, and what it has last told each of them.
    struct Cell {
        Average logTime;
        Evidence ofLevel;
        Evidence ofSlowness;
        std::uint64_t groupResults = 0;
    };

    static Scale scaleOf(const Task& task);
    static std::uint64_t keyOf(const Task& task, GroupId group = {});
    [[nodiscard]] double noiseOf(const FunctionRecord& function) const;
    [[nodiscard]] Belief levelOf(const Task& task, const FunctionRecord& function) const;
    [[nodiscard]] Belief beliefOf(GroupId group) const;
    [[nodiscard]] double staleness(GroupId group) const;

    std::array<Population, std::to_underlying(Scale::Count)> populations_;
    absl::flat_hash_map<std::uint64_t, FunctionRecord> functions_;
    absl::flat_hash_map<std::uint64_t, Cell> cells_;
    IdVector<GroupId, GroupRecord> groups_;
    // Variances. To begin with, groups differ by a factor of 1.6 or so, and so do two runs of one function.
    Average noise_{.value = 0.25, .count = 1};
    double groupVariance_ = 0.25;
    double particularVariance_ = 0.06;
    std::uint64_t results_ = 0;
};

} // namespace signalbox
