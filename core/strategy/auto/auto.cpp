#include "core/strategy/auto/auto.h"

#include "core/strategy/batch/usage_limits.h"
#include "core/strategy/rows.h"
#include "core/strategy/strategies.h"

namespace signalbox {
namespace {

/// The kinds of work that a specialised strategy serves better than a general one.
enum class WorkKind : std::uint8_t { General, Training, Interleaving, FarMemory };

WorkKind kindOf(const State& state, const Task& task) {
    const Function& function = state.functionOf(task);
    if (state.live) {
        return WorkKind::General; // The others need checkpoints or memory limits, which the operator must ask for.
    }
    if (function.training) {
        return WorkKind::Training;
    }
    if (task.request.gpus > Gpus{} && stagesOf(task, function) != nullptr) {
        return WorkKind::Interleaving;
    }
    return function.far && state.catalog->totalFarMemory() > Bytes{} ? WorkKind::FarMemory : WorkKind::General;
}

const StrategyRow& specialistFor(WorkKind kind) {
    return findStrategy(kind == WorkKind::Training ? "optimus"
                                                   : (kind == WorkKind::Interleaving ? "muri-l" : "far-variable"));
}

/// Hands the run to the strategy that suits the work in hand, and to a general one once the work turns out mixed.
class Auto : public Cloned<Auto> {
public:
    Auto(std::optional<Objective> objective, const Settings& settings)
        : objective_(objective), settings_(std::make_shared<Settings>(settings)) {}

    void admit(const State& state, const TaskState& task) override {
        if (kind_ != WorkKind::General && kindOf(state, task.task) != kind_) {
            inner_.reset();
        }
        forward(&Strategy::admit, state, task);
    }
    void withdraw(const State& state, const TaskState& task) override { forward(&Strategy::withdraw, state, task); }
    void adopt(const State& state, const TaskState& task, const AttemptState& attempt) override {
        forward(&Strategy::adopt, state, task, attempt);
    }
    void released(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) override {
        forward(&Strategy::released, state, task, attempt, exit);
    }
    void progressed(const State& state, const TaskState& task, const Progress& progress) override {
        forward(&Strategy::progressed, state, task, progress);
    }
    void backUp(const State& state, const TaskState& task, Plan& plan) override {
        forward(&Strategy::backUp, state, task, plan);
    }

    void plan(const State& state, Plan& plan) override {
        if (!inner_ && state.tasks.size() > 0) {
            chooseStrategy(state, plan);
        }
        forward(&Strategy::plan, state, plan);
    }

    [[nodiscard]] Time nextWake() const override { return inner_ ? inner_->nextWake() : never; }
    [[nodiscard]] const Needs* presentNeeds() const override { return &needs_; }
    [[nodiscard]] bool couldRun(const State& state, const TaskState& task, const Limits& limits) const override {
        return inner_ ? inner_->couldRun(state, task, limits) : Strategy::couldRun(state, task, limits);
    }
    [[nodiscard]] bool passesLimit(const State& state, const Task& task) const override {
        return limits_.neverAllow(state, task);
    }

private:
    template <typename Method, typename... Arguments>
    void forward(Method method, Arguments&... arguments) {
        if (inner_) {
            (*inner_.*method)(arguments...);
        }
    }

    void chooseStrategy(const State& state, Plan& plan) {
        const std::vector<TaskId> ids = state.tasks.ids();
        const WorkKind first = kindOf(state, state.tasks[ids.front()].task);
        const bool mixed =
            std::ranges::any_of(ids, [&](TaskId id) { return kindOf(state, state.tasks[id].task) != first; });
        const bool handedOverBefore = kind_ != WorkKind::General;
        kind_ = handedOverBefore || mixed ? WorkKind::General : first;
        needs_ = kind_ == WorkKind::General ? Needs{} : specialistFor(kind_).needs;
        needs_.runTimes = true; // Work that turns out mixed goes to the learned queue.
        const bool general = kind_ == WorkKind::General;
        inner_ = general ? makeLearnedQueue(objective_) : specialistFor(kind_).make(*settings_);
        plan.sample({.name = "auto: " + (general ? "learned-queue" : specialistFor(kind_).name)});
        for (const TaskId id : ids) {
            const TaskState& task = state.tasks[id];
            for (const AttemptState& attempt : task.attempts) {
                if (attempt.holdsRoom()) {
                    inner_->adopt(state, task, attempt);
                }
            }
            if (task.phase == SchedulingPhase::Waiting) {
                inner_->admit(state, task);
            }
        }
    }

    std::optional<Objective> objective_;
    std::shared_ptr<const Settings> settings_;
    WorkKind kind_ = WorkKind::General;
    Needs needs_{.runTimes = true};
    StrategyPtr inner_;
    UsageLimits limits_; ///< Tasks are refused before a strategy is chosen for them.
};

} // namespace

StrategyRow autoRow() {
    const SettingSpec objective{
        "objective",
        SettingKind::Choice,
        "",
        "What to make small: mean completion time, the makespan, or missed deadlines. By "
        "default, the makespan in a live run of one person's tasks, and otherwise completion time.",
        {"completion-time", "makespan", "deadlines"}};
    return {.name = "auto",
            .family = "Signalbox",
            .summary = "Orders and places tasks by what it has learned, for the objective chosen, and hands special "
                       "workloads to the strategy made for them.",
            .settings = {objective},
            .make = [objective](const Settings& settings) {
                return std::make_unique<Auto>(
                    objective.given(settings) ? std::optional(objective.choice<Objective>(settings)) : std::nullopt,
                    settings);
            }};
}

} // namespace signalbox
