// A model of Slurm's scheduler, after its manual and the source of version 22.05. This file says when its passes run.

#include "core/strategy/batch/queueing.h"
#include "core/strategy/rows.h"
#include "core/strategy/slurm/controller.h"

namespace signalbox {
namespace slurm_model {
namespace {

/// A pass that runs on a period, but only if something has changed since its last.
struct PeriodicPass {
    Duration period{};
    Time last = Time::min();
    Time due = never;

    /// At the next multiple of its period.
    void requestOnPeriod(Time now) { due = std::min(due, now + (period - now.time_since_epoch() % period) % period); }
    /// As soon as a period has passed since the last.
    void requestSoon(Time now) { due = std::max(now, last + period); }

    bool takeIfDue(Time now) {
        if (due > now) {
            return false;
        }
        last = now;
        due = never;
        return true;
    }
};

class SlurmStrategy : public Cloned<SlurmStrategy> {
public:
    explicit SlurmStrategy(const Settings& settings)
        : settings_(std::make_shared<SlurmSettings>(settings)), afterSubmission_{settings_->batchDelay},
          wholeQueue_{settings_->schedInterval}, backfill_{settings_->backfillInterval} {}

    void admit(const State& state, const TaskState& task) override {
        controller(state).submit(
            state, task, task.attemptsMade > 0 || !task.task.details().after.empty() ? state.now : task.task.arrival);
        untold_.push_back(task.task.id);
        afterSubmission_.requestSoon(state.now);
        changed_ = true;
    }
    void withdraw(const State& state, const TaskState& task) override {
        controller(state).withdraw(task.task.id);
        changed_ = true;
    }
    void adopt(const State& state, const TaskState& task, const AttemptState& attempt) override {
        controller(state).adopt(state, task, attempt);
    }
    void released(const State& state, const TaskState& /*task*/, const AttemptState& attempt, Exit /*exit*/) override {
        controller(state).release(state, attempt);
        changed_ = jobEnded_ = true;
    }

    void plan(const State& state, Plan& plan) override {
        Controller& slurm = controller(state);
        const bool advanced = slurm.advance(state);
        if (changed_ || advanced) {
            wholeQueue_.requestOnPeriod(state.now);
            if (settings_->backfill) {
                backfill_.requestSoon(state.now);
            }
        }
        if (std::exchange(changed_, false) && (noticedAt_ == never || noticedAt_ < state.now)) {
            noticedAt_ = after(state.now, settings_->passDelay);
        }
        if (noticedAt_ <= state.now || noticedAt_ == never) {
            noticedAt_ = never;
            runDuePasses(slurm, state, plan);
        }
        explainUntold(state, plan);
    }

    [[nodiscard]] Time nextWake() const override {
        if (!controller_ || !controller_->anyWaiting()) {
            return controller_ ? controller_->nextEligible() : never;
        }
        if (noticedAt_ != never) {
            return noticedAt_;
        }
        // With nothing running, new priorities could start no job.
        const bool busy = !controller_->running().byEnd().empty();
        return std::min({afterSubmission_.due, wholeQueue_.due, backfill_.due, controller_->closures().nextChange(),
                         controller_->nextEligible(), busy ? controller_->priorities().nextCalculation() : never});
    }

    [[nodiscard]] bool passesLimit(const State& state, const Task& task) const override {
        return limits_.neverAllow(state, task);
    }

private:
    Controller& controller(const State& state) {
        return controller_ ? *controller_ : controller_.emplace(settings_, state);
    }

    void runDuePasses(Controller& slurm, const State& state, Plan& plan) {
        const bool submitted = afterSubmission_.takeIfDue(state.now);
        const bool whole = wholeQueue_.takeIfDue(state.now);
        if ((std::exchange(jobEnded_, false) || submitted || whole) && slurm.anyWaiting()) {
            runMainPass(slurm, state, plan,
                        whole ? std::numeric_limits<std::size_t>::max() : settings_->queueDepth + 1);
        }
        if (backfill_.takeIfDue(state.now) && slurm.anyWaiting()) {
            runBackfillPass(slurm, state, plan);
        }
    }

    /// Gives a reason to the new jobs that no pass has given one.
    void explainUntold(const State& state, Plan& plan) {
        const bool looked = afterSubmission_.due == never;
        for (const TaskId id : untold_) {
            const TaskState* task = state.tasks.findWaiting(id);
            if (task != nullptr && (!task->wait || task->wait->cause == WaitCause::NextPass ||
                                    task->wait->cause == WaitCause::Dependency)) {
                plan.wait(id, looked ? WaitReason{.cause = WaitCause::Behind}
                                     : WaitReason{.cause = WaitCause::NextPass,
                                                  .until = std::max(afterSubmission_.due,
                                                                    noticedAt_ == never ? state.now : noticedAt_)});
            }
        }
        if (looked || !plan.explained()) {
            untold_.clear();
        }
    }

    std::shared_ptr<const SlurmSettings> settings_;
    std::optional<Controller> controller_; ///< Made when there is a State to make it from.
    UsageLimits limits_;                   ///< Only to refuse jobs, which may come before that.
    PeriodicPass afterSubmission_;
    PeriodicPass wholeQueue_;
    PeriodicPass backfill_;
    std::vector<TaskId> untold_;
    Time noticedAt_ = never; ///< Until then, no pass runs.
    bool changed_ = false;
    bool jobEnded_ = false;
};

} // namespace
} // namespace slurm_model

StrategyRow slurmRow() {
    return {.name = "slurm",
            .family = std::string(batchFamily),
            .summary = "Slurm's own scheduler: its priorities, limits, main pass, backfill and preemption.",
            .settings = slurm_model::SlurmSettings::specs(),
            .make = [](const Settings& settings) { return std::make_unique<slurm_model::SlurmStrategy>(settings); }};
}

} // namespace signalbox
