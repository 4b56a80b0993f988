#pragma once

// Plain text made on demand from the reasons in a snapshot. It quotes users' names, so never show it as markup.

#include "core/analysis/snapshot.h"

namespace signalbox {

/// A time on the run's axis: "00:41:10", or "3d 00:41:10".
std::string formatClock(Time time);
/// A date and time if the run has dates, else as formatClock().
std::string dateOrClock(const RunSummary& run, Time time);
/// "4 CPUs, 2 GiB, 1 GPU".
std::string formatResources(const Resources& resources);
/// A metric's value in its unit; a dash if it is empty.
std::string formatMetric(Metric metric, std::optional<double> value);

/// Why the attempt went where it did.
std::string whyHere(const Snapshot& snapshot, AttemptIndex attempt);

struct WaitExplanation {
    std::string why;
    std::string unblock; ///< What would let it start.
};

/// Both are empty unless the task is waiting.
WaitExplanation whyWaiting(const Snapshot& snapshot, TaskId task);

/// Why the task did not complete, or in a recorded run did not succeed; empty if it did, or has not ended.
std::string whyEnded(const Snapshot& snapshot, TaskId task);
std::string whyEnded(const RunInputs& inputs, TaskId task, const TaskRecord& record);

/// The warnings about the task from between its first launch and its end. Needs Depth::Full.
std::vector<std::string> warningsAbout(const Snapshot& snapshot, TaskId task);

/// Why the endpoint runs nothing; empty if it is running something. It may take a pass over the tasks.
std::string whyIdle(const Snapshot& snapshot, EndpointId endpoint);

/// What an event is about; either may be none.
struct EventSubject {
    TaskId task;
    EndpointId endpoint;
};

EventSubject subjectOf(const Event& event);
/// Routine events are of level Debug.
LogLevel levelOf(const Event& event);
/// A line of the log, without its time.
std::string describe(const RunInputs& inputs, const Event& event);

} // namespace signalbox
