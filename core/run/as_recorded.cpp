#include "core/run/as_recorded.h"

#include "core/analysis/tally.h"
#include "core/model/errors.h"
#include "core/run/recorded_nodes.h"

#include <unordered_map>

namespace signalbox {
namespace {

bool didStart(const Recording& recording) {
    return recording.start != never;
}

struct RecordedEvent {
    /// Their order within an instant. A task that took no time finishes after it starts.
    enum class Kind : std::uint8_t { Finish, Arrive, Start, FinishAtOnce, Leave, LastSeen };

    Time at;
    Kind kind;
    TaskId task;

    auto operator<=>(const RecordedEvent&) const = default;
};

std::vector<RecordedEvent> recordedEventsOf(const Workload& tasks) {
    using enum RecordedEvent::Kind;
    std::vector<RecordedEvent> events;
    for (const TaskId id : tasks.rows().ids()) {
        const Recording& recording = tasks.recordings[id];
        const Time arrival = tasks.rows()[id].arrival;
        // Clocks disagree, so a log may start a job before it arrived.
        const Time start = didStart(recording) ? std::max(recording.start, arrival) : arrival;
        const Time end = recording.finish == never ? start : std::max(recording.finish, start);
        events.push_back({arrival, Arrive, id});
        if (didStart(recording)) {
            events.push_back({start, Start, id});
        }
        const auto finish = end > start ? Finish : FinishAtOnce;
        events.push_back({end, isUnfinished(recording) ? LastSeen : didStart(recording) ? finish : Leave, id});
    }
    std::sort(events.begin(), events.end());
    return events;
}

Exit exitOf(Ending ending) {
    switch (ending) {
    case Ending::Failed:
        return Exit::Failed;
    case Ending::TimedOut:
        return Exit::TimedOut;
    case Ending::OutOfMemory:
        return Exit::OutOfMemory;
    case Ending::NodeFailed:
        return Exit::Lost;
    case Ending::Preempted:
        return Exit::Preempted;
    case Ending::Requeued:
    case Ending::Cancelled:
        return Exit::Cancelled;
    default:
        return Exit::Succeeded;
    }
}

/// Turns a log into a run's events.
class LogPlayer {
public:
    explicit LogPlayer(Recorder& recorder)
        : recorder_(recorder), inputs_(recorder.inputs()), placer_(inputs_.catalog()) {}

    void play() {
        const std::vector<RecordedEvent> events = recordedEventsOf(*inputs_.scenario().workload);
        now_ = events.front().at;
        for (const EndpointId id : inputs_.catalog().endpoints().ids()) {
            record(EndpointChanged{.endpoint = id, .health = Health::Alive});
        }
        for (const auto& [at, kind, task] : events) {
            using enum RecordedEvent::Kind;
            now_ = at;
            if (kind == Arrive) {
                record(TaskArrived{task});
            } else if (kind == Start) {
                start(task);
            } else if (kind == Leave) {
                leave(task);
            } else if (kind != LastSeen) {
                finish(task);
            }
        }
        record(Note{.text = "The log ends here."});
    }

private:
    void record(auto what) { recorder_.record(std::array{Event{now_, std::move(what)}}); }

    void start(TaskId task) {
        const AttemptId attempt{task, 1};
        Allocation allocation = placer_.place(inputs_.task(task), *inputs_.recording(task));
        record(AttemptBound{.attempt = attempt,
                            .endpoint = inputs_.catalog().endpointOf(allocation.shares.front().node),
                            .choice = {.rule = Rule::Recorded}});
        record(AttemptSent{attempt, allocation});
        record(AttemptStarted{attempt});
        running_.try_emplace(task, now_, std::move(allocation));
    }

    void finish(TaskId task) {
        const Recording& recording = *inputs_.recording(task);
        const auto [started, allocation] = std::move(running_.extract(task).mapped());
        placer_.release(allocation);
        record(AttemptEnded{.attempt = {task, 1},
                            .exit = exitOf(endingOf(recording)),
                            .exitCode = recording.exitCode,
                            .runTime = now_ - started});
        record(TaskEnded{.task = task, .attempt = 1});
    }

    void leave(TaskId task) {
        const EndCause cause = inputs_.recording(task)->finish == never ? EndCause::None : EndCause::Withdrawn;
        record(TaskEnded{.task = task, .outcome = Outcome::Cancelled, .reason = {.cause = cause}});
    }

    Recorder& recorder_;
    RunInputs inputs_;
    RecordedPlacer placer_;
    std::unordered_map<TaskId, std::pair<Time, Allocation>> running_;
    Time now_;
};

} // namespace

bool hasRecording(const Scenario& scenario) {
    return std::ranges::any_of(scenario.workload->recordings, didStart);
}

RunResult runAsRecorded(Scenario scenario, RecordOptions options) {
    if (!hasRecording(scenario) || scenario.endpoints.empty()) {
        throw InputError("the trace does not say when its tasks ran", "Choose a strategy to simulate it with.");
    }
    scenario.strategy = asRecordedName;
    scenario.endpoints = recordedEndpoints(scenario);
    Recorder recorder(RunInputs(std::move(scenario), Mode::Simulated), std::move(options), true);
    LogPlayer(recorder).play();
    SnapshotPtr snapshot = recorder.finish(RunProgress::Finished);
    return {recorder.info(), std::move(snapshot)};
}

std::optional<ReplayDistance> distanceFromRecording(const Snapshot& replay) {
    const Workload& tasks = *replay.inputs.scenario().workload;
    const IdVector<TaskId, Recording>& recordings = tasks.recordings;
    ReplayDistance distance;
    std::vector<double> errors;
    for (std::size_t index = 0; index < std::min(recordings.size(), replay.tasks.size()); ++index) {
        const TaskRecord& task = replay.tasks[index];
        if (const Recording& recording = recordings[TaskId(index)];
            didStart(recording) && recording.start >= tasks.periodStart && task.phase == TaskPhase::Completed) {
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
