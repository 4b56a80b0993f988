#include "core/forecast/formula.h"

#include "core/strategy/batch_forecast.h"
#include "core/strategy/finish_estimate.h"

namespace signalbox {

void FormulaEtas::observe(const Event& event) {
    TaskId leaving;
    if (const auto* bound = std::get_if<AttemptBound>(&event.what)) {
        leaving = bound->attempt.task;
        // A run time without an ETA is the strategy's own prediction, and not the formula's.
        if (bound->attempt.number == 1 && bound->choice.count > 0 &&
            (bound->eta != never || bound->choice.ranked.front().run.count() < 0)) {
            const Candidate& winner = bound->choice.ranked.front();
            const double delay = (winner.coldStart + std::max(winner.queue, winner.transfer)).count();
            bound_[leaving] = {after(event.at, fromSeconds(delay)), bound->eta};
        }
    } else if (const auto* ended = std::get_if<TaskEnded>(&event.what)) {
        leaving = ended->task;
    }
    if (leaving && !waitingWork_.empty()) {
        if (const auto entry = waitingWork_.extract(leaving)) {
            backlog_ = waitingWork_.empty() ? 0 : backlog_ - entry.mapped();
        }
    }
}

FormulaEtas::Times FormulaEtas::onArrival(const State& state, const TaskState& task) {
    if (const auto bound = bound_.find(task.task.id); bound != bound_.end()) {
        return bound->second;
    }
    if (const AttemptState* attempt = task.current()) {
        const Time sent = after(std::max(state.now, attempt->filesDue), launchLeft(state, attempt->endpoint));
        const Time start = attempt->phase == AttemptPhase::Running
                               ? attempt->since
                               : after(sent, latencyFor(state, task.task, attempt->endpoint, sent));
        const std::optional<Duration> run = state.models->runTime(task.task, state.groupOf(attempt->endpoint));
        return {start, after(start, run.value_or(forever))};
    }
    Duration run = forever;
    for (const GroupId group : state.catalog->groups().all().ids()) {
        run = std::min(run, state.models->runTime(task.task, group).value_or(forever));
    }
    const Time start = after(state.now, fromSeconds(backlog_));
    if (run != forever) {
        backlog_ += waitingWork_[task.task.id] = toSeconds(run) * dominantShare(*state.catalog, task.task.request);
    }
    return {start, after(start, run)};
}

} // namespace signalbox
