#pragma once

// From values to pixels, and where the ticks fall. Charts and the timeline share it.

#include "ui/figures/charts/chart.h"

#include <algorithm>
#include <cmath>

class QFontMetricsF;

namespace signalbox::ui {

class Scale {
public:
    Scale() = default;
    /// `values` has a length, and is positive if `log`. `pixels` may run backwards.
    Scale(Range values, Range pixels, bool log = false)
        : values_(values), pixels_(pixels), log_(log), origin_(warp(values.from)),
          slope_(pixels.length() / (warp(values.to) - origin_)) {}

    [[nodiscard]] const Range& values() const { return values_; }
    [[nodiscard]] const Range& pixels() const { return pixels_; }
    [[nodiscard]] bool isLog() const { return log_; }

    [[nodiscard]] double pixel(double value) const { return pixels_.from + (warp(value) - origin_) * slope_; }
    /// Values out of range go to the nearer end.
    [[nodiscard]] double clampedPixel(double value) const { return pixel(std::clamp(value, values_.from, values_.to)); }
    [[nodiscard]] double value(double pixel) const {
        const double warped = origin_ + (pixel - pixels_.from) / slope_;
        return log_ ? std::exp(warped) : warped;
    }

    /// The values on show after magnifying by `factor` while `pixel` stays where it is.
    [[nodiscard]] Range zoomed(double pixel, double factor) const {
        return {value(pixel + (pixels_.from - pixel) / factor), value(pixel + (pixels_.to - pixel) / factor)};
    }
    /// The values on show after dragging the picture by this many pixels.
    [[nodiscard]] Range dragged(double by) const { return {value(pixels_.from - by), value(pixels_.to - by)}; }

private:
    [[nodiscard]] double warp(double value) const { return log_ ? std::log(std::max(value, 1e-300)) : value; }

    Range values_;
    Range pixels_;
    bool log_ = false;
    double origin_ = 0;
    double slope_ = 1;
};

struct Tick {
    double value = 0;
    QString label;
};

/// The smallest round step that is at least `least`: 1, 2 or 5 times a power of ten, or what a clock would call round.
double roundStep(double least, Unit unit);

/// Round values at least `spacing` pixels apart, labelled exactly.
std::vector<Tick> ticksOf(const Scale& scale, Unit unit, double spacing);

/// As many as have room for their labels side by side. With a calendar, they are dates.
std::vector<Tick> ticksAcross(const Scale& scale, Unit unit, const QFontMetricsF& metrics, const Calendar* calendar);

/// A moment on the run's axis, down to `resolution` seconds: "00:41:10", "12d 03:00", "00:00:01.250".
QString formatClock(double seconds, double resolution = 1);

} // namespace signalbox::ui
