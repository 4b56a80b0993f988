#pragma once

#include "core/forecast/forecaster.h"
#include "core/live/background.h"
#include "core/live/endpoint_tests.h"
#include "core/live/launch_gate.h"
#include "core/live/live_record.h"
#include "core/live/memory_trimmer.h"
#include "core/live/preflight.h"
#include "core/live/queue_watches.h"
#include "core/live/recovery.h"
#include "core/live/session_monitor.h"

#include <QTimer>

namespace signalbox {

class ControlServer;

/// All that a live run's thread is given.
struct LiveStart {
    LiveRecord record;
    std::unique_ptr<Recorder> recorder;
    /// The recorder's, but with the strategy, settings and learned models that hold now.
    RunInputs inputs;
    bool paused = false;
    std::vector<Note> notes;
    /// Set only for a resumed run. It is given the sentence of ResumedRun::summary.
    std::function<void(const std::string&)> reportRecovery;
    std::vector<std::vector<std::pair<TaskId, Duration>>> waits; ///< See TestedEndpoints::waits.
};

/// Joins a scheduler, real machines and a session under the wall clock. One thread makes it, runs it and destroys it;
/// others reach it through the mailbox.
class LiveLoop {
public:
    /// Null for success.
    using Reply = std::function<void(const std::exception_ptr&)>;
    using WhatIfReply = std::function<void(const std::exception_ptr&, const WhatIfAnswer&)>;
    using WithdrawReply = std::function<void(const std::exception_ptr&, const std::vector<TaskId>&)>;
    using Publisher = std::function<void(SnapshotPtr, RunState)>;

    LiveLoop(LiveStart start, std::shared_ptr<Mailbox> mailbox);
    ~LiveLoop();

    /// Returns how far the run got, with its last snapshot. Throws if it cannot go on; it can then be resumed.
    std::pair<RunProgress, SnapshotPtr> run(const Publisher& publish);

    /// The reply comes once the change is on disk, so that what was acknowledged survives a crash.
    /// Returns the warnings that it has logged about the request.
    std::vector<Note> request(RunRequest request, const Reply& reply);
    /// Cancels those of the tasks that no endpoint has ever been sent, and replies with them: they will not have run.
    void withdraw(std::span<const TaskId> tasks, const WithdrawReply& reply);
    /// The run ends once it has nothing left to do.
    void close(const Reply& reply);
    void whatIf(const std::vector<RunRequest>& changes, const WhatIfReply& reply);
    void refreshOutput(AttemptId attempt) { executor_.refreshOutput(attempt); }
    /// Ends run() and leaves the tasks running.
    void detach() { detaching_ = true; }

    [[nodiscard]] const RunInputs& inputs() const { return recorder_->inputs(); }
    [[nodiscard]] const Analysis& analysis() const { return recorder_->analysis(); }
    [[nodiscard]] const LiveRecord& record() const { return record_; }
    [[nodiscard]] RunState state() const { return paused_ ? RunState::Paused : RunState::Running; }
    [[nodiscard]] SnapshotPtr frame();

private:
    // live_loop.cpp
    [[nodiscard]] Time now() const;
    void iterate(Time now);
    void step(Time now);
    void forecast();
    void giveUpOnDeadEndpoints(Time now);
    void wait(Time until);
    void saveModels();
    [[nodiscard]] bool over() const;
    void checkSession();
    void note(LogLevel level, std::string text);

    // live_requests.cpp
    std::vector<Note> apply(const RunRequest& request);
    std::vector<Note> submit(const AddedTasks& given);
    std::vector<Note> changeStrategy(request::ChangeStrategy change);
    void addEndpoint(const EndpointEntry& endpoint, const Reply& reply);
    void applyAddition(const Addition& addition);
    void checkChange(const request::ChangeStrategy& change) const;
    void acknowledge(const Reply& reply);

    LiveRecord record_;
    std::unique_ptr<Recorder> recorder_;
    std::shared_ptr<Mailbox> mailbox_;
    Settings settings_;
    LiveSettings live_;
    Duration clockOffset_;
    LiveExecutor executor_;
    LaunchGate gate_;
    std::optional<Recovery> recovery_;
    std::function<void(const std::string&)> reportRecovery_;
    Driver driver_;
    Forecaster forecaster_;
    MemoryTrimmer trimmer_;
    SessionMonitor monitor_;
    std::string modelsSaved_;     ///< As this run last saved them to the user's file.
    std::string forecastFailure_; ///< The latest.

    bool paused_;
    bool stopping_ = false;
    bool detaching_ = false;
    bool stepDue_ = true;
    bool forecasting_ = false;
    std::atomic<bool> closing_ = false; ///< Forecasts on other threads read it.
    bool unpublished_ = true;
    std::size_t endpointsInTest_ = 0; ///< Endpoints that will be added if their tests pass.
    Time lastIteration_;
    Time stuckSince_ = never;
    Time wakeAt_ = never;
    QTimer wakeTimer_;
    QueueWatches queues_;
    Background background_;
    std::unique_ptr<ControlServer> control_; ///< From the start of run().
};

} // namespace signalbox
