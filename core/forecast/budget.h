#pragma once

#include <algorithm>
#include <cstddef>

namespace signalbox {

/// Keeps the cost of forecasts near linear in the length of the run. It counts simulated effort (see
/// effortOfInstant()), never wall time, so a simulation's results do not depend on the machine; and it counts only
/// the past, so they do not depend on how long the trace will turn out to be.
class ForecastBudget {
public:
    /// Forecasts may cost `multiple` times the run's own effort, and `grant` more in all.
    ForecastBudget(double multiple, double grant) : multiple_(multiple), grantLeft_(grant) {}

    /// The run itself has spent this much.
    void earn(double effort, std::size_t arrivals) {
        credit_ = std::min(credit_ + multiple_ * effort, mostSaved);
        // The grant comes with arrivals, so that one long queue cannot use it all.
        const double granted =
            std::min({grantLeft_, grantPerArrival * static_cast<double>(arrivals), mostSaved - credit_});
        grantLeft_ -= granted;
        credit_ += granted;
        spentByRun_ += effort;
        sinceRefresh_ += effort;
    }

    /// One forecast may overspend. Until the credit is earned back, arrivals reuse its result.
    [[nodiscard]] bool allows() const { return credit_ > 0; }
    [[nodiscard]] bool isAmple() const { return credit_ > mostSaved / 20; }
    void spend(double effort) { credit_ -= effort; }

    /// Whether to predict everything again, given about what that would cost. A short run is refreshed often. A long
    /// one comes to spend a fixed, small share on it, which also bounds the events that a session stores.
    [[nodiscard]] bool refreshIsDue(double cost) const {
        return allows() && sinceRefresh_ >= cost * std::min(rarest, oftenest + spentByRun_ / shortRun);
    }
    void refreshed() { sinceRefresh_ = 0; }

private:
    static constexpr double grantPerArrival = 400;
    static constexpr double mostSaved = 1e6;
    static constexpr double oftenest = 0.02;
    static constexpr double rarest = 16;
    static constexpr double shortRun = 2e4;

    double multiple_;
    double grantLeft_;
    double credit_ = 1e5;
    double spentByRun_ = 0;
    double sinceRefresh_ = 0;
};

} // namespace signalbox
