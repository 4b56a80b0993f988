#pragma once

// The forms that a parameter-server job's speed and loss take, after Peng et al., "Optimus: An Efficient Dynamic
// Resource Scheduler for Deep Learning Clusters" (EuroSys 2018). True curves and fitted ones both use them.

#include "core/model/function.h"

namespace signalbox {

/// One worker's step takes a/w + b + c*w/p + d*w + e*p seconds, with p servers and w workers.
struct StepCurve {
    using Terms = std::array<double, 5>;

    Terms weights{};
    TrainingMode mode = TrainingMode::Sync;

    /// What each weight multiplies in the time for one step of the job. Asynchronous workers each make their own.
    [[nodiscard]] constexpr Terms terms(int servers, int workers) const {
        const double p = servers;
        const double w = workers;
        const double share = mode == TrainingMode::Async ? 1 / w : 1;
        return {share / w, share, share * w / p, share * w, share * p};
    }

    [[nodiscard]] constexpr double seconds(int servers, int workers) const {
        const Terms parts = terms(servers, workers);
        double total = 0;
        for (std::size_t term = 0; term < parts.size(); ++term) {
            total += weights[term] * parts[term];
        }
        return total;
    }
};

/// loss = 1/(b0*k + b1) + b2, where k counts epochs from `origin`.
struct LossCurve {
    std::array<double, 3> b{};
    int origin = 0;

    [[nodiscard]] constexpr double at(double epoch) const { return 1 / (b[0] * (epoch - origin) + b[1]) + b[2]; }

    /// The first epoch at which the loss has fallen by no more than `threshold` over a window of ten; 100 at most.
    [[nodiscard]] constexpr int epochsToConverge(double threshold) const {
        constexpr int window = 10;
        constexpr int mostEpochs = 100;
        int epoch = origin + window;
        while (epoch < mostEpochs && at(epoch - window + 1) - at(epoch) > threshold) {
            ++epoch;
        }
        return epoch;
    }
};

} // namespace signalbox
