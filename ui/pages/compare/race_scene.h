#pragma once

#include "core/analysis/snapshot.h"
#include "ui/figures/policy/board.h"

namespace signalbox {
class History;
}

namespace signalbox::ui {

/// A waiting task, as large as what it asks for.
struct JobBlock {
    TaskId task;
    double units = 0; ///< CPUs or GPUs.
    double seconds = 0;
    Time from = never;   ///< Its reservation or predicted start, if it has one.
    EndpointId endpoint; ///< Where it is queued, if that is what predicts its start.
};

/// What a racer shows from one of its moments until the next.
struct RaceScene {
    Time at = never;
    QString caption;
    SnapshotPtr run;               ///< As it was then. Null for a racer that has no history.
    std::vector<JobBlock> planned; ///< The waiting tasks that have a time, soonest first.
    std::vector<JobBlock> queue;   ///< The others, in order of arrival.
    Board board;                   ///< What the policy is about. A batch queue has none, and so no title.
};

/// From `moment` until `next`. `whole` is the finished run, and `measure` what its timeline's heights count.
RaceScene sceneOf(const Snapshot& whole, const History& history, Time moment, Time next, Resource measure);

/// Its length is the task's time limit, which is what a scheduler goes by, or else the time that it will run.
JobBlock blockOf(const Snapshot& whole, TaskId task, Resource measure);

/// Stacks the blocks in order, in columns of `height` units. Returns their places in seconds and units.
std::vector<QRectF> stackInColumns(std::span<const JobBlock> blocks, double height);

} // namespace signalbox::ui
