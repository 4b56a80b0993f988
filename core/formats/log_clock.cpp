#include "core/formats/log_clock.h"

#include "core/model/calendar.h"

#include <bit>

namespace signalbox::formats {
namespace {

constexpr std::array jobTimeMembers{&JobTimes::submit, &JobTimes::eligible, &JobTimes::start, &JobTimes::end};

/// How many of the times are out of order, and how far the start and end are from giving the elapsed time.
std::pair<int, Duration> contradictionIn(const JobTimes& times) {
    int reversed = 0;
    Time previous = Time::min();
    for (const auto member : jobTimeMembers) {
        const Time time = (times.*member).value_or(previous);
        reversed += time < previous ? 1 : 0;
        previous = time;
    }
    return {reversed, times.start && times.end && times.elapsed
                          ? std::chrono::abs(*times.end - *times.start - *times.elapsed)
                          : Duration{}};
}

} // namespace

LogClock::LogClock(const Settings& settings) {
    if (const auto given = settings.find("time_zone"); given != settings.end() && !given->second.empty()) {
        zone_ = timeZoneNamed(given->second);
        zoneName_ = given->second == "local" ? "" : given->second;
    }
}

Time LogClock::timeOf(const Date& date) {
    (date.zoned ? sawZoned_ : sawLocal_) = true;
    if (date.zoned || !zone_) {
        return Time(date.since1970);
    }
    const auto seconds = std::chrono::floor<std::chrono::seconds>(date.since1970);
    const absl::TimeZone::TimeInfo readings = zone_->At(absl::CivilSecond(1970) + seconds.count());
    const auto timeAt = [&](absl::Time time) {
        return Time(Duration(absl::ToUnixMicros(time)) + (date.since1970 - seconds));
    };
    if (readings.kind == absl::TimeZone::TimeInfo::REPEATED) {
        repeated_.emplace_back(timeAt(readings.pre), timeAt(readings.post));
    }
    return timeAt(readings.pre);
}

bool LogClock::settle(JobTimes& times) {
    bool certain = true;
    if (!repeated_.empty()) {
        struct Choice {
            std::tuple<std::pair<int, Duration>, bool, int> cost;
            JobTimes times;
        };
        std::vector<Choice> choices;
        // A set bit takes the second reading of that time.
        for (unsigned seconds = 0; seconds < 1U << jobTimeMembers.size(); ++seconds) {
            JobTimes tried = times;
            int moved = 0;
            for (std::size_t i = 0; i < jobTimeMembers.size(); ++i) {
                std::optional<Time>& time = tried.*jobTimeMembers[i];
                const auto found = std::ranges::find(repeated_, time.value_or(never), &std::pair<Time, Time>::first);
                if ((seconds >> i & 1U) != 0 && found != repeated_.end()) {
                    time = found->second;
                    ++moved;
                }
            }
            if (moved == std::popcount(seconds)) {
                choices.push_back({{contradictionIn(tried), tried.submit.value_or(never) < lastSubmit_, moved}, tried});
            }
        }
        const Choice best = std::ranges::min(choices, {}, &Choice::cost);
        certain = std::ranges::count(choices, contradictionIn(best.times),
                                     [](const Choice& choice) { return std::get<0>(choice.cost); }) == 1;
        times = best.times;
        repeated_.clear();
    }
    lastSubmit_ = times.submit.value_or(lastSubmit_);
    return certain;
}

CalendarOrigin LogClock::originAt(Duration since1970) const {
    const bool takenAsUtc = sawLocal_ && !zone_;
    return {since1970, takenAsUtc && sawZoned_ ? "UTC" : zoneName_, takenAsUtc && !sawZoned_};
}

} // namespace signalbox::formats
