#include "core/predict/transfer.h"

namespace signalbox {
namespace {

LeastSquares::Vector transferFeatures(Bytes size) {
    return {1, size.value(), std::log(std::max(size.value(), 1.0))};
}

} // namespace

const Link& nominalLink() {
    static const Link link{.latency = std::chrono::seconds(1), .bandwidth = BitRate(100'000'000)};
    return link;
}

TransferModel::TransferModel(const TransferPrior& prior) {
    for (const TransferSample& sample : prior.samples) {
        add(sample);
    }
    refit();
    if (prior.weights) {
        weights_ = prior.weights;
    }
}

void TransferModel::add(const TransferSample& sample) {
    fit_.add(transferFeatures(sample.size), toSeconds(sample.time));
    shortest_ = std::min(shortest_, sample.time);
    last_ = sample;
}

void TransferModel::refit() {
    sinceFit_ = 0;
    if (fit_.rank() > 1) {
        weights_ = fit_.solve();
    }
}

void TransferModel::learn(const TransferSample& sample, int trainEvery) {
    add(sample);
    if (++sinceFit_ >= trainEvery) {
        refit();
    }
}

Duration TransferModel::predict(Bytes size, const Link& link) const {
    if (weights_) {
        const Duration time = fromSeconds(dot(*weights_, transferFeatures(size)));
        return time > Duration{} ? time : (shortest_ == forever ? link.timeFor(size) : shortest_);
    }
    if (shortest_ == forever) {
        return link.timeFor(size);
    }
    const double assumed = toSeconds(link.timeFor(last_.size));
    const double mean = fit_.solve()[0];
    return std::max(fromSeconds(assumed > 0 ? mean * toSeconds(link.timeFor(size)) / assumed : mean), Duration{});
}

std::vector<double> TransferModel::save() const {
    std::vector<double> numbers{last_.size.value(), toSeconds(shortest_)};
    fit_.save(numbers);
    return numbers;
}

void TransferModel::load(std::span<const double> numbers) {
    if (numbers.size() != 2 + LeastSquares::savedSize) {
        return;
    }
    last_.size = Bytes::of(std::clamp(numbers[0], 0.0, Bytes::unlimited().value()));
    shortest_ = fromSeconds(std::max(numbers[1], 0.0));
    fit_.load(numbers.subspan<2, LeastSquares::savedSize>());
    refit();
}

} // namespace signalbox
