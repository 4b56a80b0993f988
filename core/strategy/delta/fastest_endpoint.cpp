#include "core/strategy/delta/exploring.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

class FastestEndpoint : public Cloned<FastestEndpoint, ExploringStrategy> {
    void exploit(const State& state, const TaskState& task, const Shortlist& shortlist, Plan& plan) override {
        const GroupId group = fastestGroup(state, task);
        const std::vector<EndpointId>& members = state.catalog->members(group);
        std::size_t& turn = turns_[std::pair(task.task.function, group)];
        EndpointId endpoint;
        do {
            endpoint = members[turn++ % members.size()];
        } while (!eligible(state, task, endpoint));
        const FinishEstimate estimate = estimateFinish(state, task.task, endpoint);
        queueAt(task, estimate, shortlist.choice(Rule::FastestGroup, estimate), plan);
    }

    static GroupId fastestGroup(const State& state, const TaskState& task) {
        GroupId fastest;
        Duration shortest = Duration::max();
        for (const GroupId group : state.catalog->groups().all().ids()) {
            const std::optional<Duration> run = state.models->runTime(task.task, group);
            if (run && *run < shortest &&
                std::ranges::any_of(
                    state.catalog->members(group),
                    [&](EndpointId endpoint) { return eligible(state, task, endpoint); })) {
                fastest = group;
                shortest = *run;
            }
        }
        return fastest;
    }

    absl::flat_hash_map<std::pair<FunctionId, GroupId>, std::size_t> turns_;
};

} // namespace

StrategyRow fastestEndpointRow() {
    return {.name = "fastest-endpoint",
            .aliases = {"fastest"},
            .family = std::string(deltaFamily),
            .summary = "Sends each task to the hardware that runs its function fastest, however long the queue there.",
            .make = [](const Settings&) { return std::make_unique<FastestEndpoint>(); }};
}

} // namespace signalbox
