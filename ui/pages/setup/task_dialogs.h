#pragma once

// Ways to make or change the set-up's tasks without a file.

#include "ui/pages/common/setup.h"

class QWidget;

namespace signalbox::ui {

void pasteTasks(QWidget* parent, Setup& setup);
void generateTasks(QWidget* parent, Setup& setup);
/// Scales the load, or cuts a time window, or both.
void reshapeTasks(QWidget* parent, Setup& setup);

} // namespace signalbox::ui
