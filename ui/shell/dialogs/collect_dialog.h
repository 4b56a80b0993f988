#pragma once

#include "ui/widgets/prompts.h"

namespace signalbox::ui {

/// Asks for a cluster and a period, gathers an export of it, and gives its folder to `open`.
void showCollectDialog(QWidget* parent, PathChosen open);

} // namespace signalbox::ui
