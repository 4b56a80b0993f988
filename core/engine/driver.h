#pragma once

#include "core/engine/exchange.h"
#include "core/model/run_inputs.h"

namespace signalbox {

/// What had become of a task that had arrived when an earlier process stopped.
struct Recovered {
    TaskId task;
    std::optional<Outcome> outcome; ///< If it had ended.
    TaskHistory past;
};

/// Joins a run's inputs, a scheduler and an executor, under whatever clock calls step().
///
/// It holds what the scheduler may not: tasks yet to arrive, true durations, and how finished tasks ended.
class Driver {
public:
    /// The executor must outlive it. `strategy` is copied.
    Driver(RunInputs inputs, StrategyRow strategy, Executor& executor, Time start);

    /// Before the first step of a resumed run. It makes no events: the session has them. The executor is expected to
    /// report on each attempt in flight.
    void restore(const std::vector<Recovered>& tasks);

    /// Handles one instant: the executor's reports, then arrivals, then a pass. Call it at nextDue(), when the executor
    /// has a report, and after any request. Its events are added to events(). Arrivals past `mostArrivals` stay due.
    void step(Time now, std::size_t mostArrivals = std::numeric_limits<std::size_t>::max());
    [[nodiscard]] Time nextDue() const { return std::min({nextArrival_, withdrawals_.next(), scheduler_.nextWake()}); }

    /// The caller empties it, after any step().
    std::vector<Event>& events();

    /// Every task has ended and every attempt has exited.
    [[nodiscard]] bool done() const { return nextArrival_ == never && scheduler_.state().tasks.size() == 0; }
    /// Nothing can happen until an endpoint comes back, or the operator acts.
    [[nodiscard]] bool stalled() const { return nextArrival_ == never && scheduler_.stalled(); }

    /// Takes inputs that have all the tasks and endpoints of its own, and perhaps more. A new task whose arrival is
    /// past arrives at the next step.
    void setInputs(RunInputs inputs);
    /// While more tasks may be submitted, idle pilots are kept for their `idle` time. Otherwise they end with the last
    /// task.
    void setExpectsMore(bool expects) { expectsMore_ = expects; }
    /// Gives back the memory that a longer queue needed. It costs as much as a copy of the scheduler.
    void shrinkToFit();
    void setStrategy(StrategyRow strategy, const Settings& settings);
    /// Also a task that has yet to arrive. False if it has ended.
    bool cancel(TaskId task);
    /// Runs again a task that ended without completing, or whose fate is unknown. It arrives anew, and its attempt
    /// numbers continue. False for any other task.
    bool retry(TaskId task);
    /// Ends all tasks, those yet to arrive included. Keep stepping until done(), to see their attempts exit.
    void stop(EndCause cause = EndCause::RunStopped);

    [[nodiscard]] const RunInputs& inputs() const { return inputs_; }
    [[nodiscard]] const StrategyRow& strategy() const { return strategy_; }
    [[nodiscard]] const Scheduler& scheduler() const { return scheduler_; }
    /// For block(), unblock(), setService() and setPaused().
    [[nodiscard]] Scheduler& scheduler() { return scheduler_; }

private:
    enum class Status : std::uint8_t { Expected, Present, Completed, NotCompleted };

    /// When the scheduler is told of the task: at its arrival, unless that was before the period of its log.
    [[nodiscard]] Time dueAt(TaskId id) const;
    [[nodiscard]] bool ranBeforePeriod(TaskId id) const;
    std::vector<NodeId> recordedNodes(TaskId id);
    void withdrawDue(Time now);
    void withdrawStarted(std::size_t firstEvent);
    void scheduleArrivals(TaskId first);
    void findNextArrival();
    void arrive(TaskId id, const TaskHistory* past = nullptr);
    void recordOutcomes();

    RunInputs inputs_;
    StrategyRow strategy_;
    Executor* executor_;
    Scheduler scheduler_;
    Exchange exchange_;
    std::vector<TaskId> arrivals_; ///< In order of time, then of input.
    std::size_t arrived_ = 0;
    Time nextArrival_ = never;
    IdVector<TaskId, Status> statuses_;
    absl::flat_hash_map<TaskId, std::uint32_t> attemptsMade_; ///< Of tasks that have not completed.
    std::size_t eventsRecorded_ = 0;
    std::optional<Time> periodStart_;
    std::map<std::string, NodeId, std::less<>> nodesByName_; ///< Only with a `periodStart_`.
    bool anyWithdrawn_ = false;
    bool expectsMore_ = false;
    Timers<TaskId> withdrawals_;
};

} // namespace signalbox
