#pragma once

#include "core/model/function.h"

#include <span>

namespace signalbox {

/// How long a command took with that share of its memory local.
struct SlowdownPoint {
    double ratio = 1;
    double seconds = 0;
};

struct SlowdownFit {
    FarProfile profile; ///< Its coefficients have been rounded, so that what is printed is what was judged.
    /// The point that it misses by the largest share of the measured time.
    double worstError = 0;
    double worstRatio = 1;
    /// The most by which it leaves the range of two neighbouring measurements between them, as a share.
    double swing = 0;

    [[nodiscard]] bool poor() const { return std::max(worstError, swing) > tolerance; }

    static constexpr double tolerance = 0.1;
};

/// A polynomial of at most degree 4, as CFM's are, by least squares on relative errors. It has the lowest degree that
/// fits closely, leaves a point to spare where there are more than two, and is positive over the ratios measured.
/// Takes at least two points of positive time, in order of falling ratio.
SlowdownFit fitSlowdown(std::span<const SlowdownPoint> points);

} // namespace signalbox
