#include "core/strategy/delta/binding.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

class RoundRobin : public Cloned<RoundRobin, BindingStrategy> {
    BindResult bind(const State& state, const TaskState& task, Plan& plan) override {
        const std::size_t count = state.endpoints.size();
        for (std::size_t tried = 0; tried < count; ++tried) {
            next_ = next_ < count ? next_ : 0;
            const EndpointId endpoint(next_++);
            if (eligible(state, task, endpoint)) {
                const FinishEstimate estimate = estimateFinish(state, task.task, endpoint);
                plan.queueAt(task.task.id, estimate, Shortlist().choice(Rule::NextInTurn, estimate));
                return BindResult::Bound;
            }
        }
        return BindResult::NoEndpoint;
    }

    std::size_t next_ = 0;
};

} // namespace

StrategyRow roundRobinRow() {
    return {.name = "round-robin",
            .aliases = {"rr"},
            .family = std::string(deltaFamily),
            .summary = "Deals tasks to the endpoints in turn.",
            .make = [](const Settings&) { return std::make_unique<RoundRobin>(); }};
}

} // namespace signalbox
