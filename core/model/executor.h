#pragma once

// What passes between the scheduler and whatever runs its tasks: the simulator, or real machines.

#include "core/model/allocation.h"
#include "core/model/events.h"
#include "core/model/priors.h"
#include "core/model/relative_speeds.h"
#include "core/model/task.h"
#include "core/model/trainer_measured.h"

namespace signalbox {

/// Copy files to an endpoint's site. Answered by FilesStaged. The scheduler has left out those that the site has
/// already.
struct StageFiles {
    std::uint64_t ticket = 0;
    EndpointId endpoint;
    SiteId from;
    std::vector<FileRef> files;
    SyncLevel level = SyncLevel::Exists;
};

/// Start up a cold endpoint. Answered by WarmthChanged. A back end that gets nodes anew for each task ignores it.
struct Warm {
    EndpointId endpoint;
};

/// Start an attempt. Answered by Started if it does start, and always by one Exited. The executor enforces the task's
/// time limit.
struct Launch {
    AttemptId attempt;
    EndpointId endpoint;
    Allocation allocation;
    Task task;
    bool resume = false;    ///< Carry on from the checkpoint of a preempted attempt.
    Duration startup{};     ///< Simulated time without progress, from its start.
    Duration probeLength{}; ///< How long a probe measures for, in place of the time limit.
    /// Live: its command is a trainer if it registers as one, even if the task has no profile.
    bool mayTrain = false;
};

/// Change a running attempt's split of local and far memory.
struct Resize {
    AttemptId attempt;
    Allocation allocation;
};

/// End an attempt. Answered by Exited, with `as` unless the attempt ended by itself first. For Exit::Preempted it
/// checkpoints first. An attempt that the executor does not know, or that has ended, needs no answer.
struct Stop {
    AttemptId attempt;
    Exit as = Exit::Cancelled;
};

using Command = std::variant<Launch, Stop, Resize, StageFiles, Warm, StartPilot, EndPilot>;

struct FilesStaged {
    std::uint64_t ticket = 0;
    std::string error; ///< Empty on success.
    /// What was really copied, and how long it took; nothing if files were skipped, which says nothing of the link.
    std::optional<TransferSample> measured;
};

struct Started {
    AttemptId attempt;
};

/// A worker had to load a package, and took this long.
struct Imported {
    EndpointId endpoint;
    std::string package;
    Duration time{};
};

/// How far a training or interleaving job has come, over all its attempts.
struct Progress {
    AttemptId attempt;
    double steps = 0;           ///< Steps or iterations finished.
    double stepsPerSecond = 0;  ///< Under the present allocation; 0 until measured.
    std::vector<double> losses; ///< One for each epoch finished since the last report.
    RelativeSpeeds workerSpeeds;
};

struct Exited {
    AttemptId attempt;
    Exit exit = Exit::Succeeded;
    std::optional<int> exitCode;
    Duration runTime{}; ///< Inside the task, without launch and imports.
    std::string message;
    double stepsPerSecond = 0; ///< What a probe found, with Exit::Measured.
};

/// The endpoint's heartbeats are arriving, and go on arriving until Silent says otherwise. Reporting only the changes
/// spares a simulated year millions of beats.
struct Heard {
    EndpointId endpoint;
};

/// Heartbeats have stopped. The scheduler calls the endpoint dead once `heartbeat_timeout` has passed since the last.
struct Silent {
    EndpointId endpoint;
    Time lastHeard;
};

struct WarmthChanged {
    EndpointId endpoint;
    Warmth warmth = Warmth::Warm;
};

/// NodeMeasured, Note and AttemptPending pass through to the event stream.
using Report = std::variant<Exited, Started, FilesStaged, Imported, Progress, Heard, Silent, WarmthChanged,
                            NodeMeasured, Note, AttemptPending, PilotChanged, TrainerMeasured>;

class Executor {
public:
    virtual ~Executor() = default;

    /// Never blocks. Whatever comes of it, failure included, arrives through collect().
    virtual void execute(Time now, const Command& command) = 0;

    /// Appends what has happened up to `now`, in order.
    virtual void collect(Time now, std::vector<Report>& reports) = 0;

    /// Appends the latest Progress of each running job that has any; a probe has none. Called before a pass of a
    /// strategy that asks.
    virtual void poll(Time /*now*/, std::vector<Report>& /*reports*/) {}

protected:
    Executor() = default;
    Executor(const Executor&) = default;
    Executor& operator=(const Executor&) = default;
};

} // namespace signalbox
