#pragma once

#include "core/model/ids.h"
#include "core/run/simulations.h"
#include "ui/shell/dialogs/change_editors.h"

class QWidget;

namespace signalbox::ui {

class PageContext;
class RunWatcher;

/// Lets the user describe a change to the active run, shows its forecast beside that without it, and applies it if
/// asked. A simulation waits meanwhile.
void askWhatIf(QWidget* parent, PageContext& context, ChangeKind first);

/// Asks which functions to keep away from the endpoint, and sends the changes to the run.
void chooseBlocks(QWidget* parent, RunWatcher& run, EndpointId endpoint);
/// Asks how long a simulated outage lasts, and begins it.
void chooseOutage(QWidget* parent, RunWatcher& run, EndpointId endpoint);

/// Overlays `shown` with another run of its session, of the user's choice. `runs` are all that it has, newest first,
/// and there must be another. The first choice for a live run is the last rehearsal before it.
void overlayRuns(QWidget* parent, const std::filesystem::path& session, RunResult shown,
                 const std::vector<RunInfo>& runs);

} // namespace signalbox::ui
