#pragma once

// What became of each task, attempt, endpoint and node. What was asked for is in RunInputs. A time that has not come
// is `never`.

#include "core/analysis/series.h"
#include "core/analysis/totals.h"
#include "core/model/events.h"

namespace signalbox {

/// An attempt's position among all attempts of the run, in order of creation.
using AttemptIndex = Id<struct AttemptIndexTag>;

enum class TaskPhase : std::uint8_t { Future, Waiting, Running, Completed, Failed, Rejected, Cancelled, Lost };

constexpr TaskPhase phaseOf(Outcome outcome) {
    return static_cast<TaskPhase>(static_cast<int>(TaskPhase::Completed) + static_cast<int>(outcome));
}

/// "future", "waiting", "running", then the words of Outcome.
std::string_view nameOf(TaskPhase phase);

struct TaskRecord {
    TaskPhase phase = TaskPhase::Future;
    bool missed = false;             ///< Whether it missed its deadline; set as it ends.
    bool hasWaitReason = false;      ///< Whether `waiting` is current.
    std::uint8_t holding = 0;        ///< Attempts that hold resources now.
    Exit lastFailure = Exit::Failed; ///< How its latest attempt to fail ended.
    std::uint32_t attempts = 0;      ///< Probes count in none of these figures: a job waits while it is probed.
    EndpointId endpoint;             ///< Of the attempt that ended it, else of the latest.
    AttemptIndex lastAttempt;        ///< The latest; follow AttemptRecord::previous for the rest.
    std::optional<int> exitCode;
    Time arrival = never; ///< As the inputs give it, once it has come.
    Time sent = never;    ///< First.
    Time start = never;   ///< First.
    Time finish = never;  ///< When it ended, whatever the outcome.
    Duration ran{};       ///< Summed over its ended attempts, but not those that another attempt superseded.
    Estimate eta;         ///< The ETA given on arrival, which is the one that is scored.
    /// Finish times that the baselines predicted on arrival, by EtaSource.
    std::array<Time, allEtaSources.size()> baselineEta{never, never, never};
    Estimate latestEta;
    Estimate startEta; ///< The start predicted on arrival.
    Estimate latestStartEta;
    Time startByLimits = never;      ///< The start that the `requested` baseline predicted on arrival.
    Time startByBatchSystem = never; ///< The batch system's own first estimate.
    WaitReason waiting;
    EndReason endReason;

    [[nodiscard]] bool ended() const { return phase >= TaskPhase::Completed; }
};

/// False for success, and for an attempt that the scheduler, the operator or its pilot's end stopped.
constexpr bool isFailure(Exit exit) {
    return exit != Exit::Succeeded && exit != Exit::Cancelled && exit != Exit::Preempted && exit != Exit::Superseded &&
           exit != Exit::Withdrawn && exit != Exit::Evicted && exit != Exit::Measured;
}

/// The members of AttemptRecord that can be copied as bytes. From `bound` it waits for files until `staged` (`never` if
/// it had none), queues until `sent`, starts cold until `started`, restores for `startup`, and runs until `ended`.
struct AttemptFields {
    AttemptId id;
    EndpointId endpoint;
    AttemptIndex previous; ///< Of the same task.
    AttemptKind kind = AttemptKind::First;
    Rule rule = Rule::FirstThatFits;
    bool reliable = false;
    bool pending = false;     ///< It waits in a batch system's queue, or ended there, and holds nothing.
    bool mayTrain = false;    ///< See Launch::mayTrain.
    std::optional<Exit> exit; ///< Empty until it ends.
    std::optional<int> exitCode;
    Id<Choice> choice;       ///< See Snapshot::choiceOf().
    Id<std::string> message; ///< See Snapshot::messageOf(). While it is pending, the batch system's reason.
    BatchJobId job;
    Time bound = never;
    Time staged = never;
    Time sent = never;
    Time started = never;
    Time ended = never;
    Time eta = never;
    Duration startup{};    ///< Simulated; or in a live run, as measured of a trainer that resumed.
    Duration checkpoint{}; ///< Live: from the request to stop until a trainer had saved its work and exited.
    Duration runTime{};

    /// The time that it lost to starting up and checkpointing. It must have started and ended.
    [[nodiscard]] Duration restartCost() const { return std::min(startup, ended - started) + checkpoint; }
};

/// A row of the execution log.
struct AttemptRecord : AttemptFields {
    Allocation allocation; ///< The latest; it has no shares before `sent`.
};

/// From `at`, the task waited for this cause: until its next change, or until it started or ended.
struct WaitChange {
    Time at;
    TaskId task;
    WaitCause cause = WaitCause::Behind;
};

/// A stretch in which an endpoint was dead. `to` is `never` while it lasts.
struct OutageRecord {
    EndpointId endpoint;
    Time from;
    Time to = never;
};

/// One pilot job. It waits in the queue from `asked`, and holds its berth's nodes from `started` until `ended`.
struct PilotRecord {
    EndpointId endpoint;
    BerthId berth;
    PilotPhase phase = PilotPhase::Pending;
    PilotEnd end = PilotEnd::Released; ///< Once it has ended.
    BatchJobId job;
    Time asked;
    Time expectedStart = never; ///< The batch system's latest estimate.
    Time started = never;
    Time until = never; ///< When its tasks must have ended.
    Time ended = never;
    std::uint32_t attempts = 0; ///< Sent to it.
    std::string hosts;
    std::string message; ///< While it is pending, the batch system's reason; at its end, what went wrong.
};

struct EndpointRecord {
    bool present = false; ///< False before it joins the run.
    Health health = Health::Unknown;
    Warmth warmth = Warmth::Warm;
    Service service = Service::Open;
    std::uint32_t queued = 0;  ///< Attempts bound here and not yet sent, or pending.
    std::uint32_t running = 0; ///< Attempts that hold resources here.
    std::uint32_t succeeded = 0;
    std::uint32_t failed = 0;
    std::uint32_t pilotsPending = 0;
    std::uint32_t pilotsRunning = 0;
    Resources held; ///< Over its nodes, with a team's allocation counted once.
    Bytes farMemory;
    Time lastChange;       ///< Of what it holds.
    double cpuSeconds = 0; ///< Allocated, up to `lastChange`.
    std::vector<FunctionId> blocked;
};

/// The time for which an attempt held resources on a node. `to` is `never` while it lasts.
struct LaneSpan {
    Time from;
    Time to = never;
    AttemptIndex attempt;
};

/// Spans that do not overlap, in order of time, so that partitionPoint() finds a time by either end.
using Track = SharedVector<LaneSpan>;

/// Indexes NodeRecord::series. The first four are allocated, and are kept where the run has far memory; the others are
/// measured, in live runs. Far traffic, in and out together, is modelled in a simulation and measured in a live run.
/// Units are CPUs, GPUs, bytes, pages and bits a second.
enum class NodeFigure : std::uint8_t {
    Cpus,
    LocalMemory,
    FarMemory,
    FarTraffic,
    MeasuredCpus,
    MeasuredMemory,
    MeasuredSwap,
    MeasuredGpus,
    MeasuredDisk,
    MeasuredNetwork,
    MeasuredFarMemory,
    MeasuredFarPages,
    MeasuredFarIn,
    MeasuredFarOut,
};
inline constexpr std::size_t nodeFigureCount = 14;

struct NodeRecord {
    Resources held;
    Bytes farMemory;
    Time lastChange;                                       ///< Of what it holds.
    std::array<double, allResources.size()> heldSeconds{}; ///< By Resource, up to `lastChange`.
    std::optional<NodeMeasured> measured;                  ///< The latest.
    /// Its lane of the timeline. An attempt takes the first free track, so there are as many as ever ran at once.
    std::vector<Track> tracks;
    std::vector<LevelSeries> series; ///< Empty, or one for each NodeFigure; see Snapshot::nodeSeries().
};

/// A Note, or an event of level Info or above. describe() gives its text.
struct LogEntry {
    LogLevel level = LogLevel::Info;
    TaskId task;
    EndpointId endpoint;
    Event event;
};

struct TimedSample {
    Time at;
    PolicySample sample;
};

} // namespace signalbox
