#include "core/run/as_recorded.h"

#include "core/analysis/tally.h"
#include "core/formats/text/hostlist.h"
#include "core/model/errors.h"

#include <unordered_map>

namespace signalbox {
namespace {

bool didRun(const Recording& recording) {
    return recording.start != never && recording.finish != never;
}

Resources fractionOf(const Resources& whole, double fraction) {
    return {Cpus::of(whole.cpus.value() * fraction), Bytes::of(whole.memory.value() * fraction),
            Gpus::of(whole.gpus.value() * fraction), BitRate::of(whole.bandwidth.value() * fraction)};
}

/// Finds plausible nodes for tasks whose log gives at most the first. It never refuses: the task did run, even if the
/// cluster as described could not have held it.
class RecordedPlacer {
public:
    explicit RecordedPlacer(const Catalog& catalog) : catalog_(catalog), held_(catalog.nodeCount()) {
        for (const NodeId node : held_.ids()) {
            byName_.emplace(catalog.nodeName(node), node);
        }
    }

    Allocation place(const Task& task, const std::string& host) {
        const auto named = byName_.find(host);
        const std::size_t first = named == byName_.end() ? next_ : named->second.index();
        std::optional<Allocation> found = spread(task, first, true);
        if (!found) {
            found = spread(task, first, false);
        }
        Allocation allocation = found ? std::move(*found) : Allocation::on(NodeId(first), task.request);
        next_ = allocation.shares.back().node.index();
        for (const Share& share : allocation.shares) {
            held_[share.node] += share.held;
        }
        return allocation;
    }

    void release(const Allocation& allocation) {
        for (const Share& share : allocation.shares) {
            held_[share.node] -= share.held;
        }
    }

private:
    static double fractionThatFits(const Resources& room, const Resources& request) {
        double fraction = 1;
        for (const Resource resource : allResources) {
            fraction = request[resource] > 0 ? std::min(fraction, room[resource] / request[resource]) : fraction;
        }
        return fraction;
    }

    [[nodiscard]] std::optional<Allocation> spread(const Task& task, std::size_t first, bool withinFree) const {
        constexpr double rounding = 1e-9;
        Allocation allocation;
        Resources rest = task.request;
        double left = 1;
        for (std::size_t step = 0; step < held_.size(); ++step) {
            const NodeId node((first + step) % held_.size());
            const EndpointInfo& endpoint = catalog_[catalog_.endpointOf(node)];
            const double room =
                fractionThatFits(withinFree ? endpoint.perNode - held_[node] : endpoint.perNode, task.request);
            double part = endpoint.perNode.covers(task.request) ? left : std::min(left, room);
            part = task.nodes > 0 ? 1.0 / task.nodes : part;
            if (!endpoint.inPartition(task.partition) || part < rounding || room < part - rounding) {
                continue;
            }
            left -= part;
            allocation.shares.push_back(
                {.node = node, .held = left < rounding ? rest : fractionOf(task.request, part)});
            rest -= allocation.shares.back().held;
            if (left < rounding) {
                return allocation;
            }
        }
        return std::nullopt;
    }

    const Catalog& catalog_;
    IdVector<NodeId, Resources> held_;
    std::unordered_map<std::string, NodeId> byName_;
    std::size_t next_ = 0;
};

struct RecordedEvent {
    /// Their order within an instant. A task that took no time finishes after it starts.
    enum class Kind : std::uint8_t { Finish, Arrive, Start, FinishAtOnce };

    Time at;
    Kind kind;
    TaskId task;

    auto operator<=>(const RecordedEvent&) const = default;
};

std::vector<RecordedEvent> recordedEventsOf(const Workload& tasks) {
    using enum RecordedEvent::Kind;
    std::vector<RecordedEvent> events;
    for (const TaskId id : tasks.rows().ids()) {
        const Time arrival = tasks.rows()[id].arrival;
        events.push_back({arrival, Arrive, id});
        if (const Recording& recording = tasks.recordings[id]; didRun(recording)) {
            // Clocks disagree, so a log may start a job before it arrived.
            const Time start = std::max(recording.start, arrival);
            events.push_back({start, Start, id});
            events.push_back({std::max(recording.finish, start), recording.finish > start ? Finish : FinishAtOnce, id});
        }
    }
    std::sort(events.begin(), events.end());
    return events;
}

} // namespace

bool hasRecording(const Scenario& scenario) {
    return std::ranges::any_of(scenario.workload->recordings, didRun);
}

RunResult runAsRecorded(Scenario scenario, RecordOptions options) {
    if (!hasRecording(scenario) || scenario.endpoints.empty()) {
        throw InputError("the trace does not say when its tasks ran", "Choose a strategy to simulate it with.");
    }
    scenario.strategy = asRecordedName;
    const RunInputs inputs(std::move(scenario), Mode::Simulated);
    const Workload& tasks = *inputs.scenario().workload;
    const std::vector<RecordedEvent> events = recordedEventsOf(tasks);
    Recorder recorder(inputs, std::move(options), true);
    const auto record = [&](Time at, auto what) { recorder.record(std::array{Event{at, std::move(what)}}); };
    for (const EndpointId id : inputs.catalog().endpoints().ids()) {
        record(events.front().at, EndpointChanged{.endpoint = id, .health = Health::Alive});
    }

    RecordedPlacer placer(inputs.catalog());
    std::unordered_map<TaskId, std::pair<Time, Allocation>> running;
    for (const auto& [at, kind, task] : events) {
        const AttemptId attempt{task, 1};
        if (kind == RecordedEvent::Kind::Arrive) {
            record(at, TaskArrived{task});
            if (!didRun(tasks.recordings[task])) {
                record(at, TaskEnded{.task = task, .outcome = Outcome::Cancelled});
            }
        } else if (kind == RecordedEvent::Kind::Start) {
            const Allocation allocation =
                placer.place(inputs.task(task), formats::firstHost(tasks.recordings[task].host));
            record(at, AttemptBound{.attempt = attempt,
                                    .endpoint = inputs.catalog().endpointOf(allocation.shares.front().node)});
            record(at, AttemptSent{attempt, allocation});
            record(at, AttemptStarted{attempt});
            running.try_emplace(task, at, allocation);
        } else {
            const auto entry = running.extract(task);
            placer.release(entry.mapped().second);
            record(at, AttemptEnded{.attempt = attempt, .runTime = at - entry.mapped().first});
            record(at, TaskEnded{.task = task, .attempt = 1});
        }
    }
    SnapshotPtr snapshot = recorder.finish(RunProgress::Finished);
    return {recorder.info(), std::move(snapshot)};
}

std::optional<ReplayDistance> distanceFromRecording(const Snapshot& replay) {
    const IdVector<TaskId, Recording>& recordings = replay.inputs.scenario().workload->recordings;
    ReplayDistance distance;
    std::vector<double> errors;
    for (std::size_t index = 0; index < std::min(recordings.size(), replay.tasks.size()); ++index) {
        const TaskRecord& task = replay.tasks[index];
        if (const Recording& recording = recordings[TaskId(index)];
            didRun(recording) && task.phase == TaskPhase::Completed) {
            const double recordedWait = std::max(0.0, toSeconds(recording.start - task.arrival));
            distance.recordedMeanWait += recordedWait;
            distance.replayedMeanWait += waitOf(task);
            distance.meanAbsStartError += errors.emplace_back(std::abs(waitOf(task) - recordedWait));
        }
    }
    if (errors.empty()) {
        return std::nullopt;
    }
    distance.tasks = errors.size();
    for (double* sum : {&distance.recordedMeanWait, &distance.replayedMeanWait, &distance.meanAbsStartError}) {
        *sum /= static_cast<double>(errors.size());
    }
    distance.medianAbsStartError = percentile(errors, 0.5);
    return distance;
}

} // namespace signalbox
