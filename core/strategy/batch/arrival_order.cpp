// The strategies that keep tasks in order of arrival, and differ only in what may pass the head.

#include "core/strategy/batch/queueing.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

class ArrivalOrder : public Cloned<ArrivalOrder, QueueingStrategy> {
public:
    explicit ArrivalOrder(Passing passing) : Cloned(passing, Rule::HeadOfQueue) {}
};

StrategyRow arrivalOrderRow(std::string name, std::string summary, Passing passing) {
    return {.name = std::move(name),
            .family = std::string(batchFamily),
            .summary = std::move(summary),
            .make = [passing](const Settings&) { return std::make_unique<ArrivalOrder>(passing); }};
}

} // namespace

StrategyRow fcfsRow() {
    return arrivalOrderRow("fcfs", "First come, first served: nothing passes a task that does not fit.", Passing::None);
}

StrategyRow easyRow() {
    return arrivalOrderRow("easy", "In order of arrival, with backfilling by time limits that never delays the head.",
                           Passing::Backfill);
}

StrategyRow firstFitRow() {
    return arrivalOrderRow("first-fit", "In order of arrival, skipping whatever does not fit.", Passing::Any);
}

} // namespace signalbox
