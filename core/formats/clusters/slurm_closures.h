#pragma once

// Slurm's reservations and node events, as closures on a run's clock.

#include "core/formats/clusters/slurm.h"
#include "core/model/calendar.h"

namespace signalbox::formats {

/// Reads the dates in the files beside a log.
class ExportClock {
public:
    /// `zone` is the setting `time_zone`, which is used if the log names none.
    ExportClock(const CalendarOrigin& origin, std::string_view zone);

    /// Of seconds since 1970, or a date with or without its offset from UTC. None if it is neither.
    std::optional<Time> timeOf(std::string_view text);
    /// The same, and none for "Unknown" and the like. Throws InputError for other text.
    std::optional<Time> timeIn(const SlurmRecord& record, std::string_view keys);
    /// True if some dates were local ones and others were not, and no time zone relates them.
    [[nodiscard]] bool guessedZone() const { return guessedZone_; }

private:
    Calendar calendar_;
    bool zoneless_;
    bool zoneKnown_;
    bool guessedZone_ = false;
};

class ClosureReader {
public:
    /// The log has its jobs from time 0 until `logEnd`.
    ClosureReader(ExportClock& clock, Time logEnd, ClusterRules& rules, LoadNotes& notes)
        : clock_(clock), logEnd_(logEnd), rules_(rules), notes_(notes) {}

    /// What `sacctmgr -P show reservation` or `scontrol show reservation` prints.
    void readReservations(const Source& source, std::span<const SlurmNode> nodes);
    /// What `sacctmgr -P show events` prints.
    void readEvents(const Source& source);
    /// Closes each node that is down now from the time in its reason, and clears its state.
    void takeDownNodes(std::span<SlurmNode> nodes);
    void add(const NodeClosure& closure);
    /// Call it last, for a closure that was read at an earlier time. Where one that was read now overlaps it, that one
    /// tells its end. Otherwise it lasts until `end` at most.
    void addEarlier(const NodeClosure& closure, Time end);
    /// Adds the closures to the rules, in order of time, with those that touch or repeat each other joined.
    void finish();

private:
    /// From and to.
    using Span = std::pair<Time, Time>;
    struct Closed {
        NodeClosure::Kind kind;
        std::string name;
        std::string node;

        auto operator<=>(const Closed&) const = default;
    };

    std::optional<Span> spanIn(const SlurmRecord& record);

    ExportClock& clock_;
    Time logEnd_;
    ClusterRules& rules_;
    LoadNotes& notes_;
    std::map<Closed, std::vector<Span>> spans_;
};

} // namespace signalbox::formats
