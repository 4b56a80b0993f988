#pragma once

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
    Quantiles run;       ///< The run time that follows.
    double share = 0;    ///< The share of the cluster that the task needs.
    bool shared = false; ///< The delay comes from another task's rollout.
};

/// Corrects forecasts by the errors seen so far, and sizes their 80% intervals.
///
/// A rollout knows neither later arrivals nor the true run times of the tasks ahead. What those do to a wait is learned
/// as quantiles of actual over predicted, for each class of task and length of wait. The finish is the sum of that
/// distribution and the run time's. The interval's width is then steered by its own misses (adaptive conformal
/// inference: Gibbs and Candes, 2021), which holds the coverage whatever is wrong with the rest.
class Calibration {
public:
    [[nodiscard]] Estimate finish(Time now, const RawEta& raw) const;
    [[nodiscard]] Time start(Time now, const RawEta& raw) const;

    /// Keeps the ETA given on a task's arrival, to learn from it.
    void recordEta(TaskId task, Time now, const RawEta& raw, const Estimate& given);
    /// The delay that was predicted is over.
    void delayEnded(TaskId task, Time now);
    void ended(TaskId task, Time now, bool completed);

private:
    /// Of actual over predicted delay.
    struct Ratios {
        Quantiles quantiles{{0.55, 0.75, 0.9, 1, 1.1, 1.3, 1.8}};
        int samples = 0;
    };
    struct ArrivalEta {
        Time at;
        double delay = 0; ///< 0 once it is over.
        int ratioClass = 0;
        std::uint32_t kind = 0;
        Time low;
        Time high;
    };

    static int classOf(const RawEta& raw);
    static std::uint32_t kindOf(const RawEta& raw) { return raw.delay > raw.run.median() / 10 ? 1 : 0; }
    [[nodiscard]] const Quantiles& ratiosFor(const RawEta& raw) const;

    absl::flat_hash_map<int, Ratios> ratios_;
    std::array<double, 2> widths_{1, 1}; ///< For tasks that hardly wait, and for those that do.
    absl::flat_hash_map<TaskId, ArrivalEta> arrivalEtas_;
};

} // namespace signalbox
