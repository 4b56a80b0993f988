#pragma once

#include "core/model/endpoint.h"
#include "core/model/events.h"
#include "core/model/settings.h"
#include "core/model/task.h"
#include "core/strategy/strategy_row.h"

namespace signalbox {

class Catalog;
class EtaEstimator;
class RolloutBatch;
class Scheduler;

/// Asked now and then by a forecast, on the forecast's thread: true if its result is no longer wanted.
using ForecastCancelled = std::function<bool()>;

/// Thrown by a forecast that is cancelled.
class ForecastAbandoned : public std::runtime_error {
public:
    ForecastAbandoned() : std::runtime_error("the run ended before the forecast did") {}
};

/// How the tasks that are unfinished now are expected to go.
struct WhatIfOutcome {
    Time finish = never; ///< Of the last that would complete.
    std::size_t tasks = 0;
    std::size_t deadlineMisses = 0;
    std::optional<double> meanJct; ///< Seconds.
    std::vector<Time> completions; ///< In order. The other tasks would never run.
};

/// Changes to try out. Ids are those of `catalog`.
struct WhatIfChanges {
    std::shared_ptr<const Catalog> catalog; ///< If it has grown: by an endpoint, or by the functions of `tasks`.
    const StrategyRow* strategy = nullptr;
    Settings settings; ///< For `strategy`.
    std::vector<std::pair<EndpointId, Service>> services;
    std::vector<std::pair<EndpointId, Duration>> outages; ///< Each from now.
    std::vector<Task> tasks;
    std::vector<TaskId> cancelled;
};

/// Gives tasks and the run their ETAs, as the `eta` setting asks, and learns from how they turn out.
///
/// After each step of a run: observe(); then, if prepare() gives a forecast, run it and publish() it. A simulation does
/// all that at once. A live run hands the forecast to another thread and publishes it when it is back, with at most one
/// out at a time.
class Forecaster {
public:
    /// Throws InputError for a setting that does not suit.
    explicit Forecaster(const Settings& settings);
    Forecaster(Forecaster&&) noexcept;
    Forecaster& operator=(Forecaster&&) noexcept;
    ~Forecaster();

    /// For the forecasts that are prepared from now on.
    void cancelWhen(ForecastCancelled cancelled) { cancelled_ = std::move(cancelled); }

    /// Reads the events of the step just made, from `first` on, and appends the ETAs that need no rollout.
    void observe(const Scheduler& scheduler, std::vector<Event>& events, std::size_t first = 0);
    /// Null if none is needed, or the budget for them is spent.
    [[nodiscard]] std::unique_ptr<RolloutBatch> prepare(const Scheduler& scheduler);
    void publish(const RolloutBatch& forecast, Time now, std::vector<Event>& events);

    /// For Models::save(), from which a later run starts. Empty unless forecasts are made.
    [[nodiscard]] std::vector<double> savedCalibration() const;

    /// Gives back the memory that a longer queue needed.
    void shrinkToFit();

    /// Copies what it needs now; the result may be called once, later, on any thread. It works under any `eta`.
    [[nodiscard]] std::function<WhatIfOutcome()> whatIf(const Scheduler& scheduler, WhatIfChanges changes) const;

private:
    std::unique_ptr<EtaEstimator> estimator_; ///< Null when ETAs are off.
    ForecastCancelled cancelled_;
};

} // namespace signalbox
