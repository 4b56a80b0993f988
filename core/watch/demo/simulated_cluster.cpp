#include "core/watch/demo/simulated_cluster.h"

#include "core/strategy/slurm/priorities.h"
#include "core/strategy/strategies.h"
#include "core/watch/demo/demo_site.h"

#include <fmt/format.h>

namespace signalbox::demo {
namespace {

RunInputs simulatedSite() {
    Scenario scenario = site();
    scenario.settings["eta"] = "off";
    return {std::move(scenario), Mode::Simulated};
}

UsageLimits limitsInUse(const State& state) {
    UsageLimits limits;
    state.tasks.forEach([&](const TaskState& job) {
        if (const AttemptState* attempt = job.current()) {
            limits.charge(limits.countersOf(state, job.task), *attempt);
        }
    });
    return limits;
}

/// Slurm says "Resources" of the first job of a partition that lacks room, which the caller picks out.
std::string_view slurmReasonOf(const State& state, const TaskState& job, UsageLimits& limits) {
    const WaitCause cause = job.wait.value_or(WaitReason()).cause;
    if (cause == WaitCause::NextPass) {
        return "None";
    }
    if (const LimitCounterId counter = limits.exceeded(limits.countersOf(state, job.task), job.task)) {
        return limits.limitOf(counter).counted == UsageLimit::Counted::Gpus ? "QOSMaxGRESPerUser"
                                                                            : "QOSMaxCpuPerUserLimit";
    }
    return cause == WaitCause::NodesClosed ? "ReqNodeNotAvail, Reserved for maintenance" : "Priority";
}

/// As the strategy last calculated it. The site has no fair share, so it does not depend on the past.
double slurmPriorityOf(slurm_model::Priorities& priorities, const State& state, const Task& task, Time eligible,
                       Time calculated) {
    slurm_model::Job job{.task = task,
                         .kind = priorities.kindOf(state, task),
                         .demand = {.nodes = task.nodes},
                         .limit = task.timeLimit,
                         .eligible = eligible};
    job.fixedPriority = priorities.fixedPriorityOf(state, job);
    return static_cast<double>(priorities.priorityOf(job, calculated));
}

void markClosed(NodeStatus& node, const NodeClosure& closure) {
    using enum NodeStatus::State;
    if (closure.kind == NodeClosure::Kind::Down) {
        node.state = node.state == Idle || node.state == Reserved ? Drained : Draining;
        node.slurmState += "+DRAIN";
        node.reason = closure.name;
    } else {
        node.state = node.state == Idle ? Reserved : node.state;
        node.slurmState += "+MAINTENANCE+RESERVED";
    }
}

} // namespace

SimulatedCluster::SimulatedCluster() : simulation_(simulatedSite(), findStrategy("slurm")) {}

void SimulatedCluster::advanceTo(Time time, const std::function<bool()>& stopped) {
    for (Time next = now_; next <= time; next = simulation_.nextDue()) {
        if (stopped && stopped()) {
            throw EnvironmentError("the poll was stopped");
        }
        // A day ahead, so that the simulation never runs out of jobs and ends.
        while (Time(day * days_) <= next + day) {
            addDay();
        }
        if (simulation_.nextDue() <= time) {
            simulation_.step();
            for (const Event& event : std::exchange(simulation_.driver().events(), {})) {
                record(event);
            }
        }
    }
    now_ = std::max(now_, time);
}

void SimulatedCluster::addDay() {
    const std::shared_ptr<const Workload> jobs = jobsOfDay(days_++, TaskId(fates_.size()));
    simulation_.addTasks(jobs);
    for (const TaskId job : jobs->rows().ids()) {
        fates_.add(jobs->recordings[job]);
        names_.intern(jobs->givenName(job));
    }
}

void SimulatedCluster::record(const Event& event) {
    const Time at = std::chrono::ceil<std::chrono::seconds>(event.at);
    if (const auto* sent = std::get_if<AttemptSent>(&event.what)) {
        Recording& job = fates_[sent->attempt.task];
        job.start = at;
        for (const Share& share : sent->allocation.shares) {
            job.host += fmt::format("{}{}", job.host.empty() ? "" : ",", inputs().catalog().nodeName(share.node));
        }
    } else if (const auto* ended = std::get_if<TaskEnded>(&event.what)) {
        fates_[ended->task].finish = at;
    }
}

TaskId SimulatedCluster::firstJobAfter(Time time) const {
    const auto jobs = fates_.ids();
    const auto first = std::ranges::upper_bound(jobs, time, {}, [this](TaskId job) { return submissionOf(job); });
    return TaskId(static_cast<std::size_t>(first - jobs.begin()));
}

Time SimulatedCluster::eligibleAt(TaskId job) const {
    const TaskRow row = inputs().row(job);
    Time eligible = row.arrival;
    for (const TaskId earlier : row.details().after) {
        eligible = std::max(eligible, fates_[earlier].finish);
    }
    return eligible;
}

std::pair<TaskRow, Recording> SimulatedCluster::accountingOf(TaskId job) const {
    TaskRow row = inputs().row(job);
    Recording recording = fates_[job];
    row.arrival = eligibleAt(job) <= now_ ? eligibleAt(job) : submissionOf(job);
    recording.held = row.arrival - submissionOf(job);
    if (!row.details().after.empty()) {
        row.detail = detailWith(jobOptionsOf(row.details()));
    }
    if (recording.start == never) {
        recording = {.state = RecordedState::Pending, .held = recording.held};
    } else if (recording.finish == never) {
        recording.state = RecordedState::Running;
        recording.exitCode.reset();
        recording.finish = now_;
    }
    row.truth.withdrawn = recording.start == never;
    row.truth.duration = row.truth.withdrawn ? now_ - row.arrival : recording.finish - recording.start;
    return {std::move(row), std::move(recording)};
}

std::vector<QueueEntry> SimulatedCluster::queueOf(std::span<const TaskId> jobs) const {
    const auto settings = std::make_shared<slurm_model::SlurmSettings>(inputs().scenario().settings);
    slurm_model::Priorities priorities(settings, state());
    const Time calculated = priorities.nextCalculation() - settings->calcPeriod;
    UsageLimits limits = limitsInUse(state());
    std::vector<QueueEntry> queue;
    queue.reserve(jobs.size());
    std::map<PartitionId, QueueEntry*> heads;
    for (const TaskId job : jobs) {
        QueueEntry& entry = queue.emplace_back(QueueEntry{.job = job});
        const Task task = inputs().task(job);
        if (task.arrival > now_) {
            entry.reason = "JobHeldUser";
            entry.hold = QueueEntry::Hold::Held;
            continue;
        }
        entry.priority = slurmPriorityOf(priorities, state(), task, eligibleAt(job), calculated);
        if (eligibleAt(job) > now_) {
            entry.reason = "Dependency";
            entry.hold = QueueEntry::Hold::Dependency;
            entry.after = task.details().after;
            entry.dependency = fmt::format("afterok:{}(unfulfilled)", inputs().taskName(entry.after.front()));
            continue;
        }
        entry.reason = slurmReasonOf(state(), state().tasks[job], limits);
        if (entry.reason == "Priority") {
            QueueEntry*& head = heads[task.partition];
            head = head == nullptr || entry.priority > head->priority ? &entry : head;
        }
    }
    for (QueueEntry* head : std::views::values(heads)) {
        head->reason = "Resources";
    }
    return queue;
}

std::vector<NodeStatus> SimulatedCluster::nodes() const {
    using enum NodeStatus::State;
    const Catalog& catalog = inputs().catalog();
    std::vector<NodeStatus> nodes;
    for (NodeId node(0); node.index() < catalog.nodeCount(); node = NodeId(node.index() + 1)) {
        const Resources& size = catalog[catalog.endpointOf(node)].perNode;
        const Resources held = size - state().room.free(node);
        const auto [kind, word] = held.cpus == Cpus()     ? std::pair(Idle, "IDLE")
                                  : held.cpus < size.cpus ? std::pair(Mixed, "MIXED")
                                                          : std::pair(Allocated, "ALLOCATED");
        nodes.push_back({.name = catalog.nodeName(node), .state = kind, .slurmState = word, .allocated = held});
    }
    for (const ClosureInfo& closure : catalog.closures()) {
        if (closure.declared->from <= now_ && now_ < closure.declared->to) {
            for (const NodeId node : closure.nodes) {
                markClosed(nodes[node.index()], *closure.declared);
            }
        }
    }
    return nodes;
}

ClusterRules SimulatedCluster::knownRules() const {
    ClusterRules rules = inputs().catalog().rules();
    const auto isDown = [](const NodeClosure& closure) { return closure.kind == NodeClosure::Kind::Down; };
    std::erase_if(rules.closures, [&](const NodeClosure& closure) { return isDown(closure) && closure.from > now_; });
    for (NodeClosure& closure : rules.closures) {
        closure.to = isDown(closure) && closure.to > now_ ? never : closure.to;
    }
    return rules;
}

} // namespace signalbox::demo
