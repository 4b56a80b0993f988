#pragma once

// Which rows of the results are shown, and in what order. It reads files, so it is for a background thread.

#include "core/live/results/results.h"

#include <atomic>

namespace signalbox::ui {

struct ResultQuery {
    std::string search;                      ///< Words that a row's cells must all hold, in any case.
    std::optional<std::vector<TaskId>> only; ///< Of the latest run, in order.
    std::optional<std::size_t> sortColumn;
    bool descending = false;
};

/// As much of a value or output as a cell can use.
inline constexpr std::size_t cellBytes = 4096;

/// A task's value or output, ending in … if there is more.
std::string contentText(const TaskResult& row, std::size_t mostBytes = cellBytes);

/// Numbers sort by value and before other text, and empty cells come last. The result means nothing once `cancelled`
/// is set.
std::vector<std::size_t> resultRows(const Results& results, const ResultQuery& query,
                                    const std::atomic<bool>& cancelled);

} // namespace signalbox::ui
