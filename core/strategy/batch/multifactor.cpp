// Slurm's multifactor priority: a weighted sum of age, size and fair share, each from 0 to 1, with backfilling.
// Fair share is Slurm's classic formula, 2^(-usage/shares), with equal shares for the users seen so far.

#include "core/strategy/batch/queueing.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

struct MultifactorSettings {
    SettingSpec age{"priority_weight_age", SettingKind::Number, "1000", "Weight of the time that a task has waited."};
    SettingSpec size{"priority_weight_size", SettingKind::Number, "1000", "Weight of a task's share of all CPUs."};
    SettingSpec fairShare{"priority_weight_fairshare", SettingKind::Number, "10000",
                          "Weight of how little a task's user has run lately."};
    SettingSpec maxAge{"priority_max_age", SettingKind::Time, "7d", "The wait at which the age factor is full."};
    SettingSpec halfLife{"priority_decay_half_life", SettingKind::Time, "7d",
                         "The time in which past usage counts for half; 0 never forgets."};
    SettingSpec favorSmall{"priority_favor_small", SettingKind::Flag, "false",
                           "Whether the size factor favours small tasks."};
};

class Multifactor : public Cloned<Multifactor, QueueingStrategy> {
public:
    Multifactor(const MultifactorSettings& specs, const Settings& settings)
        : Cloned(Backfill::InOrder, Rule::HighestPriority), ageWeight_(specs.age.number(settings)),
          sizeWeight_(specs.size.number(settings)), fairShareWeight_(specs.fairShare.number(settings)),
          maxAge_(specs.maxAge.time(settings)), halfLife_(specs.halfLife.time(settings)),
          favorSmall_(specs.favorSmall.flag(settings)) {}

    void admit(const State& state, const TaskState& task) override {
        const std::size_t slot = slotOf(task.task);
        usage_.resize(std::max(usage_.size(), slot + 1), unseen);
        if (usage_[slot] == unseen) {
            usage_[slot] = 0;
            ++users_;
        }
        QueueingStrategy::admit(state, task);
    }

    void released(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) override {
        QueueingStrategy::released(state, task, attempt, exit);
        chargeUsage(state, task, attempt);
    }

    void plan(const State& state, Plan& plan) override {
        // Slurm's own period. A queue longer than a thousand is ranked that much less often, to keep cost linear.
        constexpr Duration period = std::chrono::minutes(5);
        constexpr std::size_t tasksPerPass = 1000;
        if (state.now >= after(calculated_, period) && ++passesSinceRanking_ > waitingCount() / tasksPerPass) {
            recalculate(state);
        }
        QueueingStrategy::plan(state, plan);
    }

private:
    static constexpr double unseen = -1;

    static std::size_t slotOf(const Task& task) { return task.user ? task.user.index() + 1 : 0; }

    void chargeUsage(const State& state, const TaskState& task, const AttemptState& attempt) {
        const std::size_t slot = slotOf(task.task);
        if (attempt.since <= state.now && slot < usage_.size() && usage_[slot] != unseen) {
            const double used =
                task.task.request.cpus.value() * toSeconds(state.now - std::max(attempt.since, calculated_));
            usage_[slot] += used;
            totalUsage_ += used;
        }
    }

    void recalculate(const State& state) {
        const double kept =
            halfLife_ > Duration{} ? std::exp2(-toSeconds(state.now - calculated_) / toSeconds(halfLife_)) : 1;
        totalUsage_ *= kept;
        for (double& used : usage_) {
            used = used == unseen ? unseen : used * kept;
        }
        for (const EndpointState& endpoint : state.endpoints) {
            for (const AttemptId id : endpoint.active) {
                chargeUsage(state, state.tasks[id.task], *state.tasks.find(id));
            }
        }
        calculated_ = state.now;
        passesSinceRanking_ = 0;
        rerank(state);
    }

    [[nodiscard]] std::int64_t rank(const State& state, const Task& task, Duration /*estimate*/) const override {
        const double age =
            maxAge_ > Duration{} ? std::min(1.0, toSeconds(state.now - task.arrival) / toSeconds(maxAge_)) : 1;
        const double allCpus = state.catalog->totalResources().cpus.value();
        const double size = allCpus > 0 ? task.request.cpus.value() / allCpus : 0;
        const double fairShare = totalUsage_ > 0 ? std::exp2(-usage_[slotOf(task)] / totalUsage_ * users_) : 1;
        const double priority =
            ageWeight_ * age + sizeWeight_ * (favorSmall_ ? 1 - size : size) + fairShareWeight_ * fairShare;
        return -static_cast<std::int64_t>(std::min(priority, 1e18));
    }

    double ageWeight_;
    double sizeWeight_;
    double fairShareWeight_;
    Duration maxAge_;
    Duration halfLife_;
    bool favorSmall_;

    std::vector<double> usage_; ///< CPU seconds, decayed. The first is for tasks without a user.
    double totalUsage_ = 0;
    int users_ = 0;
    Time calculated_;
    std::size_t passesSinceRanking_ = 0;
};

} // namespace

StrategyRow multifactorRow() {
    const MultifactorSettings specs;
    return {.name = "multifactor",
            .family = std::string(batchFamily),
            .summary = "Slurm's priority of age, size and fair share, with backfilling.",
            .settings = {specs.age, specs.size, specs.fairShare, specs.maxAge, specs.halfLife, specs.favorSmall},
            .make = [specs](const Settings& settings) { return std::make_unique<Multifactor>(specs, settings); }};
}

} // namespace signalbox
