#include "ui/figures/charts/date_ticks.h"

#include "core/analysis/time_range.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

constexpr double secondsInDay = 86'400;
constexpr double secondsInMonth = 30 * secondsInDay;

/// The strftime format of a time of day that tells moments `resolution` seconds apart.
std::string timeOfDayFormat(double resolution) {
    const int decimals = std::clamp(static_cast<int>(-std::floor(std::log10(resolution) + 1e-9)), 0, 6);
    return decimals > 0 ? QString("%H:%M:%E%1S").arg(decimals).toStdString() : resolution < 60 ? "%H:%M:%S" : "%H:%M";
}

class DateTicker {
public:
    DateTicker(Range seconds, const Calendar& calendar)
        : calendar_(calendar), from_(timeAt(seconds.from)), to_(timeAt(seconds.to)) {}

    /// Steps of an hour or less are even, so an hour that the clocks repeat has its ticks twice.
    std::vector<Tick> everyFewMinutes(double step) {
        const Duration length = fromSeconds(step);
        const absl::CivilSecond local = calendar_.civil(from_);
        const Duration intoHour = std::chrono::minutes(local.minute()) + std::chrono::seconds(local.second()) +
                                  Duration(absl::ToInt64Microseconds(subsecondsAt(from_)));
        for (Time time = from_ - intoHour % length; time <= to_; time += length) {
            addTimeOfDay(time, step);
        }
        return ticks_;
    }

    std::vector<Tick> everyFewHours(int hours) {
        for (absl::CivilHour hour = absl::CivilDay(calendar_.civil(from_)); calendar_.timeOf(hour) <= to_;
             hour += hours) {
            addTimeOfDay(calendar_.timeOf(hour), 3600);
        }
        return ticks_;
    }

    /// Counted from a Monday, so that weeks begin on one, and ticks stay put as the view moves.
    std::vector<Tick> everyFewDays(int days) {
        constexpr absl::CivilDay monday(1900, 1, 1);
        absl::CivilDay date(calendar_.civil(from_));
        for (date -= (date - monday) % days; calendar_.timeOf(date) <= to_; date += days) {
            add(calendar_.timeOf(date), "%-d %b");
        }
        return ticks_;
    }

    std::vector<Tick> everyFewMonths(absl::civil_diff_t months) {
        absl::CivilMonth month(calendar_.civil(from_));
        for (month -= (month - absl::CivilMonth(0, 1)) % months; calendar_.timeOf(month) <= to_; month += months) {
            add(calendar_.timeOf(month), months >= 12 ? "%Y" : month.month() == 1 || ticks_.empty() ? "%b %Y" : "%b");
        }
        return ticks_;
    }

private:
    [[nodiscard]] absl::Duration subsecondsAt(Time time) const {
        return calendar_.zone().At(calendar_.absolute(time)).subsecond;
    }

    void add(Time time, std::string_view format) {
        if (time >= from_ && (ticks_.empty() || toSeconds(time) > ticks_.back().value)) {
            ticks_.push_back({toSeconds(time), qs(calendar_.text(time, format))});
        }
    }

    void addTimeOfDay(Time time, double step) {
        const std::string clock = timeOfDayFormat(step);
        const bool midnight = calendar_.timeOf(absl::CivilDay(calendar_.civil(time))) == time;
        add(time, midnight ? "%-d %b" : ticks_.empty() ? std::string("%-d %b ").append(clock) : clock);
    }

    const Calendar& calendar_;
    Time from_;
    Time to_;
    std::vector<Tick> ticks_;
};

} // namespace

std::vector<Tick> dateTicks(const Scale& scale, const Calendar& calendar, double spacing) {
    const double least = scale.values().length() * std::min(spacing / std::max(scale.pixels().length(), 1.0), 1.0);
    DateTicker ticker(scale.values(), calendar);
    if (const double step = roundStep(least, Unit::Seconds); step < secondsInDay) {
        return step <= 3600 ? ticker.everyFewMinutes(step) : ticker.everyFewHours(static_cast<int>(step / 3600));
    }
    for (const int days : {1, 2, 7, 14}) {
        if (days * secondsInDay >= least) {
            return ticker.everyFewDays(days);
        }
    }
    for (const int months : {1, 2, 3, 6}) {
        if (months * secondsInMonth >= least) {
            return ticker.everyFewMonths(months);
        }
    }
    return ticker.everyFewMonths(12 * std::llround(roundStep(least / (12 * secondsInMonth), Unit::Count)));
}

QString formatMoment(double seconds, const Calendar* calendar, double resolution) {
    if (calendar == nullptr) {
        return formatClock(seconds, resolution);
    }
    return qs(calendar->text(timeAt(seconds), std::string("%a %-d %b %Y ").append(timeOfDayFormat(resolution))));
}

QString dateCaption(Range seconds, const Calendar& calendar) {
    const QString first = qs(calendar.text(timeAt(seconds.from), "%b %Y"));
    const QString last = qs(calendar.text(timeAt(seconds.to) - Duration(1), "%b %Y"));
    return (first == last ? first : first + " to " + last) + ", " + qs(zoneText(calendar));
}

} // namespace signalbox::ui
