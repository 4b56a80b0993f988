#include "core/analysis/tally.h"

#include "core/model/policy_samples.h"

namespace signalbox {
namespace {

/// Keeps very short tasks from dominating the mean slowdown; the value is the usual one in the batch literature.
constexpr double slowdownBound = 10;
/// 2 / alpha, for an interval meant to miss one time in five.
constexpr double missPenalty = 10;

std::size_t nearestRank(std::size_t count, double share) {
    // The 1e-9 keeps 0.95 * 100 from being taken for a little over 95.
    const auto rank = static_cast<std::size_t>(std::max(1.0, std::ceil(share * static_cast<double>(count) - 1e-9)));
    return std::min(rank, count) - 1;
}

} // namespace

double percentile(std::span<double> values, double share) {
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(nearestRank(values.size(), share));
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

double probeSecondsOf(const PolicySample& sample) {
    return sample.name == samples::probe && sample.values.size() > 2 ? sample.values[2] : 0;
}

void ValueTally::computePercentiles() {
    if (values_.empty()) {
        return;
    }
    std::vector<double> all(values_.begin(), values_.end());
    // Each selection leaves the smaller values before it, so the next looks only at those.
    auto end = all.end();
    for (const auto& [share, part] : {std::pair{0.99, &Spread::p99}, {0.95, &Spread::p95}, {0.5, &Spread::p50}}) {
        const auto place = all.begin() + static_cast<std::ptrdiff_t>(nearestRank(all.size(), share));
        std::nth_element(all.begin(), place, end);
        spread_.*part = *place;
        end = place + 1;
    }
}

std::optional<Spread> ValueTally::spread() const {
    if (values_.empty()) {
        return std::nullopt;
    }
    Spread spread = spread_;
    spread.mean = sum_ / static_cast<double>(count());
    return spread;
}

void EtaTally::add(const Estimate& estimate, Time finish) {
    if (estimate.expected == never) {
        return;
    }
    const double error = toSeconds(estimate.expected - finish);
    errors_.add(std::abs(error));
    signedError_ += error;
    if (estimate.low != never && estimate.high != never) {
        const Duration miss = std::max({estimate.low - finish, finish - estimate.high, Duration{}});
        ++intervals_;
        covered_ += miss == Duration{} ? 1 : 0;
        intervalScore_ += toSeconds(estimate.high - estimate.low) + missPenalty * toSeconds(miss);
    }
}

EtaScore EtaTally::score() const {
    EtaScore score{.count = errors_.count()};
    if (const std::optional<Spread> errors = errors_.spread()) {
        score.meanAbsError = errors->mean;
        score.medianAbsError = errors->p50;
        score.bias = signedError_ / static_cast<double>(score.count);
    }
    if (intervals_ > 0) {
        score.coverage = static_cast<double>(covered_) / static_cast<double>(intervals_);
        score.intervalScore = intervalScore_ / static_cast<double>(intervals_);
    }
    return score;
}

void CompletionTally::addTimes(const TaskRecord& task) {
    wait.add(waitOf(task));
    jct.add(jctOf(task));
    run += toSeconds(task.ran);
    slowdown += std::max(1.0, jctOf(task) / std::max(toSeconds(task.ran), slowdownBound));
}

void CompletionTally::addEtas(const TaskRecord& task) {
    eta.add(task.eta, task.finish);
    for (std::size_t source = 0; source < baselines.size(); ++source) {
        baselines[source].add({.expected = task.baselineEta[source]}, task.finish);
    }
}

void CompletionTally::computePercentiles() {
    wait.computePercentiles();
    jct.computePercentiles();
    eta.computePercentiles();
    std::ranges::for_each(baselines, &EtaTally::computePercentiles);
}

void CompletionTally::fill(Totals& totals) const {
    totals.wait = wait.spread();
    totals.jct = jct.spread();
    if (jct.count() > 0) {
        totals.boundedSlowdown = slowdown / static_cast<double>(jct.count());
    }
    totals.eta = eta.score();
    std::ranges::transform(baselines, totals.baselines.begin(), &EtaTally::score);
}

} // namespace signalbox
