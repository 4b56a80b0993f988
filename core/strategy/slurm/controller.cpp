#include "core/strategy/slurm/controller.h"

#include "core/strategy/leases.h"

namespace signalbox::slurm_model {
namespace {

/// What Slurm plans with for a job that has no limit.
constexpr Duration year = std::chrono::days(365);

/// Each node gets a CPU at least, and no fewer than the other nodes could not hold; and an even share of the GPUs.
Demand demandOf(const Resources& total, std::uint32_t nodes, Cpus largestNode, bool exclusive) {
    if (nodes == 1) {
        return {total, nodes, total, exclusive};
    }
    const Cpus cpus = std::max(Cpus::of(1), total.cpus - largestNode * (nodes - 1));
    const Bytes memory =
        total.cpus > Cpus{} ? Bytes::atMost(total.memory.value() * cpus.value() / total.cpus.value()) : Bytes{};
    return {total, nodes, {cpus, memory, Gpus::of(std::floor(total.gpus.value() / nodes))}, exclusive};
}

} // namespace

Controller::Controller(std::shared_ptr<const SlurmSettings> settings, const State& state)
    : settings_(std::move(settings)), priorities_(settings_, state), topology_(state.topology) {
    noteNewNodes(state);
    closures_.advance(state);
    if (const std::vector<PartitionRules>& partitions = state.catalog->rules().partitions; !partitions.empty()) {
        lowestTier_ = std::ranges::min_element(partitions, {}, &PartitionRules::tier)->tier;
    }
}

void Controller::noteNewNodes(const State& state) {
    if (std::exchange(nodeCount_, state.catalog->nodeCount()) != state.catalog->nodeCount()) {
        running_.extend(state);
        choice_.orderNodes(*state.catalog);
        nodeSets_.clear();
    }
}

std::shared_ptr<const NodeSet> Controller::nodesFor(const State& state, const Task& task) {
    const bool constrained = !(*state.catalog)[task.jobClass].endpoints.empty();
    std::shared_ptr<const NodeSet>& known =
        nodeSets_[{task.partition, constrained ? task.jobClass : JobClassId(), !task.details().files.empty(),
                   state.blocks.empty() ? FunctionId() : task.function}];
    if (!known) {
        NodeSet nodes(state.catalog->nodeCount());
        for (const EndpointId id : state.endpoints.ids()) {
            nodes.set((*state.catalog)[id].firstNode.index(), (*state.catalog)[id].nodes, state.accepts(id, task));
        }
        known = std::make_shared<NodeSet>(std::move(nodes));
    }
    return known;
}

Job Controller::describe(const State& state, const TaskState& waiting, Time eligible) {
    noteNewNodes(state);
    const Catalog& catalog = *state.catalog;
    const Task& task = waiting.task;
    Job job{
        .task = task, .kind = priorities_.kindOf(state, task), .nodes = nodesFor(state, task), .eligible = eligible};
    job.kind.counters = limits_.countersOf(state, task);
    const PartitionRules* partition = job.kind.partition;
    job.limit = std::min(task.timeLimit == forever && partition != nullptr ? partition->maxTime : task.timeLimit, year);

    const bool training = state.functionOf(task).training.has_value();
    const std::optional<Allocation> whenIdle =
        waiting.wide || training ? place(state, *state.vacant, waiting) : std::nullopt;
    Cpus largest;
    for (const EndpointInfo& endpoint : catalog.endpoints()) {
        largest =
            whenIdle && (*job.nodes)[endpoint.firstNode.index()] ? std::max(largest, endpoint.perNode.cpus) : largest;
    }
    const auto nodes = static_cast<std::uint32_t>(whenIdle ? whenIdle->shares.size() : 1);
    job.demand = demandOf(task.request, nodes, largest,
                          catalog[task.jobClass].exclusive || (partition != nullptr && partition->wholeNodes));
    job.demand.selection =
        partition != nullptr && partition->leastLoaded ? NodeSelection::LeastLoaded : settings_->nodeSelection;
    if (whenIdle) {
        const bool wholeCpus = task.request.cpus >= Cpus::of(nodes) &&
                               task.request.cpus == Cpus::of(std::floor(task.request.cpus.value()));
        const bool inOnePartition = task.partition || catalog.partitions().size() == 1;
        if (training || !wholeCpus || !inOnePartition || !fitsIfIdle(state, job, *job.nodes)) {
            NodeSet kept(catalog.nodeCount());
            for (const Share& share : whenIdle->shares) {
                kept.set(share.node.index());
            }
            job.demand = {.nodes = static_cast<std::uint32_t>(kept.count()), .exclusive = true};
            job.irregular = std::make_shared<NodeSet>(std::move(kept));
        }
    }
    job.fixedPriority = priorities_.fixedPriorityOf(state, job);
    return job;
}

void Controller::enqueue(const State& state, Job job) {
    const bool byQos = settings_->preemptType == PreemptType::Qos && job.kind.qos != nullptr;
    const QueueKey key{.preempts = byQos ? -static_cast<std::int32_t>(job.kind.qos->preempts.size()) : 0,
                       .reserved = closures_.reservationOf(state, job.task) != nullptr ? -1 : 0,
                       .tier = -std::int64_t{job.kind.partition != nullptr ? job.kind.partition->tier : 1},
                       .priority = -priorities_.priorityOf(job, state.now),
                       .eligible = job.eligible,
                       .task = job.task.id};
    keys_[key.task] = key;
    queue_.emplace_hint(queue_.end(), key, std::move(job));
}

void Controller::submit(const State& state, const TaskState& task, Time eligible) {
    enqueue(state, describe(state, task, eligible));
}

void Controller::withdraw(TaskId task) {
    if (const auto key = keys_.extract(task)) {
        queue_.erase(key.mapped());
    } else {
        std::erase_if(requeued_, [&](const auto& entry) { return entry.second == task; });
    }
}

void Controller::track(const State& state, const Job& job, const AttemptState& attempt) {
    running_.add(state, attempt, job.kind, after(std::min(attempt.since, state.now), job.limit));
    limits_.charge(job.kind.counters, attempt);
    priorities_.started(state, job, attempt);
}

void Controller::adopt(const State& state, const TaskState& task, const AttemptState& attempt) {
    track(state, describe(state, task, state.now), attempt);
}

void Controller::release(const State& state, const AttemptState& attempt) {
    if (const std::optional<JobKind> kind = running_.remove(attempt.id)) {
        limits_.refund(kind->counters, attempt);
        priorities_.ended(state, attempt.id);
    }
}

bool Controller::advance(const State& state) {
    bool changed = closures_.advance(state);
    noteNewNodes(state);
    const bool nodesChanged = state.topology != topology_;
    if (nodesChanged) {
        topology_ = state.topology;
        nodeSets_.clear();
    }
    const bool calculationDue = priorities_.nextCalculation() <= state.now;
    if (calculationDue) {
        priorities_.calculate(state, queue_.size());
    }
    if (nodesChanged || calculationDue) {
        state.visits += 8 * queue_.size();
        for (auto& [key, job] : std::exchange(queue_, {})) {
            enqueue(state, nodesChanged ? describe(state, state.tasks[key.task], job.eligible) : std::move(job));
        }
        changed = true;
    }
    for (; nextEligible() <= state.now; requeued_.erase(requeued_.begin())) {
        submit(state, state.tasks[requeued_.front().second], state.now);
        changed = true;
    }
    return changed;
}

bool Controller::isHeld(Job& job, Plan& plan) const {
    const LimitCounterId counter = limits_.exceeded(job.kind.counters, job.task);
    if (counter) {
        tell(job, {.cause = limits_.causeOf(counter)}, plan);
    }
    return static_cast<bool>(counter);
}

void Controller::findOpenNodes(const State& state, const Job& job, NodeSet& nodes) const {
    nodes = *job.nodes;
    if (!closures_.empty()) {
        for (const NodeId node : closures_.closedTo(state, job.task, job.limit)) {
            nodes.reset(node.index());
        }
    }
}

std::optional<Allocation> Controller::chooseNodes(const State& state, const Capacity& room, const Job& job,
                                                  const NodeSet& nodes) {
    if (job.irregular) {
        std::vector<NodeRoom> caps;
        forEachNode(~nodes, [&](NodeId node) { caps.push_back({node, {.cpus = Cpus(-1)}}); });
        return place(state, room, state.tasks[job.task.id], {.caps = caps});
    }
    choice_.begin(*state.catalog, job.demand);
    forEachNode(nodes, [&](NodeId node) {
        ++state.visits;
        choice_.offer(node, room.free(node));
    });
    return choice_.choose() ? choice_.allocation() : std::nullopt;
}

bool Controller::fitsIfIdle(const State& state, const Job& job, const NodeSet& nodes) {
    return chooseNodes(state, *state.vacant, job, nodes).has_value();
}

Controller::Start Controller::start(const State& state, Job& job, const NodeSet& nodes, const Choice& choice,
                                    Plan& plan) {
    candidates_ = nodes;
    if (job.demand.least.cpus > Cpus{}) {
        candidates_ &= running_.notFull();
    }
    if (state.room.hasLeases()) {
        forEachNode(nodes, [&](NodeId node) {
            candidates_.set(node.index(), candidates_[node.index()] && leaseLasts(state, state.room, node, job.task));
        });
    }
    std::vector<AttemptId> victims;
    std::optional<Allocation> allocation = state.room.freeInAll().covers(job.task.request)
                                               ? chooseNodes(state, state.room, job, candidates_)
                                               : std::nullopt;
    if (!allocation && mayPreempt(job) && !state.live) {
        allocation = chooseByPreempting(state, job, nodes, plan, victims);
    }
    if (!allocation) {
        return Start::NoRoom;
    }
    if (const LimitCounterId counter = limits_.exceeded(job.kind.counters, job.task, &*allocation)) {
        tell(job, {.cause = limits_.causeOf(counter)}, plan);
        return Start::Held;
    }
    for (const AttemptId victim : victims) {
        preempt(state, victim, job.task.id, plan);
    }
    plan.start(job.task.id, std::move(*allocation), victims.empty() ? choice : Choice{.rule = Rule::Preempted});
    track(state, job, state.tasks[job.task.id].attempts.back());
    started_.push_back(job.task.id);
    return Start::Started;
}

void Controller::endPass() {
    std::ranges::for_each(started_, [this](TaskId task) { withdraw(task); });
    started_.clear();
}

} // namespace signalbox::slurm_model
