#pragma once

#include "core/engine/dependencies.h"
#include "core/engine/dispatcher.h"
#include "core/engine/endpoint_health.h"
#include "core/engine/options.h"
#include "core/engine/pilot_pool.h"
#include "core/engine/staging.h"
#include "core/strategy/strategy.h"

namespace signalbox {

/// An attempt that was with an executor when an earlier process stopped.
struct InFlight {
    std::uint32_t number = 0;
    AttemptKind kind = AttemptKind::First;
    Allocation allocation;
    Time sent;
    Time started = never;
};

/// What had become of an unfinished task when an earlier process stopped.
struct TaskHistory {
    std::uint32_t attemptsMade = 0;
    std::uint32_t failures = 0;
    bool checkpointed = false;
    std::vector<InFlight> inFlight;
    std::uint32_t probesMade = 0;
    AttemptKind nextKind = AttemptKind::First; ///< Unless it is checkpointed.
};

/// What the scheduler must be told with a task, because it keeps no history.
struct Admission {
    std::vector<TaskId> unfinishedAfter; ///< Those of its dependencies that have not ended, each once.
    TaskId failedAfter;                  ///< One that ended without completing.
    Duration known = forever;            ///< See TaskState::known.
    const TaskHistory* past = nullptr;   ///< Set for a task that arrived before a resume.
    /// Set for a job that was running as a log's period began: it starts at once, on these nodes if they have room.
    const std::vector<NodeId>* recordedNodes = nullptr;
};

/// Reports and requests in, commands and events out. It has no clock, thread or file, and a copy is a whole scheduler.
///
/// For each instant: advance(), then any report(), submit() and operator's requests, then pass().
class Scheduler {
public:
    Scheduler(std::shared_ptr<const Catalog> catalog, const StrategyRow& strategy, const Settings& settings,
              const Priors& priors, std::uint64_t seed, Time start);

    /// See State::live.
    void setLive(bool live) {
        state_.live = live;
        state_.syncLevel = options_.syncLevelFor(live);
    }

    /// Time never goes back.
    void advance(Time now) {
        state_.now = std::max(state_.now, now);
        state_.visits = 0;
    }
    /// Reports of attempts that it no longer has are ignored.
    void report(const Report& report);
    void submit(Task task, const Admission& admission = {});
    /// Acts on what has changed. Throws InvalidPlan if the strategy breaks a rule.
    void pass();

    /// When pass() has something to do although nothing has been reported.
    [[nodiscard]] Time nextWake() const;
    /// True if the next pass() will ask the strategy for a plan, and it or the models want Progress reports first.
    [[nodiscard]] bool wantsProgress() const {
        return (needs().progress || (!state_.forecasting && state_.models->training().followsJobs())) && planIsDue();
    }

    /// The caller empties these.
    std::vector<Command>& commands() { return outbox_.commands; }
    std::vector<Event>& events() { return outbox_.events; }

    // The operator's requests. Each returns false, and changes nothing, if it cannot be met.

    bool cancel(TaskId task, EndCause cause = EndCause::Operator);
    /// Gives up on the attempt of a task whose fate is unknown, and runs it again.
    bool retry(TaskId task);
    /// Refused if no other endpoint would be left for the function. Repeating a block is no error.
    bool block(EndpointId endpoint, FunctionId function);
    void unblock(EndpointId endpoint, FunctionId function);
    /// Out of service, an endpoint finishes what it has started; the rest of its work moves elsewhere.
    void setService(EndpointId endpoint, Service service);
    void setStrategy(const StrategyRow& strategy, const Settings& settings);
    /// Takes a catalog that has grown.
    void setCatalog(std::shared_ptr<const Catalog> catalog);
    /// See State::batchForecasts. Null withdraws the endpoint's last.
    void setBatchForecast(EndpointId endpoint, std::shared_ptr<const BatchForecast> forecast);
    void disclose(TaskId task, Duration known) { state_.tasks[task].known = known; }
    /// While paused it takes reports and stops what it is told to, but starts nothing. Pausing takes back what was
    /// submitted ahead to batch systems.
    void setPaused(bool paused);
    /// Ends every task, and stops its attempts.
    void endAll(EndCause cause);
    /// For a run that is over.
    void endPilots() { pilots_.endAll(state_, outbox_); }
    /// Counts, towards `halt_after`, a task that failed before a resume.
    void countFailedTask() { ++failedTasks_; }

    [[nodiscard]] const State& state() const { return state_; }
    [[nodiscard]] const Strategy& strategy() const { return *strategy_; }
    [[nodiscard]] const Needs& needs() const {
        const Needs* present = strategy_->presentNeeds();
        return present != nullptr ? *present : needs_;
    }
    /// True if there are tasks, and none can move until an endpoint comes back or a dependency arrives.
    [[nodiscard]] bool stalled() const { return dormant_ > 0 && dormant_ == state_.tasks.size(); }
    /// Why the task would be rejected, if it would.
    [[nodiscard]] std::optional<EndReason> refusal(const Task& task) const;

    /// Turns a copy into one that runs ahead for a forecast; see State::forecasting. It gives no reasons, leaves the
    /// models as they are and makes no backups; its only events are AttemptStarted and TaskEnded. commands() gets the
    /// transfers under way.
    void becomeForecastCopy();

private:
    /// The run-time model costs more than the rest of a task's life, so it learns only if it will be read or saved.
    [[nodiscard]] bool learnsRunTimes() const {
        return !state_.forecasting &&
               (state_.live || options_.eta == EtaSource::Forecast || needs().runTimes || !pilots_.empty());
    }

    // scheduler.cpp: passes, plans and backups.
    [[nodiscard]] bool planIsDue() const;
    void startWhatCanStart();
    void fireTimers();
    void commit(const Plan& plan);
    void commitBinding(const Plan::Bound& bound);
    void explainQueued(AttemptId id);
    [[nodiscard]] bool mayBackUp(const TaskState& task) const;
    void watchLateness(AttemptState& attempt, Time from, Time eta);
    void backUp(AttemptId late);

    // scheduler_tasks.cpp: from arrival to end.
    void restore(TaskState& task, const TaskHistory& past);
    bool startAsRecorded(TaskState& task, const std::vector<NodeId>& nodes);
    void setPhase(TaskState& task, SchedulingPhase phase);
    void setWait(TaskState& task, const WaitReason& reason);
    void makeReady(TaskState& task);
    void reviewWaiting();
    void cancelUnstarted();
    void endTask(TaskState& task, Outcome outcome, std::uint32_t attempt, const EndReason& reason);
    void closeTask(TaskState& task, Outcome outcome, std::uint32_t attempt, const EndReason& reason);

    // scheduler_attempts.cpp: stopping attempts, and reports on them.
    void release(TaskState& task, AttemptState& attempt, Exit exit);
    void stopAttempt(TaskState& task, AttemptState& attempt, Exit as);
    void carryOutStop(TaskState& task, AttemptState& attempt);
    void abandon(TaskState& task, AttemptState& attempt, Exit as);
    void dropAttempt(TaskState& task, const Exited& end);
    void cancelRestart(TaskState& task);
    void handle(const FilesStaged& report);
    void handle(const AttemptPending& report);
    void handle(const Started& report);
    void handle(const Exited& report);
    void handleFailure(TaskState& task, EndpointId endpoint, const Exited& report, NodeId node = {});
    void requeue(TaskState& task, AttemptKind kind);

    // scheduler_trainers.cpp: what trainers report.
    void handle(const TrainerMeasured& report);
    void learnStages(TaskState& task, const StageProfile& measured);
    void inheritStages(TaskState& task);
    /// In the unit of TaskState::steps, which is a second of work for a job without a profile.
    [[nodiscard]] double stepsIn(const TaskState& task, const Progress& progress) const;

    // scheduler_endpoints.cpp: moving work when an endpoint dies, returns, is blocked or is quarantined.
    void topologyChanged();
    void handle(const Heard& report);
    void declareDead(EndpointId endpoint);
    void evacuate(EndpointId endpoint, FunctionId only = {});
    [[nodiscard]] bool hasAlternative(EndpointId endpoint, const TaskState& task);
    void countFailure(EndpointId endpoint);
    void endQuarantine(EndpointId endpoint);

    // scheduler_probes.cpp.
    void endProbe(TaskState& task, AttemptState& probe, const Exited& report);

    // scheduler_pilots.cpp: what the start and end of a pilot mean for tasks.
    void handle(const PilotChanged& report);
    void handleEviction(TaskState& task, NodeId node, const Exited& report);
    void reviewPilots();
    void checkpointBeforePilotsEnd();

    EngineOptions options_;
    State state_;
    StrategyPtr strategy_;
    Needs needs_;
    Dependencies dependencies_;
    Staging staging_;
    Dispatcher dispatcher_;
    EndpointHealth health_;
    PilotPool pilots_;
    Timers<AttemptId> lateTimers_;
    Time nextCheckpoint_ = never; ///< When a job is next stopped because its pilot is about to end.
    bool anyCheckpoints_ = false; ///< A task has arrived that could be.
    std::size_t failedTasks_ = 0;
    std::size_t dormant_ = 0;  ///< Tasks that are blocked, parked or of unknown fate.
    bool allInService_ = true; ///< No endpoint is dead, out of service or blocked, so no task need be parked.
    bool changed_ = false;     ///< Since the strategy last planned.
    bool reviewDue_ = false;   ///< Waiting tasks may have lost their last endpoint, or parked ones gained one.
    bool paused_ = false;
    bool usesEndpointQueues_ = false; ///< The strategy has queued a task at an endpoint.

    Plan::Steps steps_; ///< Kept between passes for its storage.
    Outbox outbox_;
};

} // namespace signalbox
