#pragma once

#include "core/store/database.h"
#include "core/store/session_writer.h"

namespace signalbox {

/// Writes or replaces rows of the table of tasks.
void writeTaskRows(SQLite::Database& database, RunNumber run, const RunInputs& inputs,
                   std::span<const TaskUpdate> tasks);

} // namespace signalbox
