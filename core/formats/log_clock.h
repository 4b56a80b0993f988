#pragma once

#include "core/formats/text/dates.h"
#include "core/model/recording.h"
#include "core/model/settings.h"

#include <absl/time/time.h>

namespace signalbox::formats {

/// The times of one job, in the order in which they happen. A log may lack any of them.
struct JobTimes {
    std::optional<Time> submit;
    std::optional<Time> eligible;
    std::optional<Time> start;
    std::optional<Time> end;
    std::optional<Duration> elapsed;
};

/// Reads the dates of a trace in the zone of the setting `time_zone`, where they name none themselves.
class LogClock {
public:
    /// Throws InputError for an unknown zone.
    explicit LogClock(const Settings& settings);

    [[nodiscard]] bool hasZone() const { return zone_.has_value(); }
    /// The time since 1970. Of a local time that the clocks showed twice, the first; settle() may choose the second.
    Time timeOf(const Date& date);
    /// Call it for each job, after timeOf(). In the hour that repeats, it chooses the readings that keep the job's
    /// times in order and agree with its elapsed time. If several do, it takes those that follow the previous job's
    /// submission, and returns false.
    bool settle(JobTimes& times);
    /// For a run whose time 0 is so long after 1970.
    [[nodiscard]] CalendarOrigin originAt(Duration since1970) const;

private:
    std::string zoneName_;
    std::optional<absl::TimeZone> zone_;
    std::vector<std::pair<Time, Time>> repeated_; ///< Both readings of each such time since the last settle().
    Time lastSubmit_;
    bool sawLocal_ = false;
    bool sawZoned_ = false;
};

} // namespace signalbox::formats
