#include "core/strategy/batch/queueing.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

class EarliestDeadlineFirst : public Cloned<EarliestDeadlineFirst, QueueingStrategy> {
public:
    EarliestDeadlineFirst() : Cloned(Backfill::InOrder, Rule::EarliestDeadline) {}

private:
    [[nodiscard]] std::int64_t rank(const State& /*state*/, const Task& task, Duration /*estimate*/) const override {
        return task.deadline().time_since_epoch().count();
    }
};

} // namespace

StrategyRow edfRow() {
    return {.name = "edf",
            .family = std::string(batchFamily),
            .summary = "Earliest deadline first, with backfilling; tasks without a deadline go last.",
            .make = [](const Settings&) { return std::make_unique<EarliestDeadlineFirst>(); }};
}

} // namespace signalbox
