#pragma once

// Dates on an axis whose values are seconds of a run's time.

#include "ui/figures/charts/scale.h"

namespace signalbox::ui {

/// Round local times, days, months or years, about `spacing` pixels apart or more. The first tick names its day.
std::vector<Tick> dateTicks(const Scale& scale, const Calendar& calendar, double spacing);

/// A moment down to `resolution` seconds: "Fri 30 Dec 2016 07:03". Without a calendar it is formatClock().
QString formatMoment(double seconds, const Calendar* calendar, double resolution = 1);

/// What ticks leave out, for a figure that leaves the window: "Dec 2016 to Jan 2017, Europe/Berlin".
QString dateCaption(Range seconds, const Calendar& calendar);

} // namespace signalbox::ui
