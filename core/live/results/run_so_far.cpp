#include "core/live/results/run_so_far.h"

#include "core/live/control/control_client.h"
#include "core/run/published_run.h"
#include "core/run/session_replay.h"
#include "core/run/sessions.h"

#include <thread>

namespace signalbox {
namespace {

/// How long a run that does not answer, or a session that lags, is waited for.
constexpr std::chrono::seconds patienceWithRun{3};

/// Nothing if no process drives the run. One that is stopped or busy gives an empty object.
std::optional<QJsonObject> statusIfDriven(const LiveRecord& record) {
    try {
        return askRun(record, {{"op", "status"}}, patienceWithRun);
    } catch (const NoAnswer&) {
        return isDriven(record) ? std::optional(QJsonObject()) : std::nullopt;
    }
}

bool isBehind(const TaskCounts& saved, const QJsonValue& told) {
    const auto count = [&](const char* key) { return static_cast<std::size_t>(told[key].toInteger()); };
    const std::size_t ended =
        count("completed") + count("failed") + count("rejected") + count("cancelled") + count("lost");
    return saved.total < count("total") || saved.ended() < ended ||
           saved.ended() + saved.running < ended + count("running");
}

} // namespace

RunSoFar readRunSoFar(const std::filesystem::path& session, RunNumber run) {
    RunSoFar found{.record = LiveRecord::read(session, run)};
    RunInfo& info = found.record.info;
    const std::optional<QJsonObject> answer =
        info.progress == RunProgress::Unfinished ? statusIfDriven(found.record) : std::nullopt;
    if (!answer) {
        RunResult saved = loadSavedRun(session, info.number);
        info = std::move(saved.info);
        found.snapshot = std::move(saved.snapshot);
        found.state = stateAfter(info.progress);
        return found;
    }
    SessionReplay replay(session, info.number);
    const auto giveUp = std::chrono::steady_clock::now() + patienceWithRun;
    for (replay.catchUp();
         isBehind(replay.analysis().counts(), answer->value("tasks")) && std::chrono::steady_clock::now() < giveUp;
         replay.catchUp()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    found.snapshot = replay.analysis().snapshot();
    found.state = answer->value("state") == "paused" ? RunState::Paused : RunState::Running;
    return found;
}

} // namespace signalbox
