#include "core/strategy/far/node_memory.h"

namespace signalbox {

void NodeMemory::add(const State& state, const TaskState& task, const AttemptState& attempt) {
    nodes_.resize(state.catalog->nodeCount());
    demands_.resize(nodes_.size());
    const Allocation& allocation = attempt.allocation;
    const NodeId node = allocation.shares.front().node;
    changed_.insert(node);
    // A plan can resize neither a team's allocation nor the older of two copies.
    if (canShrink(state, task.task) && allocation.shares.size() == 1 && !allocation.team &&
        std::ranges::count_if(task.attempts, &AttemptState::holdsRoom) == 1) {
        const Bytes ideal = allocation.held().memory + allocation.farMemory();
        const Bytes least = leastLocal(*state.functionOf(task.task).far, ideal);
        nodes_[node].push_back({attempt.id, ideal, least, 0, attempt.bound});
        demands_[node].ideal += ideal;
        demands_[node].least += least;
    }
}

void NodeMemory::remove(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) {
    for (const Share& share : attempt.allocation.shares) {
        if (share.node.index() >= nodes_.size()) {
            continue;
        }
        changed_.insert(share.node);
        stopping_.emplace_back(share.node, attempt.id);
        std::vector<PlacedTask>& onNode = nodes_[share.node];
        const auto placed = std::ranges::find(onNode, attempt.id, &PlacedTask::attempt);
        if (placed == onNode.end()) {
            continue;
        }
        if (exit == Exit::Succeeded && !state.forecasting && !task.checkpointed) {
            constexpr double learningRate = 0.05;
            advance(state, task, attempt, *placed);
            double& atEnd = doneAtEnd_.try_emplace(task.task.function, 1).first->second;
            atEnd += learningRate * (placed->done - atEnd);
        }
        demands_[share.node].ideal -= placed->ideal;
        demands_[share.node].least -= placed->least;
        onNode.erase(placed);
    }
}

NodeMemory::Demand NodeMemory::demand(NodeId node) const {
    return node.index() < demands_.size() ? demands_[node] : Demand{};
}

bool NodeMemory::nothingStopping(NodeId node) const {
    return std::ranges::count(stopping_, node, &std::pair<NodeId, AttemptId>::first) == 0;
}

void NodeMemory::review(const State& state) {
    std::erase_if(stopping_, [&](const auto& entry) { return state.tasks.find(entry.second) == nullptr; });
}

void NodeMemory::advance(const State& state, const TaskState& task, const AttemptState& attempt, PlacedTask& placed) {
    if (attempt.phase == AttemptPhase::Running || attempt.phase == AttemptPhase::Stopping) {
        const Duration ran = std::max(state.now - std::max(placed.since, attempt.since), Duration{});
        placed.done += toSeconds(ran) / state.functionOf(task.task).far->secondsAt(attempt.allocation.localRatio());
    }
    placed.since = state.now;
}

bool NodeMemory::adjustable(const State& state, NodeId node) const {
    return state.endpoints[state.catalog->endpointOf(node)].health != Health::Dead && nothingStopping(node);
}

void NodeMemory::rebalance(const State& state, Plan& plan, ShrinkPolicy policy, NodeId node) {
    // A task that outlasts its profile still has some work left, which must count in the cost.
    constexpr double mostDone = 0.95;
    const Bytes free = state.room.free(node).memory;
    if ((free >= Bytes{} && state.room.farUsed(node) == Bytes{}) || !adjustable(state, node)) {
        return;
    }
    std::vector<Shrinkable> tasks;
    Bytes excess = Bytes{} - free;
    for (PlacedTask& placed : nodes_[node]) {
        const TaskState& task = state.tasks[placed.attempt.task];
        const AttemptState& attempt = *task.attempt(placed.attempt.number);
        advance(state, task, attempt, placed);
        const auto atEnd = doneAtEnd_.find(task.task.function);
        const double done = placed.done / (atEnd == doneAtEnd_.end() ? 1 : atEnd->second);
        tasks.push_back({&*state.functionOf(task.task).far, placed.ideal, std::min(done, mostDone)});
        excess += attempt.allocation.farMemory();
    }
    const std::vector<Bytes> far = shrink(policy, tasks, excess);
    for (std::size_t i = 0; i < far.size(); ++i) {
        const PlacedTask& placed = nodes_[node][i];
        Allocation allocation = state.tasks.find(placed.attempt)->allocation;
        if (Share& share = allocation.shares.front(); share.farMemory != far[i]) {
            share.farMemory = far[i];
            share.held.memory = placed.ideal - far[i];
            plan.resize(placed.attempt.task, std::move(allocation));
        }
    }
}

void NodeMemory::rebalance(const State& state, Plan& plan, ShrinkPolicy policy) {
    for (const NodeId node : changed_) {
        rebalance(state, plan, policy, node);
    }
}

void NodeMemory::commit(const State& state) {
    absl::erase_if(changed_, [&](NodeId node) { return adjustable(state, node); });
}

} // namespace signalbox
