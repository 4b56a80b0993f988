#pragma once

#include "core/run/simulations.h"

class QWidget;

namespace signalbox::ui {

class RunList;

/// The name that the window gives a rehearsal's run.
inline constexpr std::string_view rehearsalName = "rehearsal";

/// Overlays `shown` with another run of its session, of the user's choice. The first choice for a live run is the last
/// rehearsal before it. There must be another run.
void overlayRuns(QWidget* parent, const std::filesystem::path& session, RunResult shown, const RunList& runs);

} // namespace signalbox::ui
