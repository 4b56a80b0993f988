#pragma once

#include "core/model/units.h"
#include "core/predict/waits/boosted_trees.h"
#include "core/predict/waits/wait_mix.h"
#include "core/predict/waits/wait_spread.h"

#include <optional>
#include <string>

namespace signalbox {

/// Which features trees take.
struct FeatureSet {
    std::string_view name; ///< It changes with them, so that saved trees are not fed others.
    std::size_t width = 0;
};

/// The part of a WaitModel that is saved.
struct LearnedWaits {
    struct Calibration {
        WaitMix mix;
        WaitSpread spread;
    };

    std::deque<BoostedTrees> fits; ///< The latest few, newest first. Their mean is steadier than any one.
    Time fittedAt;
    std::size_t waits = 0; ///< How many had been seen by then.
    Calibration onArrival;
    Calibration later; ///< For jobs that have been waiting.

    [[nodiscard]] std::string text(const FeatureSet& features) const;
    /// None unless it is whole, and has trees over these features.
    static std::optional<LearnedWaits> fromText(std::string_view text, const FeatureSet& features);
};

} // namespace signalbox
