// The batch strategies that have no settings. They differ in how they rank, estimate and backfill tasks.
#include "core/strategy/batch/queueing.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

class ArrivalOrder : public Cloned<ArrivalOrder, QueueingStrategy> {
public:
    explicit ArrivalOrder(Backfill backfill) : Cloned(backfill, Rule::HeadOfQueue) {}
};

/// EASY++ (Tsafrir, Etsion and Feitelson, 2007), with the corrections used by Gaussier et al., SC 2015.
class EasyPlusPlus : public Cloned<EasyPlusPlus, QueueingStrategy> {
public:
    EasyPlusPlus() : Cloned(Backfill::ShortestFirst, Rule::HeadOfQueue) {}

    void released(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) override {
        QueueingStrategy::released(state, task, attempt, exit);
        if (exit == Exit::Succeeded) {
            LastTwo& last = history_.edit()[task.task.user];
            last = {state.now - attempt.since, last.newer};
        }
    }

private:
    struct LastTwo {
        Duration newer = forever;
        Duration older = forever;
    };

    [[nodiscard]] Duration estimate(const State& /*state*/, const Task& task) const override {
        const auto last = history_->find(task.user);
        if (last == history_->end() || last->second.older == forever) {
            return task.timeLimit;
        }
        const Duration mean = (last->second.newer + last->second.older) / 2;
        const Duration whole = std::chrono::floor<std::chrono::seconds>(mean);
        return std::min(task.timeLimit, whole > Duration{} ? whole : mean);
    }

    [[nodiscard]] Duration revise(const State& /*state*/, const Task& task, Duration first,
                                  int revisions) const override {
        static constexpr std::array extraMinutes{1, 5, 15, 30, 60, 120, 300, 600, 1200, 3000, 6000};
        if (revisions >= std::ssize(extraMinutes)) {
            return task.timeLimit;
        }
        return std::min(task.timeLimit,
                        first + std::chrono::minutes(extraMinutes[static_cast<std::size_t>(revisions)]));
    }

    CopyOnWrite<absl::flat_hash_map<UserId, LastTwo>> history_;
};

class EarliestDeadlineFirst : public Cloned<EarliestDeadlineFirst, QueueingStrategy> {
public:
    EarliestDeadlineFirst() : Cloned(Backfill::InOrder, Rule::EarliestDeadline) {}

private:
    [[nodiscard]] std::int64_t rank(const State& /*state*/, const Task& task, Duration /*estimate*/) const override {
        return task.deadline().time_since_epoch().count();
    }
};

template <typename Order, auto... Arguments>
StrategyRow batchRow(const char* name, const char* summary) {
    return {.name = name, .family = std::string(batchFamily), .summary = summary, .make = [](const Settings&) {
                return std::make_unique<Order>(Arguments...);
            }};
}

} // namespace

std::vector<StrategyRow> batchRows() {
    return {
        batchRow<ArrivalOrder, Backfill::None>("fcfs",
                                               "First come, first served: nothing passes a task that does not fit."),
        batchRow<ArrivalOrder, Backfill::InOrder>(
            "easy", "In order of arrival, with backfilling by time limits that never delays the head."),
        batchRow<EasyPlusPlus>("easy++", "Backfills shortest first, estimating each task from its user's last two."),
        batchRow<ArrivalOrder, Backfill::Unreserved>("first-fit",
                                                     "In order of arrival, skipping whatever does not fit."),
        batchRow<EarliestDeadlineFirst>("edf",
                                        "Earliest deadline first, with backfilling; tasks without a deadline go last."),
        multifactorRow(),
        slurmRow(),
        ruleRow(),
    };
}

} // namespace signalbox
