#pragma once

#include "ui/pages/common/setup.h"

class QWidget;

namespace signalbox::ui {

// A list of the set-up's endpoints or functions, beside a form for the chosen one. Every edit is a step to undo.

QWidget* makeEndpointEditor(Setup& setup);
/// It also lists the functions that only the tasks name; editing one declares it.
QWidget* makeFunctionEditor(Setup& setup);

} // namespace signalbox::ui
