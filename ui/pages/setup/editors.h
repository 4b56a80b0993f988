#pragma once

#include "ui/pages/common/setup.h"

class QWidget;

namespace signalbox::ui {

// A list of the set-up's endpoints or functions, beside a form for the chosen one. Every edit is a step to undo.

QWidget* makeEndpointEditor(Setup& setup);
/// It also lists the functions that only the tasks name; editing one declares it.
QWidget* makeFunctionEditor(Setup& setup);

/// The strategy's settings, and those that every run has.
QWidget* makeSettingsEditor(Setup& setup);

// Dialogs that make or change the set-up's tasks without a file.

void pasteTasks(QWidget* parent, Setup& setup);
void generateTasks(QWidget* parent, Setup& setup);
/// Scales the load, or cuts a time window, or both.
void reshapeTasks(QWidget* parent, Setup& setup);

} // namespace signalbox::ui
