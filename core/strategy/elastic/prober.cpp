#include "core/strategy/elastic/prober.h"

#include "core/model/policy_samples.h"
#include "core/model/random.h"
#include "core/strategy/leases.h"

namespace signalbox {

std::vector<JobSize> Prober::sizesFor(const State& state, const Task& task) const {
    constexpr int largestProbed = 10;
    const SpeedModel& known = state.models->training().speed(task.function);
    if (aim_ == Aim::SmallestSize) {
        return known.stepSeconds({1, 1}) ? std::vector<JobSize>() : std::vector<JobSize>{{1, 1}};
    }
    const TrainingProfile& profile = *state.functionOf(task).training;
    const Resources room = state.vacant->free(task.partition);
    std::vector<JobSize> possible;
    for (int servers = 1; servers <= std::min(largestProbed, most_.servers); ++servers) {
        for (int workers = 1; workers <= std::min(largestProbed, most_.workers); ++workers) {
            if (room.covers(profile.server * servers + profile.worker * workers)) {
                possible.push_back({servers, workers});
            }
        }
    }
    // Sizes are drawn at random, and kept only if they tell something new: equal numbers of servers and workers, for
    // one, can never tell all the terms apart.
    std::vector<JobSize> sizes;
    std::ranges::transform(known.points(), std::back_inserter(sizes), &SpeedModel::Point::size);
    const auto measured = std::ssize(sizes);
    Random random(state.seed, Purpose::Probe, task.function.index());
    for (std::size_t terms = termsSeparatedBy(sizes); terms < StepCurve::Terms().size() && !possible.empty();) {
        std::swap(possible[random.below(possible.size())], possible.back());
        sizes.push_back(possible.back());
        possible.pop_back();
        if (const std::size_t separated = termsSeparatedBy(sizes); separated > terms) {
            terms = separated;
        } else {
            sizes.pop_back();
        }
    }
    return {sizes.begin() + measured, sizes.end()};
}

bool Prober::probing(const State& state, const Task& task, Plan& plan) {
    if (aim_ == Aim::Nothing) {
        return false;
    }
    const auto [entry, first] = series_.try_emplace(task.function);
    ProbeSeries& series = entry->second;
    if (first) {
        series.toTry = sizesFor(state, task);
    }
    if (!series.toTry.empty() && series.sent == never &&
        !(state.room.hasLeases() && awaitedPilots(state, state.tasks[task.id]))) {
        plan.probe({task, series.toTry.back().servers, series.toTry.back().workers, length_});
        series.task = task.id;
        series.sent = state.now;
    }
    return !series.toTry.empty();
}

void Prober::answered(const Probed& result) {
    const auto found = series_.find(result.function);
    if (found != series_.end() && found->second.sent != never &&
        found->second.toTry.back() == JobSize{result.servers, result.workers}) {
        found->second.speed = result.stepsPerSecond;
    }
}

Time Prober::deadlineOf(const ProbeSeries& series) const {
    constexpr Duration grace = std::chrono::minutes(5);
    return after(series.sent, 2 * length_ + grace);
}

Time Prober::nextWake() const {
    Time first = never;
    for (const auto& [function, series] : series_) {
        first = std::min(first, deadlineOf(series));
    }
    return first;
}

void Prober::review(const State& state, Plan& plan) {
    for (auto& [function, series] : series_) {
        if (series.speed || deadlineOf(series) <= state.now) {
            const auto [servers, workers] = series.toTry.back();
            const double took = toSeconds(std::min(state.now, deadlineOf(series)) - series.sent);
            plan.sample({.name = std::string(samples::probe),
                         .task = series.task,
                         .values = {1.0 * servers, 1.0 * workers, took, series.speed.value_or(0)}});
            series.toTry.pop_back();
            series.sent = never;
            series.speed.reset();
        }
    }
}

} // namespace signalbox
