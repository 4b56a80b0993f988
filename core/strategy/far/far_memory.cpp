// The strategies that pack more tasks on a node than its memory holds, and differ in how they share the shortage.

#include "core/model/random.h"
#include "core/strategy/far/node_memory.h"
#include "core/strategy/far/uniform_ratio.h"
#include "core/strategy/leases.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

struct FarSettings {
    SettingSpec uniformRatio = uniformRatioSetting();
    SettingSpec reclaimerCpus =
        captioned({"CPUs kept for paging"}, {"reclaimer_cpus",
                                             SettingKind::Number,
                                             "0",
                                             "CPUs that a node keeps free for paging when a task is squeezed in.",
                                             {},
                                             0,
                                             1e6});
    SettingSpec nodeOrder =
        captioned({"Order of nodes"}, {"node_order",
                                       SettingKind::Choice,
                                       "index",
                                       "The order in which nodes are tried; shuffled draws a new one after each start.",
                                       {"index", "shuffled"}});
    SettingSpec patience = captioned({"Longest wait while passed"},
                                     {"patience", SettingKind::Time, "",
                                      "Once a task has waited this long, no later one passes it; by default any may."});
};

class FarMemory : public Cloned<FarMemory> {
public:
    FarMemory(ShrinkPolicy policy, const FarSettings& specs, const Settings& settings)
        : policy_(policy), reclaimer_(Cpus::of(specs.reclaimerCpus.number(settings))),
          shuffled_(specs.nodeOrder.text(settings) == "shuffled"),
          patience_(specs.patience.given(settings) ? specs.patience.time(settings) : forever) {
        if (specs.uniformRatio.given(settings)) {
            uniformRatio_ = specs.uniformRatio.number(settings);
        }
    }

    void admit(const State& /*state*/, const TaskState& task) override {
        waiting_[shapeOf(task.task)].emplace(task.task.arrival, task.task.id);
        unexplained_.push_back(task.task.id);
    }

    void withdraw(const State& /*state*/, const TaskState& task) override {
        const auto queue = waiting_.find(shapeOf(task.task));
        queue->second.erase({task.task.arrival, task.task.id});
        if (queue->second.empty()) {
            waiting_.erase(queue);
        }
    }

    void adopt(const State& state, const TaskState& task, const AttemptState& attempt) override {
        memory_.add(state, task, attempt);
    }

    void released(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) override {
        memory_.remove(state, task, attempt, exit);
    }

    [[nodiscard]] bool couldRun(const State& state, const TaskState& task, const Limits& limits) const override {
        const auto holdsItAlone = [&](EndpointId id) {
            const bool open = limits.includeOutOfService
                                  ? state.suits(id, task.task) && state.endpoints[id].service != Service::Removed
                                  : state.accepts(id, task.task);
            return open && fitsFar(state, task.task, *state.vacant, (*state.catalog)[id].firstNode, {});
        };
        return Strategy::couldRun(state, task, limits) ||
               (canShrink(state, task.task) && std::ranges::any_of(state.endpoints.ids(), holdsItAlone));
    }

    void plan(const State& state, Plan& plan) override {
        while (order_.size() < state.catalog->nodeCount()) {
            order_.emplace_back(order_.size());
        }
        memory_.review(state);
        // What fits does not depend on how a shortage is shared, so the search runs once for each node, at the end.
        memory_.rebalance(state, plan, quickPolicy());
        startWhatFits(state, plan);
        memory_.rebalance(state, plan, policy_);
        memory_.commit(state);

        for (const TaskId id : unexplained_) {
            if (const TaskState* task = state.tasks.findWaiting(id); plan.explained() && task != nullptr) {
                plan.wait(id, waitReason(state, *task));
            }
        }
        unexplained_.clear();
        // The engine does not ask for a plan when an attempt that was told to stop is gone.
        wake_ = memory_.nothingStoppingAnywhere() ? never : after(state.now, std::chrono::seconds(1));
    }

    [[nodiscard]] Time nextWake() const override { return wake_; }

private:
    /// Tasks of one shape fit in the same places, so a pass tries only the first of each.
    using Shape = std::tuple<FunctionId, PartitionId, Cpus, Bytes, Gpus, std::uint32_t, bool>;
    using QueueKey = std::pair<Time, TaskId>;

    static Shape shapeOf(const Task& task) {
        return {task.function,     task.partition, task.request.cpus,           task.request.memory,
                task.request.gpus, task.nodes,     task.details().files.empty()};
    }

    static Resources withoutMemory(Resources request) {
        request.memory = {};
        return request;
    }

    [[nodiscard]] ShrinkPolicy quickPolicy() const { return std::min(policy_, ShrinkPolicy::Variable); }

    [[nodiscard]] double uniformRatio(const Catalog& catalog) const {
        if (uniformRatio_) {
            return *uniformRatio_;
        }
        double largest = 0;
        for (const Function& function : catalog.functions()) {
            largest = std::max(largest, function.far ? function.far->minRatio : 0);
        }
        return largest;
    }

    [[nodiscard]] bool fitsFar(const State& state, const Task& task, const Capacity& room, NodeId node,
                               NodeMemory::Demand demand) const {
        const Resources& free = room.free(node);
        const Bytes memory = task.request.memory;
        if (!free.covers(withoutMemory(task.request) + Resources{.cpus = reclaimer_}) ||
            memory - free.memory > room.farFree(node)) {
            return false;
        }
        // The local memory that is left for tasks that can shrink.
        Bytes local = free.memory + demand.ideal - room.farUsed(node);
        if (canShrink(state, task)) {
            demand.ideal += memory;
            demand.least += leastLocal(*state.functionOf(task).far, memory);
        } else {
            local -= memory;
        }
        return policy_ == ShrinkPolicy::Uniform ? local.value() >= uniformRatio(*state.catalog) * demand.ideal.value()
                                                : local >= demand.least;
    }

    /// The whole task is charged as local; rebalancing its node makes that fit.
    [[nodiscard]] std::optional<std::pair<Allocation, Rule>> fit(const State& state, const TaskState& task) const {
        const Task& asked = task.task;
        if (!state.room.freeInAll().covers(withoutMemory(asked.request))) {
            return std::nullopt;
        }
        const bool training = state.functionOf(asked).training.has_value();
        const auto open = [&](NodeId node) {
            return state.accepts(state.catalog->endpointOf(node), asked) && memory_.nothingStopping(node) &&
                   leaseLasts(state, state.room, node, asked);
        };
        if (asked.nodes <= 1 && !training) {
            for (const NodeId node : order_) {
                if (state.room.free(node).covers(asked.request) && open(node)) {
                    return std::pair(Allocation::on(node, asked.request), Rule::LocalFit);
                }
            }
            for (const NodeId node : order_) {
                if (fitsFar(state, asked, state.room, node, memory_.demand(node)) && open(node)) {
                    return std::pair(Allocation::on(node, asked.request), Rule::FarFit);
                }
            }
        }
        std::optional<Allocation> spread = task.wide || training ? place(state, state.room, task) : std::nullopt;
        return spread ? std::optional(std::pair(std::move(*spread), Rule::LocalFit)) : std::nullopt;
    }

    void startWhatFits(const State& state, Plan& plan) {
        std::vector<QueueKey> heads;
        for (const auto& [shape, queue] : waiting_) {
            heads.push_back(*queue.begin());
        }
        std::ranges::make_heap(heads, std::greater());
        overdue_ = {};
        while (!heads.empty() && !overdue_) {
            std::ranges::pop_heap(heads, std::greater());
            const TaskState& task = state.tasks[heads.back().second];
            heads.pop_back();
            auto found = fit(state, task);
            if (!found) {
                unexplained_.push_back(task.task.id);
                overdue_ = after(task.task.arrival, patience_) <= state.now ? task.task.id : TaskId();
                continue;
            }
            withdraw(state, task);
            start(state, plan, task, std::move(found->first), found->second);
            if (const auto queue = waiting_.find(shapeOf(task.task)); queue != waiting_.end()) {
                heads.push_back(*queue->second.begin());
                std::ranges::push_heap(heads, std::greater());
            }
        }
    }

    void start(const State& state, Plan& plan, const TaskState& task, Allocation allocation, Rule rule) {
        const NodeId node = allocation.shares.front().node;
        plan.start(task.task.id, std::move(allocation), {.rule = rule});
        memory_.add(state, task, *task.current());
        memory_.rebalance(state, plan, quickPolicy(), node);
        if (shuffled_) {
            Random random(state.seed, Purpose::NodeOrder, task.task.id.index(), task.attemptsMade);
            for (std::size_t count = order_.size(); count > 1; --count) {
                std::swap(order_[count - 1], order_[random.below(count)]);
            }
        }
    }

    [[nodiscard]] WaitReason waitReason(const State& state, const TaskState& task) const {
        if (overdue_ && overdue_ != task.task.id) {
            return {.cause = WaitCause::Behind, .other = overdue_};
        }
        const Resources rest = withoutMemory(task.task.request);
        Resources most;
        for (const NodeId node : order_) {
            if (state.accepts(state.catalog->endpointOf(node), task.task)) {
                if (task.task.nodes <= 1 && state.room.free(node).covers(rest)) {
                    const bool hasFar = state.catalog->totalFarMemory() > Bytes{};
                    return {.cause = hasFar ? WaitCause::FarMemory : WaitCause::Resources,
                            .resource = Resource::Memory};
                }
                most = eachMax(most, state.room.free(node));
            }
        }
        return {.cause = WaitCause::Resources,
                .resource = task.wide ? scarcest(task.task.request, state.room.free(task.task.partition))
                                      : scarcest(rest, most)};
    }

    ShrinkPolicy policy_;
    Cpus reclaimer_;
    bool shuffled_;
    Duration patience_;
    std::optional<double> uniformRatio_;

    NodeMemory memory_;
    absl::btree_map<Shape, absl::btree_set<QueueKey>> waiting_;
    std::vector<TaskId> unexplained_;
    std::vector<NodeId> order_;
    TaskId overdue_; ///< It has waited so long that nothing may pass it.
    Time wake_ = never;
};

StrategyRow farRow(std::string name, std::string summary, ShrinkPolicy policy) {
    const FarSettings specs;
    StrategyRow row{
        .name = std::move(name),
        .family = "far memory (CFM)",
        .summary = std::move(summary),
        .settings = {specs.reclaimerCpus, specs.nodeOrder, specs.patience},
        .needs = {.farMemory = true},
        .make = [=](const Settings& settings) { return std::make_unique<FarMemory>(policy, specs, settings); }};
    if (policy == ShrinkPolicy::Uniform) {
        row.settings.push_back(specs.uniformRatio);
    }
    return row;
}

} // namespace

std::vector<StrategyRow> farMemoryRows() {
    return {
        farRow("far-uniform", "Squeezes every task of a node into far memory by the same fraction.",
               ShrinkPolicy::Uniform),
        farRow("far-variable", "Squeezes each task of a node in proportion to what it can spare.",
               ShrinkPolicy::Variable),
        farRow("far-optimal", "Squeezes the tasks that free the most local memory-time for the far memory they use.",
               ShrinkPolicy::MemoryTime),
    };
}

} // namespace signalbox
