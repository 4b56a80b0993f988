#pragma once

#include "core/model/training_curves.h"

namespace signalbox {

struct EpochLoss {
    int epoch = 0; ///< From 1.
    double loss = 0;

    bool operator==(const EpochLoss&) const = default;
};

/// Gives the mean of its neighbours to each loss that is above all of the five before it, or below all of the five
/// after it.
std::vector<EpochLoss> withoutOutliers(const std::vector<EpochLoss>& losses);

/// Fits positive losses, in order of epoch, from the last sudden drop on, such as a lower learning rate brings. Later
/// epochs weigh more. Nothing if there are fewer than three.
std::optional<LossCurve> fitLoss(const std::vector<EpochLoss>& losses);

} // namespace signalbox
