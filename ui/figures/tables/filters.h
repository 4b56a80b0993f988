#pragma once

// A search is words that must all occur, in any order. ASCII letters match in either case.

#include "core/analysis/task_selection.h"
#include "core/model/watch_log.h"
#include "ui/figures/results/task_key.h"
#include "ui/figures/tables/row_order.h"

namespace signalbox::ui {

struct TaskFilter {
    std::vector<TaskPhase> phases; ///< Empty means all.
    EndpointId endpoint;
    /// In the task's name, function, user, account, QOS, partition, endpoint, command and values, and a log's nodes.
    std::string search;
    TaskSelection selection;
    std::optional<TimeRange> range; ///< In which it waited or ran.
};

struct LogFilter {
    LogLevel least = LogLevel::Info;
    EndpointId endpoint;
    std::optional<TaskKey> task;
    std::string search;
};

/// For a watched cluster.
struct NodeFilter {
    std::vector<NodeStatus::State> states; ///< Empty means all.
    EndpointId endpoint;
    std::string search; ///< In the node's name and partitions, and Slurm's state and reason.
};

/// Empty if it would keep everything.
RecordFilter filterOf(const TaskFilter& filter);
RecordFilter filterOf(const LogFilter& filter);
RecordFilter filterOf(const NodeFilter& filter);

} // namespace signalbox::ui
