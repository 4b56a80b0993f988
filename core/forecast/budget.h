#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

namespace signalbox {

/// Keeps the cost of forecasts near linear in the length of the run. It counts simulated effort (see
/// effortOfInstant()), never wall time, so a simulation's results do not depend on the machine; and it counts only
/// the past, so they do not depend on how long the trace will turn out to be.
class ForecastBudget {
public:
    struct Allowance {
        double multiple = 0;        ///< Of the run's own effort.
        double grantPerArrival = 0; ///< More, so that a short run can afford a forecast for each task.
        double grant = 0;           ///< The most that is granted in all.
    };

    explicit ForecastBudget(const Allowance& allowance) : left_(allowance) {}

    /// The run itself has spent this much.
    void earn(double effort, std::size_t arrivals) {
        credit_ = std::min(credit_ + left_.multiple * effort, mostSaved);
        // The grant comes with arrivals, so that one long queue cannot use it all.
        const double granted =
            std::min({left_.grant, left_.grantPerArrival * static_cast<double>(arrivals), mostSaved - credit_});
        left_.grant -= granted;
        credit_ += granted;
        spentByRun_ += effort;
        sinceRefresh_ += effort;
    }

    /// One forecast may overspend. Until the credit is earned back, arrivals reuse its result.
    [[nodiscard]] bool allows() const { return credit_ > 0; }
    [[nodiscard]] bool isAmple() const { return credit_ > ample; }
    void spend(double effort) { credit_ -= effort; }

    /// Whether to predict everything again, given about what that would cost. A short run is refreshed often. A long
    /// one comes to spend a fixed, small share on it, which also bounds the events that a session stores.
    [[nodiscard]] bool refreshIsDue(double cost) const {
        return allows() && sinceRefresh_ >= cost * std::min(rarest, oftenest + spentByRun_ / shortRun);
    }
    /// The last predictions are outdated by something that the run did not do.
    void refreshSoon() { sinceRefresh_ = std::numeric_limits<double>::infinity(); }
    void refreshed() { sinceRefresh_ = 0; }

private:
    /// Large, since rollouts cost most and matter most in the few spells when the queue is long.
    static constexpr double mostSaved = 1e7;
    static constexpr double ample = 5e4;
    static constexpr double oftenest = 0.02;
    static constexpr double rarest = 16;
    static constexpr double shortRun = 2e4;

    Allowance left_;
    double credit_ = 1e5;
    double spentByRun_ = 0;
    double sinceRefresh_ = 0;
};

} // namespace signalbox
