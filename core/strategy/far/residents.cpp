#include "core/strategy/far/residents.h"

namespace signalbox {

void Residents::add(const State& state, const TaskState& task, const AttemptState& attempt) {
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

void Residents::remove(const State& state, const TaskState& task, const AttemptState& attempt, Exit exit) {
    for (const Share& share : attempt.allocation.shares) {
        if (share.node.index() >= nodes_.size()) {
            continue;
        }
        changed_.insert(share.node);
        leaving_.emplace_back(share.node, attempt.id);
        std::vector<Resident>& residents = nodes_[share.node];
        const auto resident = std::ranges::find(residents, attempt.id, &Resident::attempt);
        if (resident == residents.end()) {
            continue;
        }
        if (exit == Exit::Succeeded && !state.forecasting && !task.checkpointed) {
            constexpr double learningRate = 0.05;
            advance(state, task, attempt, *resident);
            double& course = fullCourse_.try_emplace(task.task.function, 1).first->second;
            course += learningRate * (resident->done - course);
        }
        demands_[share.node].ideal -= resident->ideal;
        demands_[share.node].least -= resident->least;
        residents.erase(resident);
    }
}

Residents::Demand Residents::demand(NodeId node) const {
    return node.index() < demands_.size() ? demands_[node] : Demand{};
}

bool Residents::settled(NodeId node) const {
    return std::ranges::count(leaving_, node, &std::pair<NodeId, AttemptId>::first) == 0;
}

void Residents::review(const State& state) {
    std::erase_if(leaving_, [&](const auto& leaver) { return state.tasks.find(leaver.second) == nullptr; });
}

void Residents::advance(const State& state, const TaskState& task, const AttemptState& attempt, Resident& resident) {
    if (attempt.phase == AttemptPhase::Running || attempt.phase == AttemptPhase::Stopping) {
        const Duration ran = std::max(state.now - std::max(resident.since, attempt.since), Duration{});
        resident.done += toSeconds(ran) / state.functionOf(task.task).far->secondsAt(attempt.allocation.localRatio());
    }
    resident.since = state.now;
}

bool Residents::adjustable(const State& state, NodeId node) const {
    return state.endpoints[state.catalog->endpointOf(node)].health != Health::Dead && settled(node);
}

void Residents::rebalance(const State& state, Plan& plan, ShrinkPolicy policy, NodeId node) {
    // A task that outlasts its profile must not come to count for nothing.
    constexpr double mostDone = 0.95;
    const Bytes free = state.room.free(node).memory;
    if ((free >= Bytes{} && state.room.farUsed(node) == Bytes{}) || !adjustable(state, node)) {
        return;
    }
    std::vector<Shrinkable> tasks;
    Bytes excess = Bytes{} - free;
    for (Resident& resident : nodes_[node]) {
        const TaskState& task = state.tasks[resident.attempt.task];
        const AttemptState& attempt = *task.attempt(resident.attempt.number);
        advance(state, task, attempt, resident);
        const auto course = fullCourse_.find(task.task.function);
        const double done = resident.done / (course == fullCourse_.end() ? 1 : course->second);
        tasks.push_back({&*state.functionOf(task.task).far, resident.ideal, std::min(done, mostDone)});
        excess += attempt.allocation.farMemory();
    }
    const std::vector<Bytes> far = shrink(policy, tasks, excess);
    for (std::size_t i = 0; i < far.size(); ++i) {
        const Resident& resident = nodes_[node][i];
        Allocation allocation = state.tasks.find(resident.attempt)->allocation;
        if (Share& share = allocation.shares.front(); share.farMemory != far[i]) {
            share.farMemory = far[i];
            share.held.memory = resident.ideal - far[i];
            plan.resize(resident.attempt.task, std::move(allocation));
        }
    }
}

void Residents::rebalance(const State& state, Plan& plan, ShrinkPolicy policy) {
    for (const NodeId node : changed_) {
        rebalance(state, plan, policy, node);
    }
}

void Residents::commit(const State& state) {
    absl::erase_if(changed_, [&](NodeId node) { return adjustable(state, node); });
}

} // namespace signalbox
