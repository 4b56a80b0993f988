#pragma once

#include "core/formats/task_collector.h"

namespace signalbox::formats {

/// Gives the row this shell command as it stands, and its program as the function.
void giveCommand(TaskRow& row, std::string_view command, TaskCollector& collector);

/// Without the blanks at its end that the shell would pass over.
std::string_view withoutFinalBlanks(std::string_view command);

} // namespace signalbox::formats
