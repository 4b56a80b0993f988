#pragma once

#include "ui/figures/tables/record_table.h"

namespace signalbox::ui {

/// Gives a table of tasks a column for each parameter of a sweep, headed as a command writes it: {seed}. It looks
/// through the tasks off the window's thread, and through each only once.
class ParameterColumns {
public:
    explicit ParameterColumns(RecordTable& table) : table_(table) {}

    void present(const SnapshotPtr& run);
    /// Call it when the table is cleared.
    void reset();

private:
    RecordTable& table_;
    SnapshotPtr latest_;
    std::size_t tasksSeen_ = 0;
    std::vector<std::string> names_;
    Job finding_;
};

} // namespace signalbox::ui
