#include "core/formats/native/log_columns.h"

#include "core/formats/native/values.h"
#include "core/formats/recorded_states.h"
#include "core/formats/task_collector.h"
#include "core/model/calendar.h"
#include "core/model/quantities.h"

namespace signalbox::formats {
namespace {

const Recording& recordingIn(const Workload& tasks, TaskId task) {
    static const Recording none;
    return tasks.recordings.empty() ? none : tasks.recordings[task];
}

/// What holds for the whole log is written in its first row alone.
const CalendarOrigin* originIn(const Workload& tasks, TaskId task) {
    return task.index() == 0 && tasks.origin ? &*tasks.origin : nullptr;
}

} // namespace

std::span<const LogColumn> logColumns() {
    using Text = std::string;
    static constexpr std::array<LogColumn, 9> columns{{
        {"recorded_state",
         [](const Workload& tasks, TaskId task) { return Text(nameOf(recordingIn(tasks, task).state)); }},
        {"recorded_exit_code",
         [](const Workload& tasks, TaskId task) {
             const std::optional<std::uint8_t> code = recordingIn(tasks, task).exitCode;
             return code ? std::to_string(*code) : "";
         }},
        {"recorded_held",
         [](const Workload& tasks, TaskId task) {
             const Duration held = recordingIn(tasks, task).held;
             return held > Duration{} ? secondsText(held) : "";
         }},
        {"recorded_cpu_time",
         [](const Workload& tasks, TaskId task) {
             const Duration used = recordingIn(tasks, task).cpuTime;
             return used == forever ? "" : secondsText(used);
         }},
        {"recorded_memory",
         [](const Workload& tasks, TaskId task) {
             const std::optional<Bytes> used = recordingIn(tasks, task).memoryUsed;
             return used ? bytesText(*used) : "";
         }},
        {"recorded_withdrawn",
         [](const Workload& tasks, TaskId task) { return Text(tasks.rows()[task].truth.withdrawn ? "true" : ""); }},
        {"recorded_time_zero",
         [](const Workload& tasks, TaskId task) {
             const CalendarOrigin* origin = originIn(tasks, task);
             return origin == nullptr
                        ? ""
                        : Calendar(*origin, "UTC")
                              .text(Time(), origin->zoneless ? "%Y-%m-%dT%H:%M:%E*S" : "%Y-%m-%dT%H:%M:%E*SZ");
         }},
        {"recorded_time_zone",
         [](const Workload& tasks, TaskId task) { return originIn(tasks, task) == nullptr ? "" : tasks.origin->zone; }},
        {"recorded_period_start",
         [](const Workload& tasks, TaskId task) {
             const bool given = task.index() == 0 && tasks.periodStart >= Time();
             return given ? secondsText(tasks.periodStart->time_since_epoch()) : "";
         }},
    }};
    return columns;
}

bool isLogColumn(std::string_view heading) {
    return std::ranges::any_of(
        logColumns(), [key = keyOf(heading)](const LogColumn& column) { return keyOf(column.heading) == key; });
}

LogColumnReader::LogColumnReader(Table& table, Column state)
    : table_(table), state_(ownState_ ? ownState_ : state),
      hasColumns_(state || std::ranges::any_of(table.headings(), isLogColumn)) {}

void LogColumnReader::read(TaskRow& row, Recording& recording) {
    recording.state = stateMeantBy(table_.text(state_));
    if (ownState_ && recording.state == RecordedState::Unknown && !table_.isAbsent(state_)) {
        table_.refuse(state_, "is not a state", "Give one of Slurm's, such as COMPLETED, FAILED or TIMEOUT.");
    }
    recording.exitCode = exitCodeOf(wholeNumberIn(table_, exitCode_, UINT8_MAX));
    recording.held = table_.duration(held_).value_or(Duration{});
    recording.cpuTime = table_.duration(cpuTime_).value_or(forever);
    recording.memoryUsed = table_.bytes(memory_, mebibytes(1));
    const std::optional<bool> withdrawn = parseFlag(table_.text(withdrawn_));
    if (!withdrawn && !table_.isAbsent(withdrawn_)) {
        table_.refuse(withdrawn_, "is not true or false", "Give true, false, yes or no.");
    }
    row.truth.withdrawn = withdrawn.value_or(false);
    if (const std::optional<Instant> zero = table_.instant(timeZero_)) {
        dateOfZero_ = Date{zero->time, zero->zoned || !zero->dated};
    }
    if (const std::optional<Duration> start = table_.duration(periodStart_)) {
        startOfPeriod_ = Time(*start);
    }
    if (!table_.text(zone_).empty()) {
        zoneName_ = table_.text(zone_);
        locateErrors(table_.here(), [&] { return timeZoneNamed(zoneName_); });
    }
}

void LogColumnReader::finish(Workload& tasks, LogClock clock) const {
    if (dateOfZero_) {
        tasks.origin = clock.originAt(clock.timeOf(*dateOfZero_).time_since_epoch());
        tasks.origin->zone = zoneName_.empty() ? tasks.origin->zone : zoneName_;
    }
    tasks.periodStart = startOfPeriod_;
}

} // namespace signalbox::formats
