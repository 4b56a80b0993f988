#pragma once

#include "core/predict/run_time_distribution.h"

#include <cstdint>
#include <span>
#include <vector>

namespace signalbox {

/// The ways in which an earlier task can resemble the one to be predicted.
enum class Feature : std::uint8_t {
    SameLimit,
    SameWidth,
    SameShape, ///< Limit, width, memory and function all agree.
    SameFunction,
    SameGroup,
    LimitGap, ///< Gaps are in logarithms.
    WidthGap,
    SizeGap,
    Rank, ///< How many tasks in the same history are more recent.
    Latest,
    ArrivalGap,
    FinishGap,
    HourGap,   ///< Between the times of day at which the two arrived.
    LatestGap, ///< Between its run time and that of the nearest recent precedent.
    Rescaled,  ///< Its time was scaled by the ratio of the limits.
    AnyUser,   ///< It comes from the history of all users' tasks with the same limit.
    Unfinished,
    UnfinishedShare, ///< How far an unfinished one has come.
    ShareOfLimit,
    Brief, ///< It took a tiny share of its limit, as failures do.
    BriefAndFresh,
    AtLimit,
    Prior, ///< It is not a real task, but a fixed share of the limit.
    Count,
};

/// One earlier run time, offered as a guess at the next.
struct Precedent {
    static constexpr auto featureCount = static_cast<std::size_t>(Feature::Count);

    /// Padded, so that the compiler can work on four at a time.
    using Features = std::array<float, (featureCount + 3) / 4 * 4>;

    float seconds = 0;
    Features features{};

    float& operator[](Feature feature) { return features[static_cast<std::size_t>(feature)]; }
};

/// Weighs precedents by a softmax of their features, and learns online which features matter on this machine.
///
/// It minimises the continuous ranked probability score by gradient descent, so the whole distribution is trained and
/// not only its middle. Errors are measured in square roots of seconds: in seconds a few long tasks would decide
/// everything, and in logarithms tasks that are too short to matter would.
class PrecedentWeights {
public:
    PrecedentWeights();

    /// The distribution of a task that can take at most `most` seconds. There must be a precedent.
    [[nodiscard]] RunTimeDistribution weigh(std::span<const Precedent> precedents, double most) const;
    void learn(std::span<const Precedent> precedents, double actualSeconds);

    [[nodiscard]] std::vector<double> save() const;
    /// Leaves the weights as they are if the numbers are not what save() writes.
    void load(std::span<const double> numbers);

private:
    struct Ranking;

    [[nodiscard]] Ranking rank(std::span<const Precedent> precedents) const;

    Precedent::Features weights_{};
    Precedent::Features squaredGradients_{};
};

} // namespace signalbox
