#include "core/run/log_player.h"

#include "core/analysis/analysis.h"
#include "core/analysis/recorded_states.h"
#include "core/run/recorded_nodes.h"

#include <unordered_map>

namespace signalbox {
namespace {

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

class LogPlayer {
public:
    LogPlayer(const RunInputs& inputs, const IdVector<TaskId, ArrivalForecast>& forecasts,
              const std::function<void(const Event&)>& record)
        : inputs_(inputs), forecasts_(forecasts), record_(record), placer_(inputs.catalog()) {}

    Time play() {
        const Workload& log = *inputs_.scenario().workload;
        std::vector<LogEvent> events;
        for (const TaskId id : log.rows().ids()) {
            addLogEvents(log, id, events);
        }
        std::sort(events.begin(), events.end());
        now_ = events.empty() ? Time() : events.front().at;
        for (const EndpointId id : inputs_.catalog().endpoints().ids()) {
            record(EndpointChanged{.endpoint = id, .health = Health::Alive});
        }
        for (const auto& [at, kind, task] : events) {
            using enum LogEvent::Kind;
            now_ = at;
            if (kind == Arrive) {
                arrive(task);
            } else if (kind == Start) {
                start(task);
            } else if (kind == Leave) {
                leave(task);
            } else if (kind != LastSeen) {
                finish(task);
            }
        }
        return now_;
    }

private:
    void record(auto what) { record_(Event{now_, std::move(what)}); }

    void arrive(TaskId task) {
        record(TaskArrived{task});
        if (task.index() < forecasts_.size() && forecasts_[task].start.expected != never) {
            const ArrivalForecast& forecast = forecasts_[task];
            record(TaskPredicted{.task = task, .onArrival = true, .start = forecast.start, .finish = forecast.finish});
            recordBaseline(task, EtaSource::Requested, forecast.startByLimits, forecast.finishByLimits);
        }
        recordBaseline(task, EtaSource::BatchSystem, inputs_.recording(task)->estimatedStart, never);
    }

    void recordBaseline(TaskId task, EtaSource source, Time start, Time finish) {
        if (start != never) {
            record(TaskPredicted{task, source, true, true, {start}, {finish}});
        }
    }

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

    const RunInputs& inputs_;
    const IdVector<TaskId, ArrivalForecast>& forecasts_;
    const std::function<void(const Event&)>& record_;
    RecordedPlacer placer_;
    std::unordered_map<TaskId, std::pair<Time, Allocation>> running_;
    Time now_;
};

void addLatestForecasts(const ClusterStatus& status, Analysis& analysis) {
    const Time now = std::max(status.polledAt, analysis.now());
    for (const QueueForecast& forecast : status.forecasts) {
        const auto& [start, finish] = forecast.times;
        analysis.add(std::array{Event{now, TaskPredicted{.task = forecast.job, .start = start, .finish = finish}}});
    }
}

} // namespace

void addLogEvents(const Workload& log, TaskId job, std::vector<LogEvent>& events) {
    using enum LogEvent::Kind;
    const Recording& recording = log.recordings[job];
    const bool started = recording.start != never;
    const Time arrival = log.rows()[job].arrival;
    // Clocks disagree, so a log may start a job before it arrived.
    const Time start = started ? std::max(recording.start, arrival) : arrival;
    const Time end = recording.finish == never ? start : std::max(recording.finish, start);
    events.push_back({arrival, Arrive, job});
    if (started) {
        events.push_back({start, Start, job});
    }
    const auto finish = end > start ? Finish : FinishAtOnce;
    events.push_back({end, isUnfinished(recording) ? LastSeen : started ? finish : Leave, job});
}

Time playLog(const RunInputs& inputs, const IdVector<TaskId, ArrivalForecast>& forecasts,
             const std::function<void(const Event&)>& record) {
    return LogPlayer(inputs, forecasts, record).play();
}

SnapshotPtr snapshotOf(const WatchLog& log, Time time, Depth depth) {
    const bool latest = time >= log.status.polledAt;
    const RunInputs inputs(log.scenario, Mode::Watched);
    Analysis analysis(inputs, depth);
    playLog(inputs, log.forecasts, [&](const Event& event) {
        if (latest || event.at <= time) {
            analysis.add({&event, 1});
        }
    });
    if (log.status.polledAt != never) {
        if (latest) {
            addLatestForecasts(log.status, analysis);
        }
        analysis.advanceTo(std::min(time, log.status.polledAt));
    }
    const auto snapshot = std::make_shared<Snapshot>(*analysis.snapshot());
    snapshot->cluster = latest ? std::make_shared<ClusterStatus>(log.status) : nullptr;
    return snapshot;
}

} // namespace signalbox
