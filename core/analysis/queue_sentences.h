#pragma once

// Why a job of a watched cluster waits. Like all sentences these quote users' names, so never show them as markup.

#include "core/analysis/sentences.h"
#include "core/model/batch_queue.h"

namespace signalbox {

/// For a waiting job of a snapshot that has a `cluster`. It gives no forecast, and its cost does not grow with the
/// queue.
WaitExplanation whyQueued(const Snapshot& snapshot, TaskId job);

/// "12 jobs of higher priority, which ask for 640 CPUs, are ahead of it." Empty if none is.
std::string jobsAheadText(const QueueForecast& forecast);

/// What the limit allows, what is in use, and what the job needs. With `othersHidden`, more may be in use.
std::string limitText(const LimitInUse& use, const Task& job, bool othersHidden);

/// Of the reservations that the job would run into if it started at `now`, the one that takes most of its partition's
/// nodes. Null if there is none.
const NodeClosure* reservationInTheWay(const Catalog& catalog, const Task& job, Time now);

/// A round time limit with which a job that starts at about `now` ends before the closure. None if there is no time.
std::optional<Duration> limitThatEndsBefore(const NodeClosure& closure, Time now);

} // namespace signalbox
