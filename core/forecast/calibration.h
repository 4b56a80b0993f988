#pragma once

#include "core/forecast/evidence.h"
#include "core/forecast/interval_reach.h"
#include "core/model/events.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox {

/// A distribution as equally likely values: its quantiles at 1/14, 3/14 and so on.
struct Quantiles {
    static constexpr std::size_t size = 7;
    static constexpr double level(std::size_t index) { return (static_cast<double>(index) + 0.5) / size; }

    std::array<double, size> values{};

    [[nodiscard]] double median() const { return values[size / 2]; }
};

/// A forecast before calibration, in seconds from now.
struct RawEta {
    /// What the rollout says of the time before the task runs; or of all its time, if the strategy reallocates tasks.
    double delay = 0;
    Quantiles run;              ///< The run time that follows.
    double share = 0;           ///< The share of the cluster that the task needs.
    bool shared = false;        ///< The delay comes from another task's rollout.
    Evidence evidence;          ///< For the run time.
    double doubtAhead = 0;      ///< In the run times that make up the delay.
    Duration longest = forever; ///< What its time limit leaves for the run time.
};

/// Corrects forecasts by the errors seen so far, and sizes their 80% intervals.
///
/// A rollout knows neither later arrivals nor the true run times of the tasks ahead. What those do to a wait is learned
/// as quantiles of actual over predicted, for each class of task and length of wait. The finish is the sum of that
/// distribution and the run time's, spread further by the doubts in both. Each side of the interval then has a reach,
/// which holds the coverage whatever is wrong with the rest. A start's interval is made in the same way, from the wait
/// alone.
class Calibration {
public:
    [[nodiscard]] Estimate finish(Time now, const RawEta& raw) const;
    /// Of a task that is expected to wait this many seconds: correctedDelay(), unless its delay is more than its wait.
    [[nodiscard]] Estimate start(Time now, double wait, const RawEta& raw) const;
    [[nodiscard]] double correctedDelay(const RawEta& raw) const;

    /// As finish(), for a task that has just arrived. The ETA is kept, to learn from.
    Estimate finishOnArrival(TaskId task, Time now, const RawEta& raw);
    /// The same for start(). Call it after finishOnArrival().
    Estimate startOnArrival(TaskId task, Time now, double wait, const RawEta& raw);
    void started(TaskId task, Time now);
    /// The delay that was predicted is over.
    void delayEnded(TaskId task, Time now);
    void ended(TaskId task, Time now, bool completed);

    /// Appends what a later run should start from.
    void save(std::vector<double>& numbers) const;
    /// False, and it stays as it is, if the numbers are not what save() writes.
    bool load(std::span<const double> numbers);

private:
    /// Of actual over predicted delay.
    struct Ratios {
        Quantiles quantiles{{0.55, 0.75, 0.9, 1, 1.1, 1.3, 1.8}};
        int samples = 0;
    };
    /// An interval before its reaches are applied.
    struct Spread {
        double middle = 0; ///< Seconds.
        double below = 0;  ///< The logarithm of the middle over the lower bound, which so stays above 0.
        double above = 0;  ///< Seconds.
    };
    /// The same for a start. Both sides are logarithms of factors.
    struct WaitSpread {
        double wait = 0;
        double below = 0;
        double above = 0;
        std::uint32_t kind = 0;
    };
    struct Reaches {
        IntervalReach below;
        IntervalReach above;
    };
    struct ArrivalEta {
        Time at;
        double delay = 0; ///< 0 once it is over, or if it is not to be learned from.
        int ratioClass = 0;
        std::uint32_t kind = 0;
        Spread spread;
        WaitSpread start; ///< Its wait is 0 once the task has started.
    };

    /// Each Basis has two kinds of forecast: for tasks that hardly wait, and for those that do.
    static constexpr std::size_t kinds = 6;
    /// Those that rest on a limit are not saved: they would tell of one batch's limits, and LimitUse has that.
    static constexpr std::size_t firstSavedKind = 2;

    /// A wait is of the task's own rollout or another's, and behind tasks that are known or mostly unknown.
    static constexpr std::size_t startKinds = 4;

    static int classOf(const RawEta& raw);
    static std::uint32_t kindOf(const RawEta& raw);
    [[nodiscard]] const Quantiles& ratiosFor(const RawEta& raw) const;
    [[nodiscard]] Spread spreadOf(const RawEta& raw) const;
    [[nodiscard]] WaitSpread waitSpreadOf(double wait, const RawEta& raw) const;
    [[nodiscard]] Estimate estimateOf(Time now, const RawEta& raw, const Spread& spread) const;

    absl::flat_hash_map<int, Ratios> ratios_;
    std::array<Reaches, kinds> reaches_;
    std::array<Reaches, startKinds> startReaches_; ///< Not saved.
    absl::flat_hash_map<TaskId, ArrivalEta> arrivalEtas_;
};

} // namespace signalbox
