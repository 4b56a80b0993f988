#pragma once

#include "core/store/session.h"

#include <future>

namespace signalbox {

/// What an operator can ask of a run.
namespace request {

/// A simulation stops its clock. A live run starts nothing more.
struct Pause {};
struct Resume {};
/// Pauses a simulation after the next instant at which a task arrives, starts or ends.
struct Step {};
struct SetSpeed {
    static constexpr double fastest = std::numeric_limits<double>::infinity();
    double factor = 1; ///< Simulated seconds to one real second.
};
/// Cancels all that is unfinished and ends the run.
struct StopRun {};
struct CancelTask {
    TaskId task;
};
/// For a task that failed, was cancelled or is lost.
struct RetryTask {
    TaskId task;
};
struct SetBlocked {
    EndpointId endpoint;
    FunctionId function;
    bool blocked = true;
};
/// Drains, removes or reopens an endpoint.
struct SetService {
    EndpointId endpoint;
    Service service = Service::Draining;
};
struct AddEndpoint {
    EndpointEntry endpoint;
};
/// Begins an outage in a simulation.
struct BreakEndpoint {
    EndpointId endpoint;
    Duration length = forever;
};
struct ChangeStrategy {
    std::string strategy;
    Settings settings; ///< They override the run's own.
};
/// Their arrivals count from the moment of the request.
struct SubmitTasks {
    AddedTasks added;
};

} // namespace request

using RunRequest =
    std::variant<request::Pause, request::Resume, request::Step, request::SetSpeed, request::StopRun,
                 request::CancelTask, request::RetryTask, request::SetBlocked, request::SetService,
                 request::AddEndpoint, request::BreakEndpoint, request::ChangeStrategy, request::SubmitTasks>;

enum class RunState : std::uint8_t {
    Loading, ///< A saved run whose snapshot is still at Depth::Curves.
    Running,
    Paused,
    Finished,
    Stopped,
    Failed,
    Interrupted, ///< A saved run that never ended.
};

std::string_view nameOf(RunState state);

struct RunStatus {
    RunInfo info;
    RunState state = RunState::Running;
    double speed = 1;
    std::filesystem::path session; ///< Empty if the run is not saved.
    std::string problem;           ///< Why it failed, or is no longer being saved.

    [[nodiscard]] bool active() const { return state == RunState::Running || state == RunState::Paused; }
};

struct TaskOutput {
    std::string out;
    std::string err;
    bool truncated = false; ///< Only the end is given.
    std::string note;       ///< Why there is none, as for a simulated task.
};

/// How the tasks that are unfinished now are expected to go, from what the run has learned.
struct ExpectedOutcome {
    Time finish = never;
    std::size_t tasks = 0;
    std::size_t completed = 0; ///< The others would never run.
    std::size_t deadlineMisses = 0;
    std::optional<double> meanJct; ///< Seconds.
    TimeSeries unfinished;         ///< How many are left, from now on.
};

struct WhatIfAnswer {
    Time at;
    ExpectedOutcome current;
    ExpectedOutcome changed;
};

/// A run that the window or a command drives: simulated, live or saved. Any thread may call it, and no call blocks
/// unless it says so. Destroying the handle stops a simulation and saves what it has.
class RunHandle {
public:
    RunHandle() = default;
    RunHandle(const RunHandle&) = delete;
    RunHandle& operator=(const RunHandle&) = delete;
    virtual ~RunHandle() = default;

    /// Never null. A new one comes at most 30 times a second; once the run is over, it is the final one.
    [[nodiscard]] virtual SnapshotPtr snapshot() const = 0;
    [[nodiscard]] virtual RunStatus status() const = 0;
    /// Called on the run's thread after each new snapshot or status; it must only post a message. Once this returns,
    /// the listener that it replaces is not running and is never called again.
    virtual void setListener(std::function<void()> listener) = 0;
    /// Blocks until the run is neither active nor loading, or the time is up. Returns whether it is over.
    virtual bool waitUntilOver(std::chrono::milliseconds timeout) const = 0;

    /// Whether a request of this kind means anything to this run now, for enabling actions.
    [[nodiscard]] virtual bool accepts(const RunRequest& request) const = 0;
    /// The future may be dropped. It holds an InputError if the request was refused, which the run's log also says.
    virtual std::future<void> send(RunRequest request) = 0;

    /// The run as it was at an earlier time. Blocks while it replays from the nearest checkpoint, so call it off the
    /// window's thread; moving forward from the last time asked for costs only the events between.
    [[nodiscard]] virtual SnapshotPtr snapshotAt(Time time) const = 0;

    /// The last `mostBytes` of each stream of an attempt so far. May block on a file or a host. Only the handle of a
    /// launched run has any: taskOutput() serves every run.
    [[nodiscard]] virtual TaskOutput output(AttemptId /*attempt*/, std::size_t /*mostBytes*/) const { return {}; }

    /// Forecasts the run as it is and with the changes; send() the same changes to apply them. It takes
    /// ChangeStrategy, AddEndpoint, SetService, BreakEndpoint, SubmitTasks and CancelTask. The future holds an
    /// InputError if a change is refused or the run is over.
    [[nodiscard]] virtual std::future<WhatIfAnswer> whatIf(std::vector<RunRequest> changes) = 0;
};

using RunHandlePtr = std::shared_ptr<RunHandle>;

} // namespace signalbox
