#include "core/forecast/calibration.h"

#include "core/predict/knob.h"

namespace signalbox {
namespace {

constexpr std::array<double, 3> intervalLevels{0.1, 0.5, 0.9};
constexpr double intendedMisses = 0.2;

} // namespace

int Calibration::classOf(const RawEta& raw) {
    // Waits in steps of a factor of 4, and widths in steps of a factor of 8.
    const int wait = std::clamp(std::ilogb(raw.delay + 1e-3) / 2 + 8, 0, 31);
    const int width = std::clamp(-std::ilogb(raw.share + 1e-9) / 3, 0, 2);
    return (wait * 3 + width) * 2 + (raw.shared ? 1 : 0);
}

std::array<double, 3> Calibration::delays(const RawEta& raw) const {
    const auto found = ratios_.find(classOf(raw));
    std::array<double, 3> result = (found == ratios_.end() ? Ratios{} : found->second).logs;
    for (double& value : result) {
        value = raw.delay * std::exp(value);
    }
    return {std::min(result[0], result[1]), result[1], std::max(result[1], result[2])};
}

Time Calibration::start(Time now, const RawEta& raw) const {
    return after(now, fromSeconds(delays(raw)[1]));
}

Estimate Calibration::finish(Time now, const RawEta& raw) const {
    // Equal precedents do not prove that the next will be equal, and an interval of no width could never be widened.
    constexpr double leastSpread = 0.01;
    const std::array<double, 3> delay = delays(raw);
    const double middle = delay[1] + raw.run[1];
    const double width = std::exp(logWidths_[kindOf(raw)]);
    const double below = std::hypot(delay[1] - delay[0], raw.run[1] - raw.run[0], leastSpread * middle) * width;
    const double above = std::hypot(delay[2] - delay[1], raw.run[2] - raw.run[1], leastSpread * middle) * width;
    return {after(now, fromSeconds(middle)), after(now, fromSeconds(std::max(0.0, middle - below))),
            after(now, fromSeconds(middle + above))};
}

void Calibration::promise(TaskId task, Time now, const RawEta& raw, const Estimate& given) {
    promises_[task] = {now, raw, given};
}

void Calibration::delayEnded(TaskId task, Time now) {
    const auto found = promises_.find(task);
    if (found == promises_.end() || !std::exchange(found->second.delayed, false) || found->second.raw.delay <= 0) {
        return;
    }
    constexpr double furthest = 4;
    const RawEta& raw = found->second.raw;
    const double actual = toSeconds(now - found->second.at) / raw.delay;
    Ratios& ratios = ratios_[classOf(raw)];
    const double step = std::max(KNOB(STEP, 0.01), KNOB(STEP0, 0.3) / std::sqrt(++ratios.samples));
    for (std::size_t i = 0; i < ratios.logs.size(); ++i) {
        // Never past the sample, so that an exact forecast stays exact.
        const double gap = std::log(std::max(actual, 1e-9)) - ratios.logs[i];
        ratios.logs[i] += std::clamp(gap, step * (intervalLevels[i] - 1), step * intervalLevels[i]);
        ratios.logs[i] = std::clamp(ratios.logs[i], -furthest, furthest);
    }
}

void Calibration::ended(TaskId task, Time now, bool completed) {
    if (completed) {
        delayEnded(task, now);
    }
    if (const auto entry = promises_.extract(task); entry && completed) {
        const double step = KNOB(ACI, 0.01);
        const Promise& promise = entry.mapped();
        const bool missed = now < promise.given.low || now > promise.given.high;
        double& width = logWidths_[kindOf(promise.raw)];
        width = std::clamp(width + step * ((missed ? 1 : 0) - intendedMisses), -3.0, 2.0);
    }
}

} // namespace signalbox
