#pragma once

#include "core/forecast/budget.h"
#include "core/forecast/formula.h"
#include "core/forecast/rollout_batch.h"
#include "core/forecast/shared_waits.h"
#include "core/forecast/task_tracker.h"
#include "core/forecast/throughput.h"

namespace signalbox {

/// Decides which tasks get a rollout, and turns what is found into ETA events. See Forecaster for the order of calls.
class EtaEstimator {
public:
    /// ETAs from the other sources are sent too, as baselines, where they can be afforded.
    explicit EtaEstimator(EtaSource source)
        : source_(source), tracker_(source == EtaSource::Forecast),
          budget_(source == EtaSource::Requested ? ForecastBudget({20, 400, 3e7}) : ForecastBudget({3.5, 60, 1e7})) {}

    void observe(const Scheduler& scheduler, std::vector<Event>& events, std::size_t first);
    [[nodiscard]] std::unique_ptr<RolloutBatch> prepare(const Scheduler& scheduler);
    void publish(const RolloutBatch& batch, Time now, std::vector<Event>& events);

    [[nodiscard]] const TaskTracker& tracker() const { return tracker_; }
    [[nodiscard]] std::vector<double> savedCalibration() const;

private:
    /// Where ETAs go, and the time at which they are sent: in a live run, later than that of the request.
    struct EventSink {
        std::vector<Event>& events;
        Time now;
    };

    void loadCalibration(std::span<const double> numbers);
    [[nodiscard]] EtaRequest requestFor(const State& state, const TaskState& task) const;
    void predictByThroughput(const State& state, std::size_t ended, std::vector<Event>& events);
    void predictOnArrival(const State& state, const TaskState& task, const EventSink& out);
    void predictWithoutRollout(const EtaRequest& request, const EventSink& out);
    void publishLearned(const RolloutBatch& batch, const EventSink& out);
    void publishByLimits(const RolloutBatch& batch, const EventSink& out);
    void refreshByFormula(const State& state, const EventSink& out);
    Estimate sendLearned(const EtaRequest& request, Time at, double wait, const RawEta& raw, const EventSink& out);
    void sendByLimit(const EtaRequest& request, Time at, double wait, const EventSink& out);
    void send(TaskPredicted eta, const EventSink& out);

    EtaSource source_;
    bool begun_ = false;
    bool reallocates_ = false;
    TaskTracker tracker_;
    FormulaEtas formula_;
    Calibration calibration_;
    ForecastBudget budget_; ///< Larger when going by limits, which spends no time on predicting run times.
    ForecastBudget extrasBudget_{{0.2, 15, 6e5}}; ///< For sampled rollouts and the baseline's rollouts.
    SharedWaits waits_;
    /// Fading sums of the waits found by limits and by learned times for the same tasks. Their ratio stands in when
    /// the baseline cannot have its own rollout.
    double limitWaits_ = 1;
    double learnedWaits_ = 1;
    std::optional<Throughput> throughput_;                             ///< While the queue is too long to run ahead.
    std::vector<std::shared_ptr<const BatchForecast>> batchForecasts_; ///< As of the last step.
    std::vector<TaskId> arrived_;
    std::vector<EtaRequest> pending_;
    absl::flat_hash_map<TaskId, Time> lastSent_;
};

} // namespace signalbox
