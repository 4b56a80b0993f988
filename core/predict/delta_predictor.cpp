#include "core/predict/delta_predictor.h"

#include <numeric>

namespace signalbox {
namespace {

LeastSquares::Vector powersOf(double inputSize) {
    return {1, inputSize, inputSize * inputSize};
}

} // namespace

void DeltaPredictor::learn(double inputSize, Duration time, const PredictorOptions& options) {
    ++samples_;
    shortest_ = std::min(shortest_, time);
    keepRecent(time, options);
    if (options.kind == PredictorKind::InputLength) {
        fit_.add(powersOf(inputSize), toSeconds(time));
        if (samples_ % static_cast<std::uint64_t>(options.trainEvery) == 0) {
            weights_ = fit_.solve();
        }
    }
}

void DeltaPredictor::keepRecent(Duration time, const PredictorOptions& options) {
    while (std::ssize(recent_) >= options.lastN) {
        std::shift_left(recent_.begin(), recent_.end(), 1);
        recent_.pop_back();
    }
    recent_.push_back(time);
    average_ = std::accumulate(recent_.begin(), recent_.end(), Duration{}) / std::ssize(recent_);
}

Duration DeltaPredictor::fitted(double inputSize) const {
    const Duration time = fromSeconds(dot(*weights_, powersOf(inputSize)));
    return time > Duration{} ? time : shortest_;
}

std::vector<double> DeltaPredictor::save() const {
    std::vector<double> numbers{static_cast<double>(samples_), toSeconds(shortest_)};
    fit_.save(numbers);
    for (const Duration time : recent_) {
        numbers.push_back(toSeconds(time));
    }
    return numbers;
}

void DeltaPredictor::load(std::span<const double> numbers, const PredictorOptions& options) {
    constexpr std::size_t fixed = 2 + LeastSquares::savedSize;
    if (numbers.size() <= fixed || numbers[0] < 1 || numbers[0] > 1e15) {
        return;
    }
    samples_ = static_cast<std::uint64_t>(numbers[0]);
    shortest_ = fromSeconds(std::max(numbers[1], 0.0));
    fit_.load(numbers.subspan<2, LeastSquares::savedSize>());
    if (fit_.rank() > 0) {
        weights_ = fit_.solve();
    }
    for (const double seconds : numbers.subspan(fixed)) {
        keepRecent(fromSeconds(std::max(seconds, 0.0)), options);
    }
}

} // namespace signalbox
