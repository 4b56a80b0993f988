#include "core/analysis/start_scores.h"

namespace signalbox {

void StartTally::Source::add(const Estimate& start, const TaskRecord& task) {
    // Without it, a wait of a few seconds that was predicted as none would count as a huge error.
    constexpr double negligibleWait = 60;
    if (start.expected == never) {
        return;
    }
    errors.add(start, task.start);
    const double predicted = std::max(0.0, toSeconds(start.expected - task.arrival));
    logErrors += std::abs(std::log((predicted + negligibleWait) / (waitOf(task) + negligibleWait)));
}

StartScore StartTally::Source::score() const {
    const EtaScore error = errors.score();
    return {error, error.count > 0 ? std::optional(logErrors / static_cast<double>(error.count)) : std::nullopt};
}

void StartTally::add(const RunInputs& inputs, const TaskRecord& task) {
    if (!startIsScored(inputs, task)) {
        return;
    }
    ++count_;
    own_.add(task.startEta, task);
    noWait_.add({task.arrival}, task);
    limits_.add({task.startByLimits}, task);
    if (task.startByBatchSystem != never) {
        batchSystem_.add({task.startByBatchSystem}, task);
        ownBesideBatchSystem_.add(task.startEta, task);
    }
}

void StartTally::computePercentiles() {
    for (Source* source : {&own_, &noWait_, &limits_, &batchSystem_, &ownBesideBatchSystem_}) {
        source->errors.computePercentiles();
    }
}

StartScores StartTally::scores() const {
    return {own_.score(), noWait_.score(), limits_.score(), batchSystem_.score(), ownBesideBatchSystem_.score()};
}

} // namespace signalbox
