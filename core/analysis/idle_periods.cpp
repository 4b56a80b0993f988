#include "core/analysis/allocated_at.h"
#include "core/analysis/recorded_states.h"
#include "core/analysis/waiting.h"
#include "core/model/watch_log.h"

#include <absl/container/btree_map.h>

namespace signalbox {
namespace {

/// A waiting task, a running attempt, a closure or a pilot begins or ends.
struct IdleStep {
    enum class Kind : std::uint8_t { Task, Attempt, Closure, Endpoint, Pilot };

    Time at;
    Kind kind;
    std::int8_t sign; ///< 1 as it begins, and -1 as it ends.
    std::uint32_t index;
};

bool takesWork(const auto& endpoint) {
    return endpoint.health != Health::Dead && endpoint.service == Service::Open && endpoint.warmth == Warmth::Warm;
}

class IdleSweep {
public:
    IdleSweep(const Snapshot& run, Time from)
        : run_(run), catalog_(run.inputs.catalog()), from_(from), nodes_(catalog_.nodeCount()),
          pools_(catalog_.partitions().size() + 1) {
        for (const NodeId node : nodes_.ids()) {
            const Endpoint& endpoint = catalog_[catalog_.endpointOf(node)];
            change(node, [&](NodeState& state) { state = {endpoint.perNode.cpus, endpoint.access.pilot ? 1 : 0}; });
        }
        for (std::size_t index = 0; const PilotRecord& pilot : run.pilots) {
            addSpan(pilot.started, pilot.ended, IdleStep::Kind::Pilot, index++);
        }
        addTasks();
        addEndpoints();
        for (std::size_t index = 0; const ClosureInfo& closure : catalog_.closures()) {
            addSpan(closure.declared->from, closure.declared->to, IdleStep::Kind::Closure, index++);
        }
    }

    IdleTime sweep() {
        std::ranges::sort(steps_, {}, &IdleStep::at);
        IdleTime result{.from = from_};
        Time now = from_;
        for (const IdleStep& step : steps_) {
            if (step.at > now) {
                addStretch(result, std::exchange(now, step.at), step.at);
            }
            take(step);
        }
        return result;
    }

private:
    struct NodeState {
        Cpus free;
        int closures = 0;

        [[nodiscard]] Cpus idle() const { return closures > 0 ? Cpus() : std::max(free, Cpus()); }
    };
    /// A partition, or in the last place the whole machine.
    struct Pool {
        Cpus idle;
        Cpus wanted;
        absl::btree_map<Cpus, std::int64_t> requests; ///< How many waiting tasks ask for each amount.
    };

    void addSpan(Time from, Time to, IdleStep::Kind kind, std::size_t index) {
        from = std::max(from, from_);
        to = std::min(to, run_.now);
        if (from < to) {
            steps_.push_back({from, kind, 1, static_cast<std::uint32_t>(index)});
            steps_.push_back({to, kind, -1, static_cast<std::uint32_t>(index)});
        }
    }

    /// A watched job that is not eligible yet is waiting, but not for CPUs.
    [[nodiscard]] bool isHeldBack(TaskId id) const {
        const QueueEntry* entry = run_.cluster ? run_.cluster->entryOf(id) : nullptr;
        return entry != nullptr && entry->hold != QueueEntry::Hold::None;
    }

    void addTasks() {
        requests_.resize(run_.tasks.size());
        for (const TaskId id : requests_.ids()) {
            const TaskRecord& record = run_[id];
            Time until = record.finish;
            for (AttemptIndex index = record.lastAttempt; index; index = run_[index].previous) {
                until = std::min(until, allocatedAt(run_[index]));
                addSpan(allocatedAt(run_[index]), run_[index].ended, IdleStep::Kind::Attempt, index.index());
            }
            if (record.arrival >= until || isHeldBack(id)) {
                continue;
            }
            const Task task = run_.inputs.task(id);
            Time ready = record.arrival;
            for (const TaskId before : task.details().after) {
                ready = run_.includes(before) ? std::max(ready, run_[before].finish) : ready;
            }
            requests_[id] = {task.request.cpus, task.partition};
            addSpan(ready, until, IdleStep::Kind::Task, id.index());
        }
    }

    /// The log has each change of an endpoint within the period, but not what it was before the first.
    void addEndpoints() {
        IdVector<EndpointId, std::optional<Time>> closedSince(run_.endpoints.size());
        for (const LogEntry& entry : run_.log) {
            if (const auto* change = std::get_if<EndpointChanged>(&entry.event.what)) {
                std::optional<Time>& since = closedSince[change->endpoint];
                const bool wasInService = change->health == Health::Dead || change->service != Service::Open;
                addSpan(since.value_or(wasInService ? never : from_), entry.event.at, IdleStep::Kind::Endpoint,
                        change->endpoint.index());
                since = takesWork(*change) ? never : entry.event.at;
            }
        }
        for (const EndpointId id : closedSince.ids()) {
            addSpan(closedSince[id].value_or(run_[id].present && takesWork(run_[id]) ? never : from_), never,
                    IdleStep::Kind::Endpoint, id.index());
        }
    }

    void change(NodeId node, const auto& edit) {
        const Cpus before = nodes_[node].idle();
        edit(nodes_[node]);
        const Cpus gained = nodes_[node].idle() - before;
        pools_.back().idle += gained;
        for (const PartitionId partition : catalog_[catalog_.endpointOf(node)].partitionIds) {
            pools_[partition.index()].idle += gained;
        }
    }

    /// A team's members hold one allocation between them.
    void charge(const Allocation& allocation, std::int8_t sign) {
        if (allocation.team) {
            int& members = teamMembers_[allocation.team];
            members += sign;
            if (members != (sign > 0 ? 1 : 0)) {
                return;
            }
        }
        for (const Share& share : allocation.shares) {
            change(share.node, [&](NodeState& state) { state.free -= share.held.cpus * sign; });
        }
    }

    void take(const IdleStep& step) {
        const auto close = [&](NodeId node) { change(node, [&](NodeState& state) { state.closures += step.sign; }); };
        if (step.kind == IdleStep::Kind::Task) {
            const auto& [cpus, partition] = requests_[TaskId(step.index)];
            Pool& pool = partition ? pools_[partition.index()] : pools_.back();
            pool.wanted += cpus * step.sign;
            pool.requests[cpus] += step.sign;
            if (pool.requests[cpus] == 0) {
                pool.requests.erase(cpus);
            }
            waiting_ = step.sign > 0 ? waiting_ + 1 : waiting_ - 1;
        } else if (step.kind == IdleStep::Kind::Attempt) {
            charge(run_.attempts[step.index].allocation, step.sign);
        } else if (step.kind == IdleStep::Kind::Closure) {
            std::ranges::for_each(catalog_.closures()[step.index].nodes, close);
        } else if (step.kind == IdleStep::Kind::Pilot) {
            const PilotRecord& pilot = run_.pilots[step.index];
            for (const NodeId node : catalog_[pilot.endpoint].nodesOf(pilot.berth)) {
                change(node, [&](NodeState& state) { state.closures -= step.sign; });
            }
        } else {
            const EndpointInfo& endpoint = catalog_[EndpointId(step.index)];
            for (std::size_t offset = 0; offset < endpoint.nodes; ++offset) {
                close(endpoint.node(offset));
            }
        }
    }

    void addStretch(IdleTime& result, Time from, Time to) const {
        Cpus usable;
        for (const Pool& pool : pools_) {
            if (!pool.requests.empty() && pool.requests.begin()->first <= pool.idle) {
                usable += std::min(pool.idle, pool.wanted);
            }
        }
        if (usable == Cpus()) {
            return;
        }
        if (result.periods.empty() || result.periods.back().to < from) {
            result.periods.push_back({.from = from});
        }
        // Partitions may overlap.
        const double cpuSeconds = std::min(usable, pools_.back().idle).value() * toSeconds(to - from);
        IdlePeriod& period = result.periods.back();
        period.to = to;
        period.cpuSeconds += cpuSeconds;
        period.mostWaiting = std::max(period.mostWaiting, waiting_);
        result.seconds += toSeconds(to - from);
        result.cpuSeconds += cpuSeconds;
    }

    const Snapshot& run_;
    const Catalog& catalog_;
    Time from_;
    IdVector<NodeId, NodeState> nodes_;
    std::vector<Pool> pools_;
    IdVector<TaskId, std::pair<Cpus, PartitionId>> requests_;
    std::vector<IdleStep> steps_;
    absl::btree_map<TeamId, int> teamMembers_;
    std::size_t waiting_ = 0;
};

} // namespace

std::optional<Time> incompleteBefore(const RunInputs& inputs) {
    const Workload& tasks = *inputs.scenario().workload;
    if (tasks.periodStart || inputs.mode() == Mode::Watched) {
        return std::nullopt;
    }
    Time firstArrival = never;
    Time firstEnd = never;
    Time lastEnd{-forever};
    for (const TaskId id : tasks.recordings.ids()) {
        if (const Time end = tasks.recordings[id].finish; end != never) {
            firstArrival = std::min(firstArrival, tasks.rows()[id].arrival);
            firstEnd = std::min(firstEnd, end);
            lastEnd = std::max(lastEnd, end);
        }
    }
    // At the pace at which its jobs end, a whole log would have had this many ends in the silence before its first.
    constexpr double missingEnds = 1000;
    const double silence = toSeconds(firstEnd - firstArrival);
    const bool cut = firstEnd < lastEnd && firstEnd - firstArrival > std::chrono::hours(24) &&
                     silence * static_cast<double>(tasks.size()) > missingEnds * toSeconds(lastEnd - firstEnd);
    return cut ? std::optional(firstEnd) : std::nullopt;
}

IdleTime idleWhileWaiting(const Snapshot& run) {
    const Time begin = std::min(run.begin, run.now);
    const Time from = isRecorded(run.inputs) ? incompleteBefore(run.inputs).value_or(begin) : begin;
    return run.depth == Depth::Full ? IdleSweep(run, std::clamp(from, begin, run.now)).sweep() : IdleTime{begin};
}

} // namespace signalbox
