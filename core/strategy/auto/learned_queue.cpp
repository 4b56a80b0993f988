#include "core/predict/durations.h"
#include "core/strategy/auto/auto.h"
#include "core/strategy/batch/queueing.h"

namespace signalbox {
namespace {

// Times here are multiples of the workload's mean run time, so the rules suit seconds as well as days.

/// The most that a task is moved up the queue: this many run times, plus this share of the longest present wait.
constexpr double headStartRuns = 6;
constexpr double headStartShare = 0.5;
/// How sure a task must be of ending in time to pass a head that has just come, and one that has waited `patience`.
constexpr double boldLevel = 0.2;
constexpr double carefulLevel = 0.9;
constexpr double patience = 8;
/// A head that has been held up for this long is passed only by tasks whose limits prove them harmless.
constexpr double endurance = 5;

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
        believe(state, task.task);
        longestSlo_ = task.task.slo == forever ? longestSlo_ : std::max(longestSlo_, task.task.slo);
        for (byAdmission_.push(task.task.id); !isWaiting(state, byAdmission_[0]);) {
            byAdmission_.erase();
        }
        QueueingStrategy::admit(state, task);
    }

    void withdraw(const State& state, const TaskState& task) override {
        QueueingStrategy::withdraw(state, task);
        forget(state, task.task, std::nullopt);
    }

    void adopt(const State& state, const TaskState& task, const AttemptState& attempt) override {
        believe(state, task.task);
        QueueingStrategy::adopt(state, task, attempt);
    }

    void released(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) override {
        QueueingStrategy::released(state, task, attempt, exit);
        const bool timed = (exit == Exit::Succeeded || exit == Exit::TimedOut) && attempt.since <= state.now;
        forget(state, task.task, timed ? std::optional(toSeconds(state.now - attempt.since)) : std::nullopt);
    }

    void plan(const State& state, Plan& plan) override {
        // Tasks that queued before anything was known of them are judged again, each time the evidence has doubled.
        if (anyUnknown_ && finished_ >= nextReview_ && !state.forecasting) {
            nextReview_ = 2 * finished_;
            anyUnknown_ = false;
            for (const TaskId id : state.tasks.ids()) {
                if (isWaiting(state, id) && !beliefs_.contains(id)) {
                    QueueingStrategy::withdraw(state, state.tasks[id]);
                    believe(state, state.tasks[id].task);
                    QueueingStrategy::admit(state, state.tasks[id]);
                }
            }
        }
        QueueingStrategy::plan(state, plan);
    }

private:
    /// This queue does not choose between kinds of hardware.
    static constexpr GroupId anyGroup{0};

    static bool isWaiting(const State& state, TaskId id) {
        const TaskState* task = state.tasks.find(id);
        return task != nullptr && task->phase == SchedulingPhase::Waiting;
    }

    void believe(const State& state, const Task& task) {
        const std::optional<DurationBelief> belief =
            state.forecasting ? durations_->predict(task, anyGroup, state.now, *state.models)
                              : durations_.edit().expect(task, anyGroup, state.now, *state.models);
        if (belief) {
            beliefs_[task.id] = *belief;
        }
        anyUnknown_ = anyUnknown_ || !belief;
    }

    void forget(const State& state, const Task& task, std::optional<double> seconds) {
        constexpr double tasksRemembered = 2000;
        beliefs_.erase(task.id);
        heldUpSince_.erase(task.id);
        if (state.forecasting) {
            return;
        }
        durations_.edit().finished(task, anyGroup, state.now, seconds);
        if (seconds) {
            const double weight = 1 / std::min(static_cast<double>(++finished_), tasksRemembered);
            meanSeconds_ += (std::max(*seconds, 1e-3) - meanSeconds_) * weight;
            meanShare_ += (std::max(dominantShare(*state.catalog, task.request), 1e-9) - meanShare_) * weight;
        }
    }

    /// Its limit, if nothing is known of it.
    [[nodiscard]] Duration quantileOf(const Task& task, double level) const {
        const auto belief = beliefs_.find(task.id);
        return belief == beliefs_.end() ? task.timeLimit : fromSeconds(belief->second.quantile(level));
    }

    [[nodiscard]] Duration estimate(const State& /*state*/, const Task& task) const override {
        return quantileOf(task, boldLevel);
    }

    Duration started(const State& state, const Task& task, Duration /*estimate*/) override {
        if (const auto belief = beliefs_.find(task.id); belief != beliefs_.end() && !state.forecasting) {
            durations_.edit().started(task, anyGroup, state.now, belief->second);
        }
        return task.timeLimit != forever ? task.timeLimit : quantileOf(task, carefulLevel);
    }

    [[nodiscard]] Duration revise(const State& state, const Task& task, Duration first,
                                  int /*revisions*/) const override {
        const auto belief = beliefs_.find(task.id);
        const AttemptState* attempt = state.tasks[task.id].current();
        if (belief == beliefs_.end() || attempt == nullptr || attempt->phase != AttemptPhase::Running) {
            return first;
        }
        return fromSeconds(belief->second.quantileGiven(0.5, toSeconds(state.now - attempt->since)));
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
        return !byAdmission_.empty() && isWaiting(state, byAdmission_[0]) ? byAdmission_[0] : fallback;
    }

    /// Predictions are often too short, and a head could be put off by them again and again. So the longer it has
    /// waited, the surer a task must be of ending in time to pass it.
    [[nodiscard]] Duration backfillLength(const State& state, const Task& task, Duration /*estimate*/,
                                          const Task& head) const override {
        const double impatience = std::min(1.0, toSeconds(state.now - head.arrival) / (patience * meanSeconds_));
        return quantileOf(task, std::lerp(boldLevel, carefulLevel, impatience));
    }

    /// Without this, a steady stream of small tasks would keep a head that needs the whole cluster waiting for ever.
    bool backfillsOnLimits(const State& state, const Task& head) override {
        const Time since = heldUpSince_.try_emplace(head.id, state.now).first->second;
        return toSeconds(state.now - since) > endurance * meanSeconds_;
    }

    Objective objective_;
    CopyOnWrite<Durations> durations_;
    absl::btree_map<TaskId, DurationBelief> beliefs_;
    absl::flat_hash_map<TaskId, Time> heldUpSince_;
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
