#pragma once

#include "core/model/events.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox {

/// A forecast before calibration, in seconds from now.
struct RawEta {
    /// What the rehearsal says of the time before the task runs; or of all its time, if the strategy reshapes tasks.
    double delay = 0;
    /// The 10%, 50% and 90% quantiles of the run time that follows.
    std::array<double, 3> run{};
    double share = 0;    ///< Of the cluster, that the task needs.
    bool shared = false; ///< The delay comes from another task's rehearsal.
};

/// Corrects forecasts by the errors seen so far, and sizes their 80% intervals.
///
/// A rehearsal knows neither later arrivals nor the luck of the tasks ahead. What those do to a wait is learned as
/// quantiles of actual over predicted, for each class of task and length of wait. The interval's width is then steered
/// by its own misses (adaptive conformal inference: Gibbs and Candes, 2021), which holds the coverage whatever is wrong
/// with the rest.
class Calibration {
public:
    [[nodiscard]] Estimate finish(Time now, const RawEta& raw) const;
    [[nodiscard]] Time start(Time now, const RawEta& raw) const;

    /// Keeps the ETA given on a task's arrival, to learn from it.
    void promise(TaskId task, Time now, const RawEta& raw, const Estimate& given);
    /// The delay that was predicted is over.
    void delayEnded(TaskId task, Time now);
    void ended(TaskId task, Time now, bool completed);

private:
    /// Logarithms of the 10%, 50% and 90% quantiles of actual over predicted delay.
    struct Ratios {
        std::array<double, 3> logs{-0.7, 0, 0.7};
        int samples = 0;
    };
    struct Promise {
        Time at;
        RawEta raw;
        Estimate given;
        bool delayed = true;
    };

    static int classOf(const RawEta& raw);
    static std::size_t kindOf(const RawEta& raw) { return raw.delay > raw.run[1] / 10 ? 1 : 0; }
    [[nodiscard]] std::array<double, 3> delays(const RawEta& raw) const;

    absl::flat_hash_map<int, Ratios> ratios_;
    std::array<double, 2> logWidths_{}; ///< For tasks that hardly wait, and for those that do.
    absl::flat_hash_map<TaskId, Promise> promises_;
};

} // namespace signalbox
