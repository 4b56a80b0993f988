#pragma once

// A search is words that must all occur, in any order. ASCII letters match in either case.

#include "core/analysis/task_selection.h"
#include "ui/figures/tables/row_order.h"

namespace signalbox::ui {

struct TaskFilter {
    std::vector<TaskPhase> phases; ///< Empty means all.
    EndpointId endpoint;
    std::string search; ///< In the task's name, function, user, endpoint and command, and a log's nodes.
    TaskSelection selection;
    std::optional<TimeRange> range; ///< In which it waited or ran.
};

struct LogFilter {
    LogLevel least = LogLevel::Info;
    EndpointId endpoint;
    TaskId task;
    std::string search;
};

/// Empty if it would keep everything.
RecordFilter filterOf(const TaskFilter& filter);
RecordFilter filterOf(const LogFilter& filter);

} // namespace signalbox::ui
