#pragma once

#include "core/analysis/snapshot.h"

namespace signalbox {

class Spill;

/// Turns a run's events into snapshots. One thread uses it. A copy shares history, so it serves as a checkpoint.
class Analysis {
public:
    explicit Analysis(RunInputs inputs, Depth depth = Depth::Full);
    Analysis(const Analysis& other);
    Analysis& operator=(const Analysis&) = delete;
    ~Analysis();

    /// After tasks or endpoints were added, and before any event names them.
    void setInputs(RunInputs inputs);
    [[nodiscard]] const RunInputs& inputs() const;

    void add(std::span<const Event> events);
    /// Moves the clock on through a stretch without events.
    void advanceTo(Time now);

    /// Below Depth::Tasks, the record of a completed task is good only until the next add().
    [[nodiscard]] const TaskRecord& task(TaskId id) const;
    [[nodiscard]] bool hasEnded(TaskId id) const;
    [[nodiscard]] const TaskCounts& counts() const;
    [[nodiscard]] Time now() const;

    /// Moves the records of what has ended out of memory; see SharedVector::spill(). Snapshots read as before.
    void spill(Spill& spill);

    /// Exact in every figure.
    [[nodiscard]] SnapshotPtr snapshot();
    /// For frames of a moving run. Percentiles take a pass over all tasks, so past 10,000 tasks they are worked out
    /// again only once 5% more have completed. All else is exact.
    [[nodiscard]] SnapshotPtr frame();

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace signalbox
