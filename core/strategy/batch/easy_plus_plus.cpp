// EASY++ (Tsafrir, Etsion and Feitelson, 2007), with the corrections used by Gaussier et al., SC 2015.

#include "core/strategy/batch/queueing.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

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

} // namespace

StrategyRow easyPlusPlusRow() {
    return {.name = "easy++",
            .family = std::string(batchFamily),
            .summary = "Backfills shortest first, estimating each task from its user's last two.",
            .make = [](const Settings&) { return std::make_unique<EasyPlusPlus>(); }};
}

} // namespace signalbox
