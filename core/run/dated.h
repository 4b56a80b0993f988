#pragma once

#include "core/analysis/snapshot.h"
#include "core/store/session.h"

namespace signalbox {

/// The snapshot with the calendar that its run has: a live run's begins at its launch. `zone` replaces the setting
/// `time_zone` unless it is empty. It is the same snapshot if nothing changes.
SnapshotPtr dated(SnapshotPtr run, const RunInfo& info, std::string_view zone = {});

} // namespace signalbox
