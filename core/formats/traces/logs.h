#pragma once

// What the readers of several logs share.

#include "core/formats/task_collector.h"

namespace signalbox::formats {

/// The value of a cell that the row cannot do without. Throws RowError if there is none.
template <typename Value>
Value required(std::optional<Value> value, const Table& table, Column column) {
    if (!value) {
        table.refuse(column, "is missing", "Complete the row or remove it.");
    }
    return *value;
}

/// A number of a JSON log; none if it is absent. Throws RowError unless it is from 0 to `most`.
std::optional<double> numberIn(const Node& owner, std::string_view key, double most, const std::string& file);

/// A machine that is one pool of processors.
EndpointEntry poolOf(double cpus);

} // namespace signalbox::formats
