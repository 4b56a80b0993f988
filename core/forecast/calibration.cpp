#include "core/forecast/calibration.h"

namespace signalbox {

int Calibration::classOf(const RawEta& raw) {
    // Waits in steps of a factor of 4, and widths in steps of a factor of 8.
    const int wait = std::clamp(std::ilogb(raw.delay + 1e-3) / 2 + 8, 0, 31);
    const int width = std::clamp(-std::ilogb(raw.share + 1e-9) / 3, 0, 2);
    return (wait * 3 + width) * 2 + (raw.shared ? 1 : 0);
}

const Quantiles& Calibration::ratiosFor(const RawEta& raw) const {
    static const Ratios untrained;
    const auto found = ratios_.find(classOf(raw));
    return (found == ratios_.end() ? untrained : found->second).quantiles;
}

Time Calibration::start(Time now, const RawEta& raw) const {
    return after(now, fromSeconds(raw.delay * ratiosFor(raw).median()));
}

Estimate Calibration::finish(Time now, const RawEta& raw) const {
    double low = raw.run.values.front();
    double middle = raw.run.median();
    double high = raw.run.values.back();
    if (raw.delay > 0) {
        std::array<double, Quantiles::size * Quantiles::size> sums{};
        auto* sum = sums.begin();
        for (const double ratio : ratiosFor(raw).values) {
            sum = std::ranges::transform(raw.run.values, sum, [&](double run) { return ratio * raw.delay + run; }).out;
        }
        std::ranges::sort(sums);
        low = sums[sums.size() / 10];
        middle = sums[sums.size() / 2];
        high = sums[sums.size() - 1 - sums.size() / 10];
    }
    // Equal precedents do not prove that the next will be equal, and an interval of no width could never be widened.
    const double leastSpread = middle / 100;
    const double width = widths_[kindOf(raw)];
    return {after(now, fromSeconds(middle)),
            after(now, fromSeconds(std::max(0.0, middle - std::max(middle - low, leastSpread) * width))),
            after(now, fromSeconds(middle + std::max(high - middle, leastSpread) * width))};
}

void Calibration::recordEta(TaskId task, Time now, const RawEta& raw, const Estimate& given) {
    arrivalEtas_[task] = {now, raw.delay, classOf(raw), kindOf(raw), given.low, given.high};
}

void Calibration::delayEnded(TaskId task, Time now) {
    // Small, since tasks that queue together err together, and one such burst must not move the ratios far.
    constexpr double firstStep = 0.1;
    constexpr double smallestStep = 0.002;
    constexpr double furthest = 50;
    const auto found = arrivalEtas_.find(task);
    if (found == arrivalEtas_.end() || found->second.delay <= 0) {
        return;
    }
    const double actual = toSeconds(now - found->second.at) / std::exchange(found->second.delay, 0);
    Ratios& ratios = ratios_[found->second.ratioClass];
    const double step = std::max(smallestStep, firstStep / std::sqrt(++ratios.samples));
    for (std::size_t i = 0; i < Quantiles::size; ++i) {
        // A step down or up in the proportions that balance at this quantile; but never past the sample, so that an
        // exact forecast stays exact.
        double& ratio = ratios.quantiles.values[i];
        ratio = std::clamp(actual, ratio / (1 + step * (1 - Quantiles::level(i))),
                           ratio * (1 + step * Quantiles::level(i)));
        ratio = std::clamp(ratio, 1 / furthest, furthest);
    }
}

void Calibration::ended(TaskId task, Time now, bool completed) {
    constexpr double intendedMisses = 0.2;
    constexpr double step = 0.01;
    if (completed) {
        delayEnded(task, now);
    }
    if (const auto entry = arrivalEtas_.extract(task); entry && completed) {
        const ArrivalEta& given = entry.mapped();
        const double miss = now < given.low || now > given.high ? 1 : 0;
        double& width = widths_[given.kind];
        width = std::clamp(width * std::exp(step * (miss - intendedMisses)), 0.05, 8.0);
    }
}

} // namespace signalbox
