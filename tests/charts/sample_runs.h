#pragma once

// Runs written as events, so that every figure drawn from them can be worked out by hand.

#include "core/run/simulations.h"

#include <QImage>

namespace signalbox::test {

/// A name that is markup, a formula and a format string at once.
inline constexpr std::string_view awkwardName = "<b>=1&2</b> %1 \"x\"";

/// Five tasks on `lab` (2 nodes) and `cloud` (1 node), over 100 s. All arrive at 0, but "e" at 10.
///   a   waits for files until 10 and queues until 20; starts cold until 30 and runs on lab's first node until 60
///   b   runs on both nodes of lab from 60 to 100
///   c   runs on cloud from 0 and is lost in an outage (40 to 70); its backup runs on lab's second node, 30 to 50
///   d   has the function `awkwardName`, runs on lab's second node from 0, and fails with status 3 at 20
///   e   is rejected
/// The ETAs of a, b and c are 10 s late, with users' limits 100 s late beside them.
RunResult storyRun(const RecordOptions& options = {});

/// Tasks of one second, back to back, on each of `rows` CPUs of each node.
SnapshotPtr gridRun(std::size_t nodes, std::size_t rows, std::size_t tasksInRow);

/// How many pixels have just this colour.
int pixelsOf(const QImage& image, const QColor& shade);

} // namespace signalbox::test
