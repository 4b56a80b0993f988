// The strategies that keep tasks in order of arrival, and differ only in how they backfill.

#include "core/strategy/batch/queueing.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

class ArrivalOrder : public Cloned<ArrivalOrder, QueueingStrategy> {
public:
    explicit ArrivalOrder(Backfill backfill) : Cloned(backfill, Rule::HeadOfQueue) {}
};

StrategyRow arrivalOrderRow(std::string name, std::string summary, Backfill backfill) {
    return {.name = std::move(name),
            .family = std::string(batchFamily),
            .summary = std::move(summary),
            .make = [backfill](const Settings&) { return std::make_unique<ArrivalOrder>(backfill); }};
}

} // namespace

StrategyRow fcfsRow() {
    return arrivalOrderRow("fcfs", "First come, first served: nothing passes a task that does not fit.",
                           Backfill::None);
}

StrategyRow easyRow() {
    return arrivalOrderRow("easy", "In order of arrival, with backfilling by time limits that never delays the head.",
                           Backfill::InOrder);
}

StrategyRow firstFitRow() {
    return arrivalOrderRow("first-fit", "In order of arrival, skipping whatever does not fit.", Backfill::Unreserved);
}

} // namespace signalbox
