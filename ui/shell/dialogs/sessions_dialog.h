#pragma once

#include "core/store/session.h"

#include <functional>

class QWidget;

namespace signalbox::ui {

using RunChosen = std::function<void(const std::filesystem::path& session, RunNumber run)>;

/// Lists the runs of all the user's sessions, to open one or to delete the old ones. `inUse` is never deleted.
void showSessionsDialog(QWidget* parent, const std::filesystem::path& inUse, RunChosen open);

} // namespace signalbox::ui
