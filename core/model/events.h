#pragma once

// The one stream that feeds the store, the metrics, the window and the reports.
//
// A task's events are: TaskArrived; any number of TaskWaiting, TaskPredicted and attempts; TaskEnded, once. A run that
// is stopped ends tasks that never arrived, too. An attempt's are: AttemptBound; AttemptStaged, if it had files to wait
// for; AttemptSent; any number of AttemptPending; AttemptStarted; AttemptEnded, which may come at any point after the
// first, and for a losing or cancelled attempt after TaskEnded. AttemptResized may come at any point after AttemptSent.

#include "core/model/allocation.h"
#include "core/model/pilot.h"
#include "core/model/reasons.h"
#include "core/model/states.h"

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace signalbox {

struct TaskArrived {
    TaskId task;
};

/// Sent when the reason changes.
struct TaskWaiting {
    TaskId task;
    WaitReason reason;
};

/// A predicted time with its 80% interval. The bounds are `never` where the source gives none.
struct Estimate {
    Time expected = never;
    Time low = never;
    Time high = never;

    bool operator==(const Estimate&) const = default;
};

struct TaskPredicted {
    TaskId task;
    EtaSource source = EtaSource::Forecast;
    bool onArrival = false; ///< The one that is scored. Others refresh it.
    bool baseline = false;  ///< Shown beside the run's own ETA, for comparison.
    Estimate start;
    Estimate finish;
};

struct TaskEnded {
    TaskId task;
    Outcome outcome = Outcome::Completed;
    std::uint32_t attempt = 0; ///< The number of the attempt that decided it; 0 if none did.
    EndReason reason;
};

/// An attempt was created and given to an endpoint: for one that spans several, that of its first node.
struct AttemptBound {
    AttemptId attempt;
    EndpointId endpoint;
    AttemptKind kind = AttemptKind::First;
    bool reliable = false; ///< `eta` rests on enough measurements to trust.
    Time eta = never;
    Choice choice;
};

struct AttemptStaged {
    AttemptId attempt;
};

/// The attempt holds its allocation from now until it ends, except while it is pending.
struct AttemptSent {
    AttemptId attempt;
    Allocation allocation;
    bool mayTrain = false; ///< See Launch::mayTrain.
};

/// The attempt waits in a batch system's queue, and holds nothing until it starts. Sent again when any part changes.
struct AttemptPending {
    AttemptId attempt;
    BatchJobId job;     ///< None until the batch system has accepted it.
    std::string reason; ///< In the batch system's words; empty if it has given none.
    Time start = never; ///< The batch system's estimate.
};

struct AttemptStarted {
    AttemptId attempt;
    Duration startup{}; ///< Simulated time before it makes progress; 0 in a live run.
};

/// The same nodes, with another split of local and far memory. An attempt that is pending may change its nodes too.
struct AttemptResized {
    AttemptId attempt;
    Allocation allocation;
};

struct AttemptEnded {
    AttemptId attempt;
    Exit exit = Exit::Succeeded;
    std::optional<int> exitCode; ///< 128 + N after signal N.
    Duration runTime{};          ///< As measured where it ran.
    std::string message;
};

/// Sent for every endpoint as the run begins or the endpoint is added, and then on each change.
struct EndpointChanged {
    EndpointId endpoint;
    Health health = Health::Unknown;
    Warmth warmth = Warmth::Warm;
    Service service = Service::Open;
};

struct BlockChanged {
    EndpointId endpoint;
    FunctionId function;
    bool blocked = false;
};

/// A live node's use of swap, which is its far memory.
struct FarMeasured {
    Bytes held; ///< By the run's tasks.
    std::uint64_t pages = 0;
    Bytes in; ///< Read back from swap since the last measurement, by the whole machine.
    Bytes out;
};

/// What a live node is really using.
struct NodeMeasured {
    NodeId node;
    Cpus cpus;
    Bytes memory;
    Bytes swap;
    std::optional<Gpus> gpus;
    BitRate disk;
    BitRate network;
    std::optional<FarMeasured> far; ///< Only where tasks' memory is limited.
};

/// When the tasks that have arrived are expected to be done.
struct RunPredicted {
    Estimate finish;
};

struct StrategyChanged {
    std::string strategy;
};

/// A figure that only a strategy knows, such as a fitted curve, for the Policy page and reports.
struct PolicySample {
    std::string name;
    TaskId task;
    NodeId node;
    std::vector<double> values;
};

struct Note {
    LogLevel level = LogLevel::Info;
    TaskId task;
    EndpointId endpoint;
    std::string text;
};

/// Events come in order of time.
struct Event {
    Time at;
    std::variant<TaskArrived, TaskWaiting, TaskPredicted, TaskEnded, AttemptBound, AttemptStaged, AttemptSent,
                 AttemptStarted, AttemptResized, AttemptEnded, EndpointChanged, BlockChanged, NodeMeasured,
                 RunPredicted, StrategyChanged, PolicySample, Note, AttemptPending, PilotChanged>
        what;
};

} // namespace signalbox
