#pragma once

#include "core/model/units.h"
#include "core/predict/least_squares.h"

#include <absl/container/inlined_vector.h>

#include <optional>

namespace signalbox {

enum class PredictorKind : std::uint8_t { RollingAverage, InputLength };

struct PredictorOptions {
    PredictorKind kind = PredictorKind::RollingAverage;
    int lastN = 3;
    int trainEvery = 1;
};

/// Delta's two run-time predictors, for one function on one class of hardware.
///
/// The rolling average is the mean of the last `lastN` samples. The input-length model is a quadratic in the input's
/// size; until three sizes have been seen it is a constant or a line, as fewer say nothing of curvature.
class DeltaPredictor {
public:
    void learn(double inputSize, Duration time, const PredictorOptions& options);

    /// Nothing until there is a sample; never negative.
    [[nodiscard]] std::optional<Duration> predict(double inputSize, const PredictorOptions& options) const {
        if (samples_ == 0) {
            return std::nullopt;
        }
        return options.kind == PredictorKind::InputLength && weights_ ? fitted(inputSize) : average_;
    }

    [[nodiscard]] bool measured() const { return samples_ > 0; }
    /// True from the fourth sample. Only then is a task called late.
    [[nodiscard]] bool learned() const { return samples_ > 3; }

    [[nodiscard]] std::vector<double> save() const;
    /// Leaves the model as it is if the numbers are not what save() writes.
    void load(std::span<const double> numbers, const PredictorOptions& options);

private:
    [[nodiscard]] Duration fitted(double inputSize) const;
    void keepRecent(Duration time, const PredictorOptions& options);

    std::uint64_t samples_ = 0;
    Duration average_{};
    Duration shortest_ = forever;
    absl::InlinedVector<Duration, 4> recent_;
    LeastSquares fit_;
    std::optional<LeastSquares::Vector> weights_;
};

} // namespace signalbox
