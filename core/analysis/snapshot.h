#pragma once

#include "core/analysis/records.h"
#include "core/analysis/time_range.h"
#include "core/model/run_inputs.h"

namespace signalbox {

struct ClusterStatus;

/// The run-wide series. Sessions store these by value: add to the end, and never reorder.
enum class Curve : std::uint8_t {
    // Levels. Those of use are shares of capacity, and empty for a resource that is absent or unlimited.
    CpuUse,
    MemoryUse,
    GpuUse,
    FarMemoryUse,
    BandwidthUse,
    Queued,
    Running,
    Completed,
    BlockingIndex, ///< The mean over waiting tasks of time waited / run time left.
    PredictedEnd,  ///< Seconds on the run's axis.
    PredictedEndLow,
    PredictedEndHigh,
    MeasuredCpuUse, ///< Live runs: share of the capacity of the nodes that report.
    MeasuredMemoryUse,
    // Samples, one as each task with an ETA completes. Thin them to a few dozen columns for a running mean.
    EtaError,    ///< Absolute, in seconds.
    EtaCoverage, ///< 1 inside the interval, else 0.
    ForecastBaselineError,
    FormulaBaselineError,
    RequestedBaselineError,
};
inline constexpr std::size_t curveCount = 19;

constexpr Curve baselineErrorCurve(EtaSource source) {
    return static_cast<Curve>(static_cast<int>(Curve::ForecastBaselineError) + static_cast<int>(source));
}

/// How much an analysis keeps. Each includes those before it.
enum class Depth : std::uint8_t {
    Totals, ///< And the endpoints.
    Curves, ///< What a saved run shows at once, while the rest loads.
    Tasks,
    Full,
};

/// The part of a snapshot whose size does not grow with the run. Sessions save it, for the Overview.
struct RunSummary {
    Time begin = never; ///< The first arrival.
    Time now;
    std::string strategy; ///< In force at `now`.
    Totals totals;
    Utilization inUse;     ///< At `now`.
    Estimate predictedEnd; ///< The latest.
    std::array<TimeSeries, curveCount> curves;
    IdVector<EndpointId, EndpointRecord> endpoints;

    // These two are not saved.
    std::shared_ptr<const Calendar> calendar; ///< Null if the run has no dates. A live run's comes from dated().
    std::optional<TimeRange> range;           ///< Set by cutTo().

    [[nodiscard]] const TimeSeries& curve(Curve which) const { return curves[static_cast<std::size_t>(which)]; }
};

/// Seconds from arrival to first start, over the tasks that have started. Totals::wait has only those that completed.
struct StartedWaits {
    std::size_t count = 0;
    double sum = 0;
    double longest = 0;

    void add(double wait) {
        ++count;
        sum += wait;
        longest = std::max(longest, wait);
    }
};

/// A run at one moment. It never changes, so any thread may read it. Members beyond its depth are empty: go by
/// `tasks.size()`, not by the inputs, which lack their tasks while a saved run is at Depth::Curves.
struct Snapshot : RunSummary {
    explicit Snapshot(RunInputs runInputs);

    RunInputs inputs;
    Depth depth = Depth::Full;
    std::shared_ptr<const ClusterStatus> cluster; ///< Only in the latest snapshot of a watch.

    StartedWaits startedWaits; ///< Of the whole run, even after cutTo().

    SharedVector<TaskRecord> tasks; ///< By TaskId::index(), future tasks included.

    SharedVector<AttemptRecord> attempts; ///< By AttemptIndex::index().
    SharedVector<NodeRecord> nodes;       ///< By NodeId::index().
    SharedVector<OutageRecord> outages;   ///< In order of their start.
    SharedVector<PilotRecord> pilots;     ///< In the order in which they were asked for.
    SharedVector<WaitChange> waitChanges; ///< In order of time. Only a simulation keeps them.
    SharedVector<LogEntry> log;
    SharedVector<TimedSample> policySamples;
    SharedVector<Choice> choices;
    SharedVector<std::string> messages;

    [[nodiscard]] const TaskRecord& operator[](TaskId id) const { return tasks[id.index()]; }
    [[nodiscard]] const AttemptRecord& operator[](AttemptIndex id) const { return attempts[id.index()]; }
    [[nodiscard]] const NodeRecord& operator[](NodeId id) const { return nodes[id.index()]; }
    [[nodiscard]] const EndpointRecord& operator[](EndpointId id) const { return endpoints[id]; }

    /// False for a task that cutTo() left out.
    [[nodiscard]] bool includes(TaskId id) const { return !range || (*this)[id].phase != TaskPhase::Future; }
    /// First to last.
    [[nodiscard]] std::vector<AttemptIndex> attemptsOf(TaskId task) const;
    /// The attempts that hold resources on the node at `now`.
    [[nodiscard]] std::vector<AttemptIndex> attemptsOn(NodeId node) const;
    [[nodiscard]] Choice choiceOf(const AttemptRecord& attempt) const;
    [[nodiscard]] std::string_view messageOf(const AttemptRecord& attempt) const;
    /// What was allocated on the node from `begin` to `now`, in the resource's unit times seconds.
    [[nodiscard]] double heldSeconds(NodeId node, Resource resource) const;
    /// Empty where the figure is not kept.
    [[nodiscard]] TimeSeries nodeSeries(NodeId node, NodeFigure figure) const;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

/// In `zone`, or if that is empty, in the one that the settings name. A session may come from a computer that knew
/// other zones: in place of one that is not known here, the calendar uses UTC, and says so by its name.
std::shared_ptr<const Calendar> calendarFor(const CalendarOrigin& origin, const Settings& settings,
                                            std::string_view zone = {});

} // namespace signalbox
