#pragma once

#include "core/model/endpoint.h"
#include "core/model/priors.h"
#include "core/predict/least_squares.h"

namespace signalbox {

/// Assumed between sites that have neither a declared link nor a measurement: 1 s and 100 Mbit/s.
const Link& nominalLink();

/// Transfer time from one site to another: seconds = w0 + w1*bytes + w2*ln(bytes).
class TransferModel {
public:
    TransferModel() = default;
    /// Takes stored weights as they are, until the next sample.
    explicit TransferModel(const TransferPrior& prior);

    void learn(const TransferSample& sample, int trainEvery);

    /// While all samples are of one size, it is `link`'s time, scaled to agree with them.
    [[nodiscard]] Duration predict(Bytes size, const Link& link) const;

    [[nodiscard]] std::vector<double> save() const;
    /// Leaves the model as it is if the numbers are not what save() writes.
    void load(std::span<const double> numbers);

private:
    void add(const TransferSample& sample);
    void refit();

    LeastSquares fit_;
    std::optional<LeastSquares::Vector> weights_;
    TransferSample last_;
    Duration shortest_ = forever;
    int sinceFit_ = 0;
};

} // namespace signalbox
