#pragma once

#include "core/run/command_edit.h"

class QWidget;

namespace signalbox::ui {

/// Lets the user correct the command of a task that did not complete, and offers the same change for others like it.
/// `going` says that the run is active.
void askToEditCommand(QWidget* parent, SnapshotPtr run, TaskId task, bool going,
                      std::function<void(std::vector<EditedCommand>)> edited);

} // namespace signalbox::ui
