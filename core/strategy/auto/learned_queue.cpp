#include "core/strategy/auto/alike_tasks.h"
#include "core/strategy/auto/auto.h"
#include "core/strategy/auto/endpoint_choice.h"
#include "core/strategy/batch/queueing.h"

namespace signalbox {
namespace {

// Times here are multiples of the workload's mean run time, so the rules suit seconds as well as days.

/// The most that a task is moved up the queue: this many run times, plus this share of the longest present wait.
constexpr double headStartRuns = 12;
constexpr double headStartShare = 0.5;
/// A task may be backfilled if it would end in time at some quantile of its predicted run time. The quantile rises
/// from the first of these to the second as the head of the queue waits for `runsUntilCautious` run times.
constexpr double optimisticQuantile = 0.2;
constexpr double cautiousQuantile = 0.9;
constexpr double runsUntilCautious = 8;
/// Once the same task has been blocked at the head for this many run times, tasks are backfilled only if their time
/// limits prove that they cannot delay it.
constexpr double runsUntilLimitsOnly = 10;
/// That time shrinks to this many as the head's whole wait nears this share of the longest that any task has had.
constexpr double leastRunsUntilLimitsOnly = 2;
constexpr double shareOfLongestWait = 0.7;

/// The most tasks that one pass holds back for a better endpoint, or considers moving in vain.
constexpr std::size_t mostHeldBack = 32;

/// A task queues as if it had arrived earlier, by a head start that follows from the objective. The head start is less
/// than the oldest task's wait once that is long, so nothing starves; and no rank ever changes.
///
/// Running tasks are assumed to take their limits. That makes the head's reservation one that it can count on, and
/// leaves a wide window, into which tasks are backfilled on their predicted times.
///
/// A task is bound to an endpoint only when there is room for it, so there are no queues to even out.
class LearnedQueue : public Cloned<LearnedQueue, QueueingStrategy> {
public:
    explicit LearnedQueue(std::optional<Objective> objective)
        : Cloned(Backfill::ShortestFirst,
                 objective == Objective::Deadlines ? Rule::EarliestDeadline : Rule::HighestPriority),
          objective_(objective) {}

    void admit(const State& state, const TaskState& task) override {
        longestSlo_ = task.task.slo == forever ? longestSlo_ : std::max(longestSlo_, task.task.slo);
        if (const TaskId ahead = alike_.join(state, task)) {
            joinedLines_.emplace_back(task.task.id, ahead);
        } else {
            enqueueFirst(state, task, runs_.predict(state, task.task));
        }
    }

    void withdraw(const State& state, const TaskState& task) override {
        if (alike_.isFirst(task.task.id)) {
            QueueingStrategy::withdraw(state, task);
        }
        leaveLine(state, task);
        runs_.forget(task.task.id);
    }

    void adopt(const State& state, const TaskState& task, const AttemptState& attempt) override {
        runs_.predict(state, task.task);
        unstarted_.push_back(attempt.id);
        QueueingStrategy::adopt(state, task, attempt);
    }

    void released(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) override {
        QueueingStrategy::released(state, task, attempt, exit);
        endpoints_.roomFreed(state, attempt.allocation);
        runs_.forget(task.task.id);
        if ((exit == Exit::Succeeded || exit == Exit::TimedOut) && attempt.since <= state.now && !state.forecasting) {
            runs_.learn(state, task.task, state.now - attempt.since);
        }
    }

    void plan(const State& state, Plan& plan) override {
        rankUnknownAgain(state);
        endpoints_.update(state);
        // Room that a task gives way on may not be taken after all, so a second sweep offers it again.
        gaveWay_ = false;
        for (const bool first : {true, false}) {
            if (mayGiveWay_ = first; first || gaveWay_) {
                nextWake_ = never;
                heldBack_ = 0;
                QueueingStrategy::plan(state, plan);
            }
        }
        // A task that moves leaves room, and no event would tell of that.
        if (moveUnstarted(state, plan) && waitingCount() > 0) {
            heldBack_ = 0;
            QueueingStrategy::plan(state, plan);
        }
        for (const auto& [id, ahead] : joinedLines_) {
            if (plan.explained() && state.tasks.findWaiting(id) && !alike_.isFirst(id)) {
                plan.wait(id, {.cause = WaitCause::Behind, .other = ahead});
            }
        }
        joinedLines_.clear();
    }

    [[nodiscard]] Time nextWake() const override { return std::min(nextWake_, QueueingStrategy::nextWake()); }

private:
    void enqueueFirst(const State& state, const TaskState& task, bool predicted) {
        anyUnknown_ = anyUnknown_ || !predicted;
        alike_.setWork(task.task.id, runs_.seconds(task.task).value_or(runs_.meanSeconds()) *
                                         dominantShare(*state.catalog, task.task.request));
        QueueingStrategy::admit(state, task);
    }

    void leaveLine(const State& state, const TaskState& task) {
        if (!waits_.empty()) {
            waits_.erase(task.task.id);
        }
        if (const TaskId id = alike_.leave(state, task)) {
            const TaskState& next = state.tasks[id];
            enqueueFirst(state, next, runs_.predictLike(state, next.task, task.task.id));
        }
    }

    void dequeued(const State& state, const TaskState& task) override {
        if (state.endpoints.size() > 1) {
            unstarted_.push_back(task.attempts.back().id);
        }
        longestWait_ = std::max(longestWait_, state.now - task.task.arrival);
        leaveLine(state, task);
    }

    /// Tasks that queued before anything was known of them are ranked again whenever the results have doubled.
    void rankUnknownAgain(const State& state) {
        if (!anyUnknown_ || runs_.results() < nextReview_ || state.forecasting) {
            return;
        }
        nextReview_ = 2 * runs_.results();
        anyUnknown_ = false;
        for (const TaskId id : state.tasks.ids()) {
            if (const TaskState& task = state.tasks[id]; alike_.isFirst(id) && !runs_.has(id)) {
                QueueingStrategy::withdraw(state, task);
                enqueueFirst(state, task, runs_.predict(state, task.task));
            }
        }
    }

    bool choose(const State& state, const TaskState& task, const Limits& limits, Allocation& allocation, Choice& choice,
                Plan& plan) override {
        std::optional<EndpointChoice::Option> best =
            state.endpoints.size() > 1 ? endpoints_.best(state, runs_, task, limits, choice) : std::nullopt;
        if (!best) {
            return true;
        }
        allocation = std::move(best->allocation);
        const auto waited = waits_.find(task.task.id);
        if (heldBack_ == mostHeldBack || (waited != waits_.end() && waited->second.heldUntil <= state.now)) {
            return true;
        }
        if (mayGiveWay_ && isWantedMore(state, task, best->estimate.endpoint)) {
            gaveWay_ = true;
            ++heldBack_;
            return false;
        }
        const EndpointId better = endpoints_.worthWaitingFor(state, runs_, task, *best, alike_.work());
        if (!better) {
            return true;
        }
        // Others may take the better room first, so it waits no longer than it would have taken here. Meanwhile it
        // looks again now and then, since no event tells that the tasks which it waits for are overdue.
        constexpr int looks = 4;
        const Duration length = std::max(best->estimate.total(), Duration(looks));
        Time& heldUntil = waits_.try_emplace(task.task.id, Wait{}).first->second.heldUntil;
        heldUntil = heldUntil == never ? after(state.now, length) : heldUntil;
        nextWake_ = std::min({nextWake_, heldUntil, after(state.now, length / looks)});
        ++heldBack_;
        plan.wait(task.task.id, {.cause = WaitCause::SoonerElsewhere, .endpoint = better});
        return false;
    }

    /// True if one of the oldest waiting tasks would make clearly better use of the endpoint, and has not arrived so
    /// much later that no head start could put it first.
    [[nodiscard]] bool isWantedMore(const State& state, const TaskState& task, EndpointId endpoint) const {
        constexpr std::size_t mostAsked = 16;
        const RunTimeModel& model = state.models->runTimes();
        if (model.hardware().functionsAgree() || objective_ == Objective::Deadlines) {
            return false;
        }
        const Time latest = after(task.task.arrival, fromSeconds(headStartRuns * runs_.meanSeconds()));
        return std::ranges::any_of(waitingTasks() | std::views::take(mostAsked), [&](TaskId id) {
            const Task& other = state.tasks[id].task;
            state.visits += 2;
            return other.function != task.task.function && other.arrival <= latest && model.resultsFor(other) > 0 &&
                   state.room.free(endpoint).covers(other.request) && state.accepts(endpoint, other) &&
                   endpoints_.suitsBetter(state, endpoint, other, task.task);
        });
    }

    /// Moves tasks that are pending in a batch system, or wait for a launch or for files, to idle room in which they
    /// would finish sooner. Returns whether any moved.
    bool moveUnstarted(const State& state, Plan& plan) {
        std::erase_if(unstarted_, [&](AttemptId id) {
            const AttemptState* attempt = state.tasks.find(id);
            return attempt == nullptr || attempt->phase >= AttemptPhase::Running;
        });
        state.visits += unstarted_.size();
        std::size_t declined = 0;
        bool moved = false;
        for (AttemptId& id : unstarted_) {
            const TaskState& task = state.tasks[id.task];
            const AttemptState& attempt = *task.attempt(id.number);
            if (attempt.bound == state.now || !attempt.holdsRoom() || task.attempts.size() > 1 ||
                task.phase != SchedulingPhase::Placed || !state.room.freeInAll().covers(task.task.request)) {
                continue;
            }
            if (moveIfSooner(state, task, plan)) {
                id = task.attempts.back().id;
                moved = true;
            } else if (++declined == mostHeldBack) {
                break;
            }
        }
        return moved;
    }

    bool moveIfSooner(const State& state, const TaskState& task, Plan& plan) {
        // The margin and the least wait keep tasks from going to and fro on the noise of predictions.
        constexpr double margin = 0.8;
        constexpr Duration leastWait = std::chrono::seconds(1);
        constexpr std::uint32_t mostTriesOfBatchSystems = 3;
        const AttemptState& attempt = *task.current();
        const Duration wait =
            std::max(waitLeft(state, attempt), state.isBatch(attempt.endpoint) ? leastWait : Duration{});
        Choice choice{.rule = Rule::FellIdle};
        std::optional<EndpointChoice::Option> idle =
            wait < leastWait ? std::nullopt
                             : endpoints_.best(state, runs_, task, limitsBesideReservations(state, task.task), choice);
        if (!idle || (state.isBatch(idle->estimate.endpoint) && task.attemptsMade >= mostTriesOfBatchSystems)) {
            return false;
        }
        const double run =
            idle->estimate.run ? runs_.secondsGiven(state, task.task, state.groupOf(attempt.endpoint), 0) : 0;
        if (toSeconds(idle->estimate.total()) >= margin * toSeconds(wait) + run) {
            nextWake_ = std::min(nextWake_, after(state.now, std::max(5 * leastWait, wait / 4)));
            return false;
        }
        endpoints_.roomFreed(state, attempt.allocation);
        move(state, task, std::move(idle->allocation), choice, plan);
        return true;
    }

    [[nodiscard]] Objective objective(const State& state) const {
        const bool onePersonsBatch = state.live && state.catalog->users().size() <= 1;
        return objective_.value_or(onePersonsBatch ? Objective::Makespan : Objective::CompletionTime);
    }

    [[nodiscard]] Duration estimate(const State& /*state*/, const Task& task) const override {
        return runs_.quantile(task, optimisticQuantile);
    }

    Duration started(const State& /*state*/, const Task& task, Duration /*estimate*/) override {
        return task.timeLimit != forever ? task.timeLimit : runs_.quantile(task, cautiousQuantile);
    }

    [[nodiscard]] Duration revise(const State& state, const Task& task, Duration first,
                                  int /*revisions*/) const override {
        const AttemptState* attempt = state.tasks[task.id].current();
        if (!runs_.has(task.id) || attempt == nullptr || attempt->phase != AttemptPhase::Running) {
            return first;
        }
        return fromSeconds(
            runs_.secondsGiven(state, task, state.groupOf(attempt->endpoint), toSeconds(state.now - attempt->since)));
    }

    [[nodiscard]] std::int64_t rank(const State& state, const Task& task, Duration estimate) const override {
        const double seconds = estimate == forever ? runs_.meanSeconds() : toSeconds(runs_.quantile(task, 0.5));
        const double size =
            seconds / runs_.meanSeconds() * std::sqrt(dominantShare(*state.catalog, task.request) / runs_.meanShare());
        const double smallness = 1 / (1 + size);
        const double longestWait = alike_.longestWaitBefore(task.id);
        const double most = headStartRuns * runs_.meanSeconds() + headStartShare * longestWait;
        Duration shift = -fromSeconds(most * (objective(state) == Objective::Makespan ? 1 - smallness : smallness));
        if (objective(state) == Objective::Deadlines) {
            // By deadline. One that has none, or could not meet it even if it started now, yields to those that can.
            const bool feasible = task.slo != forever && after(state.now, fromSeconds(seconds)) <= task.deadline();
            shift = feasible ? task.slo : longestSlo_ + fromSeconds(most) + shift;
        }
        return (task.arrival + shift).time_since_epoch().count();
    }

    /// Predictions are often too short, and a head could be put off by them again and again. So the longer it has
    /// waited, the surer a task must be of ending in time to pass it.
    [[nodiscard]] Duration backfillLength(const State& state, const Task& task, Duration /*estimate*/,
                                          const Task& head) const override {
        const double caution =
            std::min(1.0, toSeconds(state.now - head.arrival) / (runsUntilCautious * runs_.meanSeconds()));
        return runs_.quantile(task, std::lerp(optimisticQuantile, cautiousQuantile, caution));
    }

    /// Without this, a steady stream of small tasks would keep a head that needs the whole cluster waiting for ever.
    bool backfillsOnLimits(const State& state, const Task& head) override {
        Time& since = waits_.try_emplace(head.id, Wait{}).first->second.blockedSince;
        since = std::min(since, state.now);
        const double mean = runs_.meanSeconds();
        const double tooLong = std::max(runsUntilLimitsOnly * mean, shareOfLongestWait * toSeconds(longestWait_));
        const double runs = runsUntilLimitsOnly * (1 - toSeconds(state.now - head.arrival) / tooLong);
        return toSeconds(state.now - since) > std::max(runs, leastRunsUntilLimitsOnly) * mean;
    }

    /// For a task at the front of its line.
    struct Wait {
        Time blockedSince = never; ///< As the head of the queue.
        Time heldUntil = never;    ///< For a better endpoint.
    };

    std::optional<Objective> objective_;
    RunEstimates runs_;
    AlikeTasks alike_;
    EndpointChoice endpoints_;
    absl::flat_hash_map<TaskId, Wait> waits_;
    Duration longestWait_{};                             ///< Of the tasks that have started.
    std::vector<std::pair<TaskId, TaskId>> joinedLines_; ///< Since the last pass, each with the task ahead of it.
    std::vector<AttemptId> unstarted_;                   ///< May list attempts that have started or ended.
    Duration longestSlo_{};
    Time nextWake_ = never;
    std::size_t heldBack_ = 0; ///< In this pass.
    std::uint64_t nextReview_ = 1;
    bool mayGiveWay_ = false;
    bool gaveWay_ = false;
    bool anyUnknown_ = false;
};

} // namespace

std::unique_ptr<Strategy> makeLearnedQueue(std::optional<Objective> objective) {
    return std::make_unique<LearnedQueue>(objective);
}

} // namespace signalbox
