#pragma once

#include "core/run/run_handle.h"

#include <QString>

namespace signalbox::ui {

/// One figure at the top of the Overview.
struct Headline {
    QString caption;
    QString value;
    QString detail;
};

inline constexpr std::size_t headlineCount = 5;

/// Tasks, the end, use, waiting and the ETAs' record. `over` says that the snapshot is the last of its run.
std::array<Headline, headlineCount> headlinesOf(const Snapshot& snapshot, const RunInfo& info, bool over);

/// A time of day in a live run, with the day if that is not today; else a time on the run's axis.
QString momentText(Time time, const RunInfo& info);

/// "simulated", "live" or "recorded".
QString modeWord(const RunInfo& info);

/// "198 completed, 2 failed", leaving out the outcomes that no task had.
QString outcomesText(const TaskCounts& counts);

} // namespace signalbox::ui
