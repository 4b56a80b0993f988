#include "core/run/as_recorded.h"

#include "core/analysis/tally.h"
#include "core/engine/options.h"
#include "core/model/errors.h"
#include "core/run/log_forecaster.h"
#include "core/run/log_player.h"
#include "core/run/recorded_nodes.h"
#include "core/run/wait_model.h"

namespace signalbox {
namespace {

bool didStart(const Recording& recording) {
    return recording.start != never;
}

WatchLog logOf(Scenario scenario) {
    if (!hasRecording(scenario) || scenario.endpoints.empty()) {
        throw InputError("the trace does not say when its tasks ran", "Choose a strategy to simulate it with.");
    }
    scenario.strategy = asRecordedName;
    scenario.endpoints = recordedEndpoints(scenario);
    return {.scenario = std::move(scenario)};
}

RunResult recordedRunOf(const WatchLog& log, RecordOptions options) {
    const RunInputs inputs(log.scenario, Mode::Simulated);
    Recorder recorder(inputs, std::move(options), true);
    const auto record = [&](const Event& event) { recorder.record({&event, 1}); };
    const Time end = playLog(inputs, log.forecasts, record);
    record({end, Note{.text = "The log ends here."}});
    SnapshotPtr snapshot = recorder.finish(RunProgress::Finished);
    return {recorder.info(), std::move(snapshot)};
}

} // namespace

bool hasRecording(const Scenario& scenario) {
    return std::ranges::any_of(scenario.workload->recordings, didStart);
}

RunResult runAsRecorded(Scenario scenario, RecordOptions options) {
    return recordedRunOf(logOf(std::move(scenario)), std::move(options));
}

RunResult forecastAsRecorded(Scenario scenario, RecordOptions options, const std::function<bool()>& stopped) {
    WatchLog log = logOf(std::move(scenario));
    LogForecaster forecaster;
    if (EngineOptions(log.scenario.settings).eta) {
        forecaster.catchUp(log, stopped);
    }
    const std::filesystem::path session = options.session;
    RunResult result = recordedRunOf(log, std::move(options));
    if (const std::string model = session.empty() ? "" : forecaster.save(); !model.empty()) {
        saveWaitModel(session, result.info.number, model);
    }
    return result;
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
