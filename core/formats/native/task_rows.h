#pragma once

#include "core/formats/native/task_columns.h"
#include "core/formats/task_collector.h"

namespace signalbox::formats {

/// Turns the rows of a table into tasks. Each keeps its cells of the `kept` columns. `state` is the column in which
/// another tool's log gives the recorded states.
std::shared_ptr<Workload> readTaskRows(Table& table, const TaskColumns& columns, const Reading& reading,
                                       TaskCollector::Origin origin, std::vector<Column> kept, Column state = {});

} // namespace signalbox::formats
