#include "core/strategy/delta/exploring.h"

namespace signalbox {

void ExploringStrategy::adopt(const State& /*state*/, const TaskState& /*task*/, const AttemptState& attempt) {
    changed_.push_back(attempt.endpoint);
}

void ExploringStrategy::released(const State& state, const TaskState& task, const AttemptState& attempt,
                                 Exit /*exit*/) {
    changed_.push_back(attempt.endpoint);
    if (!measuring_.empty()) {
        const auto sent = measuring_.find(std::pair(task.task.function, state.groupOf(attempt.endpoint)));
        if (sent != measuring_.end() && sent->second == task.task.id) {
            measuring_.erase(sent);
        }
    }
}

void ExploringStrategy::queueAt(const TaskState& task, const FinishEstimate& estimate, const Choice& choice,
                                Plan& plan) {
    plan.queueAt(task.task.id, estimate, choice);
    changed_.push_back(estimate.endpoint);
}

void ExploringStrategy::updateIndex(const State& state) {
    byFirstFree_.resize(state.catalog->groups().size());
    while (firstFree_.size() < state.endpoints.size()) {
        changed_.push_back(firstFree_.add(never));
    }
    for (const EndpointId id : changed_) {
        const bool idle = state.endpoints[id].queued == 0 && state.room.free(id).cpus > Cpus{};
        const Time firstFree = idle ? Time::min() : queueProjectionOf(state, id).firstFree();
        if (firstFree != firstFree_[id]) {
            auto& index = byFirstFree_[state.groupOf(id)];
            index.erase({firstFree_[id], id});
            index.emplace(firstFree_[id] = firstFree, id);
        }
    }
    changed_.clear();
}

std::optional<FinishEstimate> ExploringStrategy::bestIn(const State& state, const TaskState& task,
                                                        GroupId group) const {
    std::optional<FinishEstimate> best;
    Time unbeatenFrom = never;
    for (const auto& [firstFree, endpoint] : byFirstFree_[group]) {
        if (best && std::max(firstFree, state.now) >= unbeatenFrom) {
            break;
        }
        if (eligible(state, task, endpoint)) {
            const FinishEstimate estimate = estimateFinish(state, task.task, endpoint);
            if (!best || estimate.untilStart() < best->untilStart()) {
                best = estimate;
                // Endpoints of one group are taken to have about the same latency.
                unbeatenFrom = state.now + estimate.untilStart() - state.models->latency(endpoint);
            }
        }
    }
    return best;
}

void ExploringStrategy::exploit(const State& state, const TaskState& task, const Shortlist& bestOfGroups, Plan& plan) {
    // With fewer groups than a reason lists candidates, the winner's own group supplies the other runners-up.
    Shortlist shortlist = bestOfGroups;
    const FinishEstimate winner = shortlist.best();
    for (const auto& [firstFree, endpoint] : byFirstFree_[state.groupOf(winner.endpoint)]) {
        if (shortlist.full() || !plan.explained()) {
            break;
        }
        if (endpoint != winner.endpoint && eligible(state, task, endpoint)) {
            shortlist.offer(estimateFinish(state, task.task, endpoint));
        }
    }
    queueAt(task, winner, shortlist.choice(Rule::SmallestEta, winner), plan);
}

BindingStrategy::BindResult ExploringStrategy::bind(const State& state, const TaskState& task, Plan& plan) {
    updateIndex(state);
    Shortlist shortlist;
    for (const GroupId group : byFirstFree_.ids()) {
        if (const std::optional<FinishEstimate> best = bestIn(state, task, group)) {
            if (best->run) {
                shortlist.offer(*best);
            } else if (task.phase == SchedulingPhase::Waiting) {
                return explore(state, task, plan);
            }
        }
    }
    if (shortlist.empty()) {
        return task.phase == SchedulingPhase::Waiting ? BindResult::NoEndpoint : explore(state, task, plan);
    }
    exploit(state, task, shortlist, plan);
    return BindResult::Bound;
}

BindingStrategy::BindResult ExploringStrategy::explore(const State& state, const TaskState& task, Plan& plan) {
    Shortlist idle;
    std::optional<FinishEstimate> unmeasured;
    std::optional<FinishEstimate> probe;
    int groups = 0;
    for (const GroupId group : byFirstFree_.ids()) {
        const std::optional<FinishEstimate> best = bestIn(state, task, group);
        if (!best) {
            continue;
        }
        ++groups;
        if (!best->run) {
            if (!measuring_.contains(std::pair(task.task.function, group)) &&
                (!probe || best->untilStart() < probe->untilStart())) {
                probe = best;
            }
            unmeasured = best;
        } else if (isIdleFor(state, task.task, best->endpoint)) {
            idle.offer(*best);
        }
    }
    if (probe) {
        measuring_.emplace(std::pair(task.task.function, state.groupOf(probe->endpoint)), task.task.id);
        queueAt(task, *probe, Shortlist().choice(Rule::Exploring, *probe), plan);
        return BindResult::Bound;
    }
    if (groups == 1 && unmeasured && isIdleFor(state, task.task, unmeasured->endpoint)) {
        idle.offer(*unmeasured);
    }
    if (idle.empty()) {
        return BindResult::Hold;
    }
    queueAt(task, idle.best(), idle.choice(idle.best().run ? Rule::IdleWhileExploring : Rule::Exploring, idle.best()),
            plan);
    return BindResult::Bound;
}

} // namespace signalbox
