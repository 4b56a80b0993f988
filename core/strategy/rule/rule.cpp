// The strategy `rule`: EASY backfilling, in the order of an expression that the user gives.

#include "core/model/quantities.h"
#include "core/strategy/auto/run_estimates.h"
#include "core/strategy/batch/job_rules.h"
#include "core/strategy/batch/queueing.h"
#include "core/strategy/batch/recent_usage.h"
#include "core/strategy/rows.h"
#include "core/strategy/rule/rank_rule.h"

#include <absl/strings/match.h>

#include <bit>

namespace signalbox {
namespace {

constexpr const char* noNumberWarning = "The rule gives no number for some tasks, as for 0/0, the logarithm of a "
                                        "negative number, or a priority that is not a number. They go last.";
constexpr const char* noLimitWarning = "Some tasks have no time limit, so the rule's `limit` is infinite and cannot "
                                       "tell them apart. `estimate` takes their predicted run times instead.";

/// A whole number that orders as the rank does. What is not a number comes last.
std::int64_t keyOfRank(double rank) {
    constexpr std::int64_t last = std::numeric_limits<std::int64_t>::max();
    const auto bits = std::bit_cast<std::int64_t>(std::abs(rank));
    return std::isnan(rank) ? last : (rank < 0 ? -bits : bits);
}

/// Not a number, if the task's own is something else.
double priorityOfTask(const State& state, const Task& task) {
    for (const auto& [heading, text] : task.details().columns) {
        if (absl::EqualsIgnoreCase(heading, "priority") && !text.empty()) {
            return parseNumber(text).value_or(std::numeric_limits<double>::quiet_NaN());
        }
    }
    const Qos* qos = JobRules(*state.catalog, task).qos;
    return qos != nullptr ? qos->priority : 0;
}

double nodesOfTask(const State& state, const TaskState& task) {
    if (task.task.nodes > 0 || !task.wide) {
        return std::max(task.task.nodes, 1U);
    }
    const std::optional<Allocation> alone = place(state, *state.vacant, task, {.includeOutOfService = true});
    return alone ? static_cast<double>(alone->shares.size()) : 1;
}

class RankedByRule : public Cloned<RankedByRule, QueueingStrategy> {
public:
    RankedByRule(std::string_view rule, const Settings& settings)
        : Cloned(Backfill::InOrder, Rule::LeastRank), rule_(rule), usage_(settings),
          needs_{.runTimes = rule_.reads(RankInput::Predicted) || rule_.reads(RankInput::Estimate)} {}

    void admit(const State& state, const TaskState& task) override {
        usage_.addUser(task.task);
        if (isPredicted(task.task)) {
            estimates_.predict(state, task.task);
            predicts_ = true;
        }
        if (rule_.reads(RankInput::Nodes) || rule_.reads(RankInput::Priority)) {
            fixed_[task.task.id] = {nodesOfTask(state, task), priorityOfTask(state, task.task)};
        }
        QueueingStrategy::admit(state, task);
    }

    void withdraw(const State& state, const TaskState& task) override {
        QueueingStrategy::withdraw(state, task);
        dequeued(state, task);
    }

    void released(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) override {
        QueueingStrategy::released(state, task, attempt, exit);
        usage_.charge(state, task, attempt);
        if (predicts_ && exit == Exit::Succeeded && !state.forecasting) {
            estimates_.learn(state, task.task, state.now - attempt.since);
            learned_ = true;
        }
    }

    void plan(const State& state, Plan& plan) override {
        const bool stale = learned_ || rule_.reads(RankInput::Wait) || rule_.reads(RankInput::Usage);
        if (stale && ++passesSinceRanking_ >= passesBetweenRankings()) {
            rankAgain(state);
        }
        QueueingStrategy::plan(state, plan);
        if (unranked_ && !std::exchange(warned_, true)) {
            plan.warn(unranked_, whyUnranked_);
        }
    }

    [[nodiscard]] const Needs* presentNeeds() const override { return &needs_; }

private:
    /// Inputs that take a search to find, and do not change while a task waits.
    struct Fixed {
        double nodes = 1;
        double priority = 0;
    };

    [[nodiscard]] bool isPredicted(const Task& task) const {
        return rule_.reads(RankInput::Predicted) || (rule_.reads(RankInput::Estimate) && task.timeLimit == forever);
    }

    /// A queue of up to a thousand is ranked on every pass, and a longer one less often, to keep the cost linear.
    [[nodiscard]] std::size_t passesBetweenRankings() const {
        constexpr std::size_t rankedAlways = 1000;
        constexpr std::size_t fewestTasksPerPass = 16;
        const std::size_t waiting = waitingCount();
        return std::min(waiting * waiting / (rankedAlways * rankedAlways) + 1, waiting / fewestTasksPerPass);
    }

    void rankAgain(const State& state) {
        passesSinceRanking_ = 0;
        if (rule_.reads(RankInput::Usage) && waitingCount() > 0) {
            usage_.update(state);
        }
        if (std::exchange(learned_, false)) {
            for (const TaskId id : waitingTasks()) {
                if (const Task& task = state.tasks[id].task; isPredicted(task)) {
                    estimates_.predictLike(state, task, id);
                }
            }
        }
        rerank(state);
    }

    [[nodiscard]] double predictedSeconds(const Task& task) const {
        const double limit = toSeconds(task.timeLimit);
        return std::min(
            limit, estimates_.seconds(task).value_or(task.timeLimit == forever ? estimates_.meanSeconds() : limit));
    }

    [[nodiscard]] std::int64_t rank(const State& state, const Task& task, Duration /*estimate*/) const override {
        const bool limited = task.timeLimit != forever;
        RankValues values;
        values[RankInput::Arrival] = toSeconds(task.arrival);
        values[RankInput::Wait] = toSeconds(state.now - task.arrival);
        values[RankInput::Limit] = limited ? toSeconds(task.timeLimit) : std::numeric_limits<double>::infinity();
        values[RankInput::Predicted] = isPredicted(task) ? predictedSeconds(task) : 0;
        values[RankInput::Estimate] = values[limited ? RankInput::Limit : RankInput::Predicted];
        values[RankInput::Cpus] = task.request.cpus.value();
        values[RankInput::Gpus] = task.request.gpus.value();
        values[RankInput::Memory] = toMebibytes(task.request.memory) / 1024;
        values[RankInput::Usage] = usage_.of(task);
        if (const auto fixed = fixed_.find(task.id); fixed != fixed_.end()) {
            values[RankInput::Nodes] = fixed->second.nodes;
            values[RankInput::Priority] = fixed->second.priority;
        }
        const double rank = rule_.rank(values);
        if (!unranked_ && (std::isnan(rank) || (std::isinf(rank) && !limited && rule_.reads(RankInput::Limit)))) {
            unranked_ = task.id;
            whyUnranked_ = std::isnan(rank) ? noNumberWarning : noLimitWarning;
        }
        return keyOfRank(rank);
    }

    void dequeued(const State& /*state*/, const TaskState& task) override {
        estimates_.forget(task.task.id);
        fixed_.erase(task.task.id);
    }

    RankRule rule_;
    RecentUsage usage_;
    Needs needs_;
    RunEstimates estimates_;
    absl::flat_hash_map<TaskId, Fixed> fixed_;
    bool predicts_ = false; ///< Some task's rank has rested on a prediction.
    bool learned_ = false;  ///< Predictions may have changed since the last ranking.
    std::size_t passesSinceRanking_ = 0;
    mutable TaskId unranked_; ///< The first for which the rule gave no number, or none for want of a limit.
    mutable const char* whyUnranked_ = "";
    bool warned_ = false;
};

} // namespace

StrategyRow ruleRow() {
    const SettingSpec rank{.name = std::string(rankSetting),
                           .kind = SettingKind::Text,
                           .fallback = "arrival",
                           .summary = "The order of the queue, least first: an expression such as estimate * cpus, or "
                                      "one of shortest, smallest-area, wfp3 and f1.",
                           .caption = {"Rule"},
                           .check = validateRank};
    return {.name = "rule",
            .family = std::string(batchFamily),
            .summary = "In the order of a rule that you type, with backfilling by time limits.",
            .settings = {rank, RecentUsage::halfLifeSetting()},
            .make = [rank](const Settings& settings) {
                return std::make_unique<RankedByRule>(rank.text(settings), settings);
            }};
}

} // namespace signalbox
