#pragma once

#include "core/predict/duration_belief.h"

#include <cstdint>
#include <vector>

namespace signalbox {

/// The ways in which an earlier task can resemble the one to be predicted.
enum class Cue : std::uint8_t {
    SameLimit,
    SameWidth,
    SameShape, ///< Limit, width, memory and function all agree.
    SameFunction,
    SameGroup,
    LimitGap, ///< Gaps are in logarithms.
    WidthGap,
    SizeGap,
    Rank, ///< How many of its kind are more recent.
    Latest,
    ArrivalGap,
    FinishGap,
    HourGap,   ///< Between the times of day at which the two arrived.
    LatestGap, ///< Between its run time and that of the nearest recent precedent.
    Rescaled,  ///< Its time was scaled by the ratio of the limits.
    Stranger,  ///< It is another user's.
    Unfinished,
    UnfinishedShare, ///< How much of its limit an unfinished one has used.
    ShareOfLimit,
    Brief, ///< It took a tiny share of its limit, as failures do.
    BriefAndFresh,
    AtLimit,
    Prior, ///< It is no task, but a share of the limit.
    Count,
};

/// One earlier run time, offered as a guess at the next.
struct Precedent {
    static constexpr auto cueCount = static_cast<std::size_t>(Cue::Count);

    float seconds = 0;
    std::array<float, cueCount> cues{};

    float& operator[](Cue cue) { return cues[static_cast<std::size_t>(cue)]; }
};

/// Weighs precedents by a softmax of their cues, and learns online which cues matter on this machine.
///
/// It descends the continuous ranked probability score, so the whole distribution is trained and not only its middle.
/// Errors are measured in square roots of seconds: in seconds a few long tasks would decide everything, and in
/// logarithms tasks that are too short to matter would.
class Attention {
public:
    Attention();

    /// `precedents` is in order of seconds.
    [[nodiscard]] std::vector<DurationBelief::Weighted> weigh(std::span<const Precedent> precedents) const;
    void learn(std::span<const Precedent> precedents, double actualSeconds);

private:
    std::array<float, Precedent::cueCount> weights_{};
    std::array<float, Precedent::cueCount> squaredGradients_{};
};

} // namespace signalbox
