#pragma once

#include "core/analysis/snapshot.h"

#include <QJsonObject>

namespace signalbox::app {

/// How far a live run has got.
struct Progress {
    TaskCounts tasks;
    Time now;
    Estimate end;
    bool going = true;
    bool paused = false;

    /// False if there is no prediction, or it no longer holds.
    [[nodiscard]] bool predictsEnd() const;
    [[nodiscard]] bool hasRange() const { return end.low != never && end.high != never; }
};

Progress progressOf(const Snapshot& run, bool paused);
/// From an answer to `status`.
Progress progressIn(const QJsonObject& status);

/// "12 of 300 done, 8 running, 280 waiting, 0 failed; ETA 1m20s (55s to 2m05s)", or a shorter form that fits `width`.
std::string progressLine(const Progress& progress, std::size_t width = std::string::npos);

} // namespace signalbox::app
