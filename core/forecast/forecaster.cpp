#include "core/forecast/forecaster.h"

#include "core/forecast/eta_estimator.h"

namespace signalbox {
namespace {

WhatIfOutcome outcomeOf(Rollout& rollout, const std::vector<Task>& tasks, const ForecastCancelled& cancelled) {
    rollout.runToEnd(cancelled);
    WhatIfOutcome outcome{.tasks = tasks.size()};
    double totalJct = 0;
    for (const Task& task : tasks) {
        if (const Time finish = rollout.times().at(task.id).finish; finish != never) {
            outcome.completions.push_back(finish);
            totalJct += toSeconds(finish - task.arrival);
            outcome.deadlineMisses += finish > task.deadline() ? 1 : 0;
        }
    }
    if (!outcome.completions.empty()) {
        std::ranges::sort(outcome.completions);
        outcome.finish = outcome.completions.back();
        outcome.meanJct = totalJct / static_cast<double>(outcome.completions.size());
    }
    return outcome;
}

} // namespace

Forecaster::Forecaster(const Settings& settings) {
    if (const std::optional<EtaSource> source = EngineOptions(settings).eta) {
        estimator_ = std::make_unique<EtaEstimator>(*source);
    }
}
Forecaster::Forecaster(Forecaster&&) noexcept = default;
Forecaster& Forecaster::operator=(Forecaster&&) noexcept = default;
Forecaster::~Forecaster() = default;

void Forecaster::observe(const Scheduler& scheduler, std::vector<Event>& events, std::size_t first) {
    if (estimator_) {
        estimator_->observe(scheduler, events, first);
    }
}

std::unique_ptr<RolloutBatch> Forecaster::prepare(const Scheduler& scheduler) {
    std::unique_ptr<RolloutBatch> batch = estimator_ ? estimator_->prepare(scheduler) : nullptr;
    if (batch) {
        batch->cancelled = cancelled_;
    }
    return batch;
}

void Forecaster::publish(const RolloutBatch& forecast, Time now, std::vector<Event>& events) {
    if (estimator_) {
        estimator_->publish(forecast, now, events);
    }
}

std::vector<double> Forecaster::savedCalibration() const {
    return estimator_ ? estimator_->savedCalibration() : std::vector<double>();
}

void Forecaster::shrinkToFit() {
    if (estimator_) {
        estimator_ = std::make_unique<EtaEstimator>(*estimator_);
    }
}

std::function<WhatIfOutcome()> Forecaster::whatIf(const Scheduler& scheduler, WhatIfChanges changes) const {
    const State& state = scheduler.state();
    TaskTracker tracker = estimator_ ? estimator_->tracker() : TaskTracker(false);
    tracker.updatePredictions(state);
    Expectations expectations = tracker.expectations(state);
    std::vector<Task> tasks;
    state.tasks.forEach([&](const TaskState& task) {
        if (task.phase != SchedulingPhase::Ended) {
            tasks.push_back(task.task);
        }
    });
    for (const Task& task : changes.tasks) {
        expectations[task.id] = tracker.expectation(state, changes.catalog ? *changes.catalog : *state.catalog, task);
        tasks.push_back(task);
    }
    auto rollout = std::make_shared<Rollout>(scheduler, std::move(expectations));
    rollout->applyChanges(std::move(changes));
    return
        [rollout, tasks = std::move(tasks), cancelled = cancelled_] { return outcomeOf(*rollout, tasks, cancelled); };
}

} // namespace signalbox
