#pragma once

#include "core/analysis/snapshot.h"

#include <QString>

namespace signalbox::ui {

/// One figure at the top of the Overview.
struct Headline {
    QString caption;
    QString value;
    QString detail;
};

inline constexpr std::size_t headlineCount = 5;
inline constexpr const char* noFigure = "–";

/// As charts give it.
QString percentText(double share);

/// Tasks completed, the end, utilization, mean wait, and ETA error or else time to finish. `over` says that the
/// snapshot is the last of its run.
std::array<Headline, headlineCount> headlinesOf(const Snapshot& snapshot, bool over);
/// False if they take a pass over more tasks than the window's thread has time for.
bool headlinesAreQuick(const Snapshot& snapshot);
/// For a watch that looks ahead: my jobs, the queue, use, the nodes, and the error of forecast starts.
std::array<Headline, headlineCount> clusterHeadlinesOf(const Snapshot& snapshot);

} // namespace signalbox::ui
