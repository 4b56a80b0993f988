#pragma once

// Ways to make or change the set-up's tasks without a file.

#include "ui/setup/setup.h"

class QPlainTextEdit;
class QWidget;

namespace signalbox::ui {

void pasteTasks(QWidget* parent, Setup& setup);
void generateTasks(QWidget* parent, Setup& setup);
/// Scales the load, or cuts a time window, or both.
void reshapeTasks(QWidget* parent, Setup& setup);

/// A box for commands, a task table or YAML, as parseSubmission() reads them.
QPlainTextEdit* taskTextBox();

} // namespace signalbox::ui
