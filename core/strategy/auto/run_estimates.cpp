#include "core/strategy/auto/run_estimates.h"

namespace signalbox {

bool RunEstimates::predict(const State& state, const Task& task) {
    constexpr std::uint64_t visitsOfPrediction = 200;
    state.visits += state.forecasting ? visitsOfPrediction : 0; // Otherwise it was mostly made on arrival.
    const GroupId group = state.models->likelyGroup(task.function);
    const std::optional<RunTimeDistribution> time = state.models->predictRunTime(task, group, state.now);
    if (time) {
        const RunTimeModel& model = state.models->runTimes();
        predictions_[task.id] = {*time, static_cast<float>(model.hardware().slowness(task, group).factor()),
                                 model.resultsFor(task)};
    }
    return time.has_value();
}

bool RunEstimates::predictLike(const State& state, const Task& task, TaskId predicted) {
    const auto found = predictions_.find(predicted);
    if (found == predictions_.end() ||
        (!state.forecasting && found->second.results != state.models->runTimes().resultsFor(task))) {
        return predict(state, task);
    }
    predictions_.insert_or_assign(task.id, Prediction(found->second));
    return true;
}

void RunEstimates::learn(const State& state, const Task& task, Duration runTime) {
    constexpr double tasksRemembered = 2000;
    const double weight = 1 / std::min(static_cast<double>(++results_), tasksRemembered);
    meanSeconds_ += (std::max(toSeconds(runTime), 1e-3) - meanSeconds_) * weight;
    meanShare_ += (std::max(dominantShare(*state.catalog, task.request), 1e-9) - meanShare_) * weight;
}

Duration RunEstimates::quantile(const Task& task, double level) const {
    const auto found = predictions_.find(task.id);
    return found == predictions_.end()
               ? task.timeLimit
               : std::min(task.timeLimit, fromSeconds(found->second.time.quantile(level) / found->second.slowness));
}

std::optional<double> RunEstimates::seconds(const Task& task) const {
    if (const auto found = predictions_.find(task.id); found != predictions_.end()) {
        return found->second.time.median() / found->second.slowness;
    }
    return results_ > 0 ? std::optional(meanSeconds_) : std::nullopt;
}

double RunEstimates::secondsGiven(const State& state, const Task& task, GroupId group, double elapsed) const {
    const auto found = predictions_.find(task.id);
    if (found == predictions_.end()) {
        return std::max(meanSeconds_, 2 * elapsed);
    }
    const double scale = state.models->runTimes().hardware().slowness(task, group).factor() / found->second.slowness;
    return found->second.time.quantileGiven(0.5, elapsed / scale) * scale;
}

} // namespace signalbox
