#include "core/forecast/auto/auto.h"
#include "core/forecast/formula.h"
#include "core/predict/durations.h"
#include "core/predict/knob.h"
#include "core/strategy/batch/queueing.h"

namespace signalbox {
namespace {

/// A task queues as if it had arrived later by a handicap that follows from the objective. Handicaps are bounded, so a
/// task is passed only by those that arrive within that bound of it: nothing starves, and no rank ever changes.
class LearnedQueue : public Cloned<LearnedQueue, QueueingStrategy> {
public:
    explicit LearnedQueue(Objective objective)
        : Cloned(KNOB(SJBF, 1) > 0 ? Passing::ShortestBackfill : Passing::Backfill,
                 objective == Objective::Deadlines ? Rule::EarliestDeadline : Rule::HighestPriority),
          objective_(objective) {}

    void admit(const State& state, const TaskState& task) override {
        believe(state, task.task);
        longestSlo_ = task.task.slo == forever ? longestSlo_ : std::max(longestSlo_, task.task.slo);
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
        const bool timed = exit == Exit::Succeeded || exit == Exit::TimedOut;
        forget(state, task.task, timed ? std::optional(toSeconds(state.now - attempt.since)) : std::nullopt);
    }

    void plan(const State& state, Plan& plan) override {
        // Tasks that queued before anything was known of them are judged again, each time the evidence has doubled.
        if (unknown_ > 0 && finished_ >= nextReview_ && !state.rehearsing) {
            nextReview_ = 2 * finished_;
            unknown_ = 0;
            for (const TaskId id : state.tasks.ids()) {
                if (const TaskState& task = state.tasks[id];
                    task.phase == TaskStage::Waiting && !beliefs_.contains(id)) {
                    QueueingStrategy::withdraw(state, task);
                    admit(state, task);
                }
            }
        }
        QueueingStrategy::plan(state, plan);
    }

private:
    void believe(const State& state, const Task& task) {
        const std::optional<DurationBelief> belief =
            state.rehearsing ? durations_->predict(task, anyGroup, state.now, *state.models)
                             : durations_.edit().expect(task, anyGroup, state.now, *state.models);
        if (belief) {
            beliefs_[task.id] = *belief;
        } else {
            ++unknown_;
        }
    }

    void forget(const State& state, const Task& task, std::optional<double> seconds) {
        constexpr double memory = 2000;
        beliefs_.erase(task.id);
        if (!state.rehearsing) {
            durations_.edit().finished(task, anyGroup, state.now, seconds);
            if (seconds) {
                const double weight = 1 / std::min(static_cast<double>(++finished_), memory);
                meanSeconds_ += (*seconds - meanSeconds_) * weight;
                meanShare_ += (dominantShare(*state.catalog, task.request) - meanShare_) * weight;
            }
        }
    }

    void started(const State& state, const TaskState& task) override {
        if (const auto belief = beliefs_.find(task.task.id); belief != beliefs_.end() && !state.rehearsing) {
            durations_.edit().started(task.task, anyGroup, state.now, belief->second);
        }
    }

    [[nodiscard]] Duration quantileOf(const Task& task, double level) const {
        const auto belief = beliefs_.find(task.id);
        return belief == beliefs_.end() ? task.timeLimit : fromSeconds(belief->second.quantile(level));
    }

    [[nodiscard]] Duration estimate(const State& /*state*/, const Task& task) const override {
        return quantileOf(task, KNOB(QEST, 0.5));
    }

    [[nodiscard]] Duration revise(const State& state, const Task& task, Duration first,
                                  int /*revisions*/) const override {
        const auto belief = beliefs_.find(task.id);
        const AttemptState* attempt = state.tasks[task.id].current();
        if (belief == beliefs_.end() || attempt == nullptr || attempt->phase != AttemptPhase::Running) {
            return first;
        }
        return fromSeconds(belief->second.quantileGiven(KNOB(QREV, 0.5), toSeconds(state.now - attempt->since)));
    }

    /// The scale of the workload: what a task usually takes; before any has finished, what this one is expected to.
    [[nodiscard]] double scale(Duration estimate) const { return finished_ > 0 ? meanSeconds_ : toSeconds(estimate); }

    [[nodiscard]] std::int64_t rank(const State& state, const Task& task, Duration estimate) const override {
        const double longestHandicap = KNOB(CAP, 8) * (finished_ > 0 ? meanSeconds_ : 3600);
        const double seconds = estimate == forever ? meanSeconds_ : toSeconds(quantileOf(task, KNOB(QRANK, 0.5)));
        const double share = dominantShare(*state.catalog, task.request);
        const double size = seconds / std::max(finished_ > 0 ? meanSeconds_ : 3600, 1e-6) *
                            std::pow(finished_ > 0 && meanShare_ > 0 ? share / meanShare_ : 1, KNOB(WPOW, 0.5));
        // From 0 for a task of no size towards 1 for a vast one.
        const double grown = std::pow(size, KNOB(SPOW, 0.5));
        const double largeness = grown / (grown + KNOB(HALF, 1));
        double handicap = longestHandicap * (objective_ == Objective::Makespan ? 1 - largeness : largeness);
        if (objective_ == Objective::Deadlines) {
            // By deadline. One that has none, or could not meet it even if it started now, yields to those that can.
            const bool feasible = task.slo != forever && after(state.now, fromSeconds(seconds)) <= task.deadline();
            handicap = feasible ? toSeconds(task.slo) : toSeconds(longestSlo_) + longestHandicap + handicap;
        }
        return after(task.arrival, fromSeconds(handicap)).time_since_epoch().count();
    }

    /// Estimates are often too short, and a head could be put off by them again and again. So the longer it has waited,
    /// the surer a task must be of ending in time to pass it.
    [[nodiscard]] Duration lengthWhenPassing(const State& state, const Task& task, Duration estimate,
                                             const Task& head) const override {
        const double waited = toSeconds(state.now - head.arrival) / std::max(scale(estimate), 1e-6);
        if (waited >= KNOB(GUARD, 8)) {
            return task.timeLimit == forever && waited < 2 * KNOB(GUARD, 8)
                       ? quantileOf(task, 1)
                       : std::max(estimate, quantileOf(task, KNOB(QMAX, 1)));
        }
        return std::max(estimate, quantileOf(task, KNOB(QPASS, 0.5) + (KNOB(QPASS2, 0.9) - KNOB(QPASS, 0.5)) * waited /
                                                                          KNOB(GUARD, 8)));
    }

    /// This queue does not choose between kinds of hardware.
    static constexpr GroupId anyGroup{0};

    Objective objective_;
    CopyOnWrite<Durations> durations_;
    absl::flat_hash_map<TaskId, DurationBelief> beliefs_;
    double meanSeconds_ = 0;
    double meanShare_ = 0;
    Duration longestSlo_{};
    std::uint64_t finished_ = 0;
    std::uint64_t unknown_ = 0;
    std::uint64_t nextReview_ = 1;
};

} // namespace

std::unique_ptr<Strategy> makeLearnedQueue(Objective objective) {
    return std::make_unique<LearnedQueue>(objective);
}

} // namespace signalbox
