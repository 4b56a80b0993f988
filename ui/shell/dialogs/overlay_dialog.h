#pragma once

#include "core/run/simulations.h"

class QWidget;

namespace signalbox::ui {

/// Overlays `shown` with another run of its session, of the user's choice. `runs` are all that it has, newest first,
/// and there must be another. The first choice for a live run is the last rehearsal before it.
void overlayRuns(QWidget* parent, const std::filesystem::path& session, RunResult shown,
                 const std::vector<RunInfo>& runs);

} // namespace signalbox::ui
