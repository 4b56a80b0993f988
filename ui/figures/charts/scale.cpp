#include "ui/figures/charts/scale.h"

#include "ui/figures/charts/date_ticks.h"

#include <QFontMetricsF>
#include <QLocale>

#include <array>
#include <span>

namespace signalbox::ui {
namespace {

constexpr double minute = 60;
constexpr double hour = 3600;
constexpr double day = 86400;
constexpr std::array<double, 17> clockSteps{1,   2,   5,    10,   15,       30,       60,       120,      300,
                                            600, 900, 1800, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour};
constexpr std::array<double, 17> clockDecades{1e-6, 1e-5,     1e-4,      1e-3,       1e-2,     0.1,
                                              1,    10,       minute,    600,        hour,     6 * hour,
                                              day,  10 * day, 100 * day, 1000 * day, 1e4 * day};

double decimalStep(double least) {
    const double decade = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
        if (factor * decade >= least * (1 - 1e-9)) {
            return factor * decade;
        }
    }
    return 10 * decade;
}

QString withDecimalsOf(double value, double step) {
    const int decimals = std::clamp(static_cast<int>(-std::floor(std::log10(step) + 1e-9)), 0, 12);
    return QLocale(QLocale::English).toString(value, 'f', decimals);
}

/// All labels of an axis share a unit, unless that would need long numbers.
QString timeLabel(double value, double step, double largest) {
    static constexpr std::pair<double, const char*> units[] = {{day, " d"}, {hour, " h"},  {minute, " min"},
                                                               {1, " s"},   {1e-3, " ms"}, {1e-6, " µs"}};
    if (value == 0) {
        return "0";
    }
    if (step < 1 && largest >= 1 && largest < 100) {
        return withDecimalsOf(value, step) + " s";
    }
    for (const auto& [size, name] : units) {
        if (step >= size * (1 - 1e-9)) {
            const bool brief = size == day || largest / size < (size < 1 ? 1001 : 241);
            return brief ? withDecimalsOf(value / size, 1) + name : formatClock(value, step);
        }
    }
    return formatClock(value, step);
}

QString tickLabel(double value, double step, double largest, Unit unit) {
    switch (unit) {
    case Unit::Seconds:
        return timeLabel(value, step, largest);
    case Unit::Share:
        return withDecimalsOf(value * 100, step * 100) + '%';
    case Unit::Bytes:
        return value == 0 ? "0" : formatValue(value, unit);
    case Unit::Number:
    case Unit::Count:
        break;
    }
    return step >= 1e6 ? withDecimalsOf(value / 1e6, 1) + (value == 0 ? "" : " M") : withDecimalsOf(value, step);
}

std::vector<Tick> logTicks(const Scale& scale, Unit unit, double spacing) {
    const Range range{scale.values().from * (1 - 1e-9), scale.values().to * (1 + 1e-9)};
    std::vector<double> coarse;
    if (unit == Unit::Seconds) {
        std::ranges::copy_if(clockDecades, std::back_inserter(coarse), [&](double at) { return range.contains(at); });
    } else {
        const double base = unit == Unit::Bytes ? 4 : 10;
        for (int power = static_cast<int>(std::ceil(std::log(range.from) / std::log(base)));
             std::pow(base, power) <= range.to; ++power) {
            coarse.push_back(std::pow(base, power));
        }
    }
    std::vector<double> fine;
    for (double at = roundStep(range.from, unit); coarse.size() < 3 && at <= range.to;) {
        fine.push_back(at);
        at = roundStep(at * 1.01, unit);
    }
    std::vector<Tick> ticks;
    for (const double at : coarse.size() < 3 ? fine : coarse) {
        if (ticks.empty() || std::abs(scale.pixel(at) - scale.pixel(ticks.back().value)) >= spacing) {
            ticks.push_back({at, tickLabel(at, at, at, unit)});
        }
    }
    return ticks;
}

} // namespace

double roundStep(double least, Unit unit) {
    if (unit == Unit::Bytes) {
        return std::exp2(std::ceil(std::log2(std::max(least, 1.0))));
    }
    if (unit == Unit::Seconds && least > 1) {
        const auto* step = std::ranges::lower_bound(clockSteps, least);
        return step != clockSteps.end() ? *step : day * decimalStep(std::max(least / day, 1.0));
    }
    return decimalStep(std::max(least, unit == Unit::Count ? 1.0 : unit == Unit::Seconds ? 1e-6 : 1e-12));
}

std::vector<Tick> ticksOf(const Scale& scale, Unit unit, double spacing) {
    const Range range = scale.values();
    if (scale.isLog() && range.to > 4 * range.from) {
        return logTicks(scale, unit, spacing);
    }
    const double room = std::max(std::abs(scale.pixels().length()), 1.0);
    const double step = roundStep(range.length() * std::min(spacing / room, 1.0), unit);
    const double largest = std::max(std::abs(range.from), std::abs(range.to));
    const double first = std::ceil(range.from / step - 1e-9);
    const int count = static_cast<int>(std::floor(range.to / step + 1e-9) - first) + 1;
    std::vector<Tick> ticks;
    for (int i = 0; i < count; ++i) {
        const double value = (first + i) * step;
        ticks.push_back({value, tickLabel(value, step, largest, unit)});
    }
    return ticks;
}

std::vector<Tick> ticksAcross(const Scale& scale, Unit unit, const QFontMetricsF& metrics, const Calendar* calendar) {
    double spacing = (scale.isLog() ? 2.2 : 3.5) * metrics.height();
    while (true) {
        std::vector<Tick> ticks =
            calendar != nullptr ? dateTicks(scale, *calendar, spacing) : ticksOf(scale, unit, spacing);
        const auto collide = [&](const Tick& a, const Tick& b) {
            const double needed = (metrics.horizontalAdvance(a.label) + metrics.horizontalAdvance(b.label)) / 2;
            return scale.pixel(b.value) - scale.pixel(a.value) < needed + metrics.height();
        };
        if (std::ranges::adjacent_find(ticks, collide) == ticks.end() || spacing > scale.pixels().length()) {
            return ticks;
        }
        spacing *= 1.3;
    }
}

QString formatClock(double seconds, double resolution) {
    const int decimals = std::clamp(static_cast<int>(-std::floor(std::log10(resolution) + 1e-9)), 0, 6);
    const auto perSecond = std::llround(std::pow(10, decimals));
    const auto parts = static_cast<long long>(std::abs(seconds) * static_cast<double>(perSecond) + 1e-2);
    const auto whole = parts / perSecond;
    const auto padded = [](long long value, int width) { return QString::number(value).rightJustified(width, '0'); };
    const bool days = whole >= 86400;
    QString text = seconds < 0 && parts > 0 ? "−" : "";
    text += days ? QString::number(whole / 86400) + "d " : "";
    text += padded(whole / 3600 % 24, 2) + ':' + padded(whole / 60 % 60, 2);
    if (!days || resolution < minute) {
        text += ':' + padded(whole % 60, 2);
    }
    return decimals > 0 ? text + '.' + padded(parts % perSecond, decimals) : text;
}

} // namespace signalbox::ui
