#include "core/strategy/auto/auto.h"
#include "core/strategy/batch/queueing.h"

namespace signalbox {
namespace {

// Times here are multiples of the workload's mean run time, so the rules suit seconds as well as days.

/// The most that a task is moved up the queue: this many run times, plus this share of the longest present wait.
constexpr double headStartRuns = 6;
constexpr double headStartShare = 0.5;
/// A task may be backfilled if it would end in time at some quantile of its predicted run time. The quantile rises
/// from the first of these to the second as the head of the queue waits for `runsUntilCautious` run times.
constexpr double optimisticQuantile = 0.2;
constexpr double cautiousQuantile = 0.9;
constexpr double runsUntilCautious = 8;
/// Once the same task has been blocked at the head for this many run times, tasks are backfilled only if their time
/// limits prove that they cannot delay it.
constexpr double runsUntilLimitsOnly = 5;

/// A task queues as if it had arrived earlier, by a head start that follows from the objective. The head start is less
/// than the oldest task's wait once that is long, so nothing starves; and no rank ever changes.
///
/// Running tasks are assumed to take their limits. That makes the head's reservation one that it can count on, and
/// leaves a wide window, into which tasks are backfilled on their predicted times.
class LearnedQueue : public Cloned<LearnedQueue, QueueingStrategy> {
public:
    explicit LearnedQueue(Objective objective)
        : Cloned(Backfill::ShortestFirst,
                 objective == Objective::Deadlines ? Rule::EarliestDeadline : Rule::HighestPriority),
          objective_(objective) {}

    void admit(const State& state, const TaskState& task) override {
        predict(state, task.task);
        longestSlo_ = task.task.slo == forever ? longestSlo_ : std::max(longestSlo_, task.task.slo);
        for (byAdmission_.push(task.task.id); !state.tasks.findWaiting(byAdmission_[0]);) {
            byAdmission_.erase();
        }
        QueueingStrategy::admit(state, task);
    }

    void withdraw(const State& state, const TaskState& task) override {
        QueueingStrategy::withdraw(state, task);
        forget(state, task.task, std::nullopt);
    }

    void adopt(const State& state, const TaskState& task, const AttemptState& attempt) override {
        predict(state, task.task);
        QueueingStrategy::adopt(state, task, attempt);
    }

    void released(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) override {
        QueueingStrategy::released(state, task, attempt, exit);
        const bool timed = (exit == Exit::Succeeded || exit == Exit::TimedOut) && attempt.since <= state.now;
        forget(state, task.task, timed ? std::optional(toSeconds(state.now - attempt.since)) : std::nullopt);
    }

    void plan(const State& state, Plan& plan) override {
        // Tasks that queued before anything was known of them are ranked again whenever the number of finished tasks
        // has doubled.
        if (anyUnknown_ && finished_ >= nextReview_ && !state.forecasting) {
            nextReview_ = 2 * finished_;
            anyUnknown_ = false;
            for (const TaskId id : state.tasks.ids()) {
                if (state.tasks.findWaiting(id) && !predictions_.contains(id)) {
                    QueueingStrategy::withdraw(state, state.tasks[id]);
                    predict(state, state.tasks[id].task);
                    QueueingStrategy::admit(state, state.tasks[id]);
                }
            }
        }
        QueueingStrategy::plan(state, plan);
    }

private:
    void predict(const State& state, const Task& task) {
        const std::optional<RunTimeDistribution> prediction =
            state.models->predictRunTime(task, state.models->likelyGroup(task.function), state.now);
        if (prediction) {
            predictions_[task.id] = *prediction;
        }
        anyUnknown_ = anyUnknown_ || !prediction;
    }

    void forget(const State& state, const Task& task, std::optional<double> seconds) {
        constexpr double tasksRemembered = 2000;
        predictions_.erase(task.id);
        blockedSince_.erase(task.id);
        if (seconds && !state.forecasting) {
            const double weight = 1 / std::min(static_cast<double>(++finished_), tasksRemembered);
            meanSeconds_ += (std::max(*seconds, 1e-3) - meanSeconds_) * weight;
            meanShare_ += (std::max(dominantShare(*state.catalog, task.request), 1e-9) - meanShare_) * weight;
        }
    }

    /// Its limit, if nothing is known of it.
    [[nodiscard]] Duration quantileOf(const Task& task, double level) const {
        const auto prediction = predictions_.find(task.id);
        return prediction == predictions_.end() ? task.timeLimit : fromSeconds(prediction->second.quantile(level));
    }

    [[nodiscard]] Duration estimate(const State& /*state*/, const Task& task) const override {
        return quantileOf(task, optimisticQuantile);
    }

    Duration started(const State& /*state*/, const Task& task, Duration /*estimate*/) override {
        return task.timeLimit != forever ? task.timeLimit : quantileOf(task, cautiousQuantile);
    }

    [[nodiscard]] Duration revise(const State& state, const Task& task, Duration first,
                                  int /*revisions*/) const override {
        const auto prediction = predictions_.find(task.id);
        const AttemptState* attempt = state.tasks[task.id].current();
        if (prediction == predictions_.end() || attempt == nullptr || attempt->phase != AttemptPhase::Running) {
            return first;
        }
        return fromSeconds(prediction->second.quantileGiven(0.5, toSeconds(state.now - attempt->since)));
    }

    [[nodiscard]] std::int64_t rank(const State& state, const Task& task, Duration estimate) const override {
        const double seconds = estimate == forever ? meanSeconds_ : toSeconds(quantileOf(task, 0.5));
        const double size =
            std::sqrt(seconds / meanSeconds_ * std::sqrt(dominantShare(*state.catalog, task.request) / meanShare_));
        const double smallness = 1 / (1 + size);
        const double longestWait = toSeconds(state.now - state.tasks[oldest(state, task.id)].task.arrival);
        const double most = headStartRuns * meanSeconds_ + headStartShare * longestWait;
        Duration shift = -fromSeconds(most * (objective_ == Objective::Makespan ? 1 - smallness : smallness));
        if (objective_ == Objective::Deadlines) {
            // By deadline. One that has none, or could not meet it even if it started now, yields to those that can.
            const bool feasible = task.slo != forever && after(state.now, fromSeconds(seconds)) <= task.deadline();
            shift = feasible ? task.slo : longestSlo_ + fromSeconds(most) + shift;
        }
        return (task.arrival + shift).time_since_epoch().count();
    }

    [[nodiscard]] TaskId oldest(const State& state, TaskId fallback) const {
        return !byAdmission_.empty() && state.tasks.findWaiting(byAdmission_[0]) ? byAdmission_[0] : fallback;
    }

    /// Predictions are often too short, and a head could be put off by them again and again. So the longer it has
    /// waited, the surer a task must be of ending in time to pass it.
    [[nodiscard]] Duration backfillLength(const State& state, const Task& task, Duration /*estimate*/,
                                          const Task& head) const override {
        const double caution = std::min(1.0, toSeconds(state.now - head.arrival) / (runsUntilCautious * meanSeconds_));
        return quantileOf(task, std::lerp(optimisticQuantile, cautiousQuantile, caution));
    }

    /// Without this, a steady stream of small tasks would keep a head that needs the whole cluster waiting for ever.
    bool backfillsOnLimits(const State& state, const Task& head) override {
        const Time since = blockedSince_.try_emplace(head.id, state.now).first->second;
        return toSeconds(state.now - since) > runsUntilLimitsOnly * meanSeconds_;
    }

    Objective objective_;
    absl::btree_map<TaskId, RunTimeDistribution> predictions_;
    absl::flat_hash_map<TaskId, Time> blockedSince_;
    Fifo<TaskId> byAdmission_;
    // The first task to finish replaces these guesses.
    double meanSeconds_ = 3600;
    double meanShare_ = 0.1;
    Duration longestSlo_{};
    std::uint64_t finished_ = 0;
    std::uint64_t nextReview_ = 1;
    bool anyUnknown_ = false;
};

} // namespace

std::unique_ptr<Strategy> makeLearnedQueue(Objective objective) {
    return std::make_unique<LearnedQueue>(objective);
}

} // namespace signalbox
