// Slurm's multifactor priority: a weighted sum of age, size and fair share, each from 0 to 1, with backfilling.
// Fair share is Slurm's classic formula, 2^(-usage/shares), with equal shares for the users seen so far.

#include "core/strategy/batch/queueing.h"
#include "core/strategy/batch/recent_usage.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

struct MultifactorSettings {
    SettingSpec age = captioned({"Weight of age"}, {"priority_weight_age", SettingKind::Number, "1000",
                                                    "Weight of the time that a task has waited."});
    SettingSpec size = captioned({"Weight of size"}, {"priority_weight_size", SettingKind::Number, "1000",
                                                      "Weight of a task's share of all CPUs."});
    SettingSpec fairShare =
        captioned({"Weight of fair share"}, {"priority_weight_fairshare", SettingKind::Number, "10000",
                                             "Weight of how little a task's user has run lately."});
    SettingSpec maxAge = captioned(
        {"Full age"}, {"priority_max_age", SettingKind::Time, "7d", "The wait at which the age factor is full."});
    SettingSpec favorSmall = captioned({"Favour small jobs"}, {"priority_favor_small", SettingKind::Flag, "false",
                                                               "Whether the size factor favours small tasks."});
};

class Multifactor : public Cloned<Multifactor, QueueingStrategy> {
public:
    Multifactor(const MultifactorSettings& specs, const Settings& settings)
        : Cloned(Backfill::InOrder, Rule::HighestPriority), ageWeight_(specs.age.number(settings)),
          sizeWeight_(specs.size.number(settings)), fairShareWeight_(specs.fairShare.number(settings)),
          maxAge_(specs.maxAge.time(settings)), favorSmall_(specs.favorSmall.flag(settings)), usage_(settings) {}

    void admit(const State& state, const TaskState& task) override {
        usage_.addUser(task.task);
        QueueingStrategy::admit(state, task);
    }

    void released(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) override {
        QueueingStrategy::released(state, task, attempt, exit);
        usage_.charge(state, task, attempt);
    }

    void plan(const State& state, Plan& plan) override {
        // Slurm's own period. A queue longer than a thousand is ranked that much less often, to keep cost linear.
        constexpr Duration period = std::chrono::minutes(5);
        constexpr std::size_t tasksPerPass = 1000;
        if (state.now >= after(usage_.updated(), period) && ++passesSinceRanking_ > waitingCount() / tasksPerPass) {
            usage_.update(state);
            passesSinceRanking_ = 0;
            rerank(state);
        }
        QueueingStrategy::plan(state, plan);
    }

private:
    [[nodiscard]] std::int64_t rank(const State& state, const Task& task, Duration /*estimate*/) const override {
        const double age =
            maxAge_ > Duration{} ? std::min(1.0, toSeconds(state.now - task.arrival) / toSeconds(maxAge_)) : 1;
        const double allCpus = state.catalog->totalResources().cpus.value();
        const double size = allCpus > 0 ? task.request.cpus.value() / allCpus : 0;
        const double fairShare = usage_.total() > 0 ? std::exp2(-usage_.of(task) / usage_.total() * usage_.users()) : 1;
        const double priority =
            ageWeight_ * age + sizeWeight_ * (favorSmall_ ? 1 - size : size) + fairShareWeight_ * fairShare;
        return -static_cast<std::int64_t>(std::min(priority, 1e18));
    }

    double ageWeight_;
    double sizeWeight_;
    double fairShareWeight_;
    Duration maxAge_;
    bool favorSmall_;

    RecentUsage usage_;
    std::size_t passesSinceRanking_ = 0;
};

} // namespace

StrategyRow multifactorRow() {
    const MultifactorSettings specs;
    return {.name = "multifactor",
            .family = std::string(batchFamily),
            .summary = "Slurm's priority of age, size and fair share, with backfilling.",
            .settings = {specs.age, specs.size, specs.fairShare, specs.maxAge, RecentUsage::halfLifeSetting(),
                         specs.favorSmall},
            .make = [specs](const Settings& settings) { return std::make_unique<Multifactor>(specs, settings); }};
}

} // namespace signalbox
