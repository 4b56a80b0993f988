#pragma once

#include "ui/shell/dialogs/change_editors.h"

namespace signalbox::ui {

class PageContext;

/// Lets the user describe a change to the active run, shows its forecast beside that without it, and applies it if
/// asked. A simulation waits meanwhile.
void askWhatIf(QWidget* parent, PageContext& context, ChangeKind first);

} // namespace signalbox::ui
