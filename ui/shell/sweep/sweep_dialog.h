#pragma once

#include "ui/pages/common/launch_dialog.h"
#include "ui/pages/common/page_context.h"

class QDialog;

namespace signalbox::ui {

/// The form for a sweep, which keeps what was typed when it is closed and opened again. Its button hands `confirm` a
/// launch to ask the user about, and the form stays open until it is hidden.
QDialog* makeSweepDialog(QWidget* parent, const PageContext& context, std::function<void(LaunchPlan)> confirm);

} // namespace signalbox::ui
