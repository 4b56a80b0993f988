#pragma once

// The columns in which a task table keeps the rest of what a log recorded. They are no fields: no command can use
// them, and no mapping names them.

#include "core/formats/text/table.h"
#include "core/model/workload.h"

namespace signalbox::formats {

class LogClock;

struct LogColumn {
    std::string_view heading;
    /// Empty if the task has no such value.
    std::string (*write)(const Workload& tasks, TaskId task);
};

std::span<const LogColumn> logColumns();
bool isLogColumn(std::string_view heading);

class LogColumnReader {
public:
    /// `state` is a column of another name that holds the recorded states, or none.
    LogColumnReader(Table& table, Column state);

    [[nodiscard]] bool hasColumns() const { return hasColumns_; }
    /// Reads the table's current row. Throws RowError.
    void read(TaskRow& row, Recording& recording);
    /// Gives the tasks what the rows said of the log as a whole. A `time_zero` without a zone is read in the clock's.
    void finish(Workload& tasks, LogClock clock) const;

private:
    Table& table_;
    Column ownState_ = table_.find("recordedstate");
    Column state_;
    Column exitCode_ = table_.find("recordedexitcode");
    Column held_ = table_.find("recordedheld");
    Column cpuTime_ = table_.find("recordedcputime");
    Column memory_ = table_.find("recordedmemory");
    Column withdrawn_ = table_.find("recordedwithdrawn");
    Column timeZero_ = table_.find("recordedtimezero");
    Column zone_ = table_.find("recordedtimezone");
    Column periodStart_ = table_.find("recordedperiodstart");
    bool hasColumns_;
    std::optional<Date> dateOfZero_;
    std::string zoneName_;
    std::optional<Time> startOfPeriod_;
};

} // namespace signalbox::formats
