// Delta's three ways to choose an endpoint for each task as it arrives.
#include "core/strategy/delta/exploring.h"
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

class SmallestEta : public Cloned<SmallestEta, ExploringStrategy> {};

template <typename Chooser>
StrategyRow deltaRow(const char* name, const std::vector<std::string>& aliases, const char* summary) {
    return {.name = name,
            .aliases = aliases,
            .family = "by endpoint (Delta)",
            .summary = summary,
            .make = [](const Settings&) { return std::make_unique<Chooser>(); }};
}

} // namespace

std::vector<StrategyRow> deltaRows() {
    return {
        deltaRow<RoundRobin>("round-robin", {"rr"}, "Deals tasks to the endpoints in turn."),
        deltaRow<FastestEndpoint>(
            "fastest-endpoint", {"fastest"},
            "Sends each task to the hardware that runs its function fastest, however long the queue there."),
        deltaRow<SmallestEta>("smallest-eta", {},
                              "Sends each task where it is predicted to finish first, counting cold start, queue, "
                              "transfer and run time."),
    };
}

} // namespace signalbox
