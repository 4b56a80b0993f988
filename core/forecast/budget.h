#pragma once
#include "core/predict/knob.h"

#include <algorithm>
#include <cstddef>

namespace signalbox {

/// Keeps the cost of forecasts near linear in the length of the run. It counts simulated effort (see
/// effortOfInstant()), never wall time, so a simulation's results do not depend on the machine; and it looks only
/// back, so they do not depend on how long the trace will turn out to be.
class Budget {
public:
    /// The run itself has spent this much.
    void earn(double effort, std::size_t arrivals) {
        const double gift = std::min(giftLeft_, giftPerArrival * static_cast<double>(arrivals));
        giftLeft_ -= gift;
        credit_ = std::min(credit_ + multiple * effort + gift, mostSaved);
        spentByRun_ += effort;
        sinceRefresh_ += effort;
    }

    /// A forecast may run into debt, which later arrivals pay off by sharing it.
    [[nodiscard]] bool allows() const { return credit_ > 0; }
    void spend(double effort) { credit_ -= effort; }

    /// Whether to predict everything again, given about what that would cost. A short run is refreshed often. A long
    /// one comes to spend a fixed, small share on it, which also bounds the events that a session stores.
    [[nodiscard]] bool refreshIsDue(double cost) const {
        return allows() && sinceRefresh_ >= cost * std::min(rarest, oftenest + spentByRun_ / shortRun);
    }
    void refreshed() { sinceRefresh_ = 0; }

private:
    double multiple = KNOB(MULT, 6);
    double giftPerArrival = KNOB(GIFT, 60);
    static constexpr double mostSaved = 1e6;
    static constexpr double oftenest = 0.02;
    static constexpr double rarest = 8;
    static constexpr double shortRun = 2e4;

    double credit_ = 1e5;
    double giftLeft_ = KNOB(GIFTS, 4e6);
    double spentByRun_ = 0;
    double sinceRefresh_ = 0;
};

} // namespace signalbox
