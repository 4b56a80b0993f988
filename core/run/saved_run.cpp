#include "core/run/log_player.h"
#include "core/run/published_run.h"
#include "core/run/sessions.h"

#include <thread>

namespace signalbox {
namespace {

/// Null if it was stopped.
SnapshotPtr replaySaved(const SessionReader& reader, const RunInfo& info, Depth depth,
                        std::shared_ptr<History>* history = nullptr, const std::stop_token& stop = {}) {
    // Events first: if the run is still being written, the inputs read after them include every task and
    // endpoint that the events name.
    std::vector<std::string> blocks = reader.eventBlocks(info.number);
    Analysis analysis(reader.inputs(info.number), depth);
    if (history != nullptr) {
        *history = std::make_shared<History>(analysis.inputs());
    }
    for (std::string& block : blocks) {
        if (stop.stop_requested()) {
            return nullptr;
        }
        analysis.add(decodeEventBlock(block));
        if (history != nullptr) {
            (*history)->append(std::move(block), analysis);
        }
    }
    return analysis.snapshot();
}

class SavedRunHandle final : public PublishedRun {
public:
    SavedRunHandle(const std::filesystem::path& session, RunNumber run) : reader_(session) {
        const RunStatus status{.info = reader_.run(run).info, .state = RunState::Loading, .session = session};
        publish(reader_.overview(status.info.number), status);
        loader_ = std::jthread([this, status](const std::stop_token& stop) { load(status, stop); });
    }

    [[nodiscard]] SnapshotPtr snapshotAt(Time time) const override {
        // Once it has loaded, `watched_` no longer changes.
        const bool fromLog = status().state != RunState::Loading && watched_ && time < snapshot()->now;
        return fromLog ? snapshotOf(*watched_, time) : PublishedRun::snapshotAt(time);
    }

    [[nodiscard]] bool accepts(const RunRequest&) const override { return false; }
    std::future<void> send(RunRequest) override { return refusedAsOver<void>(); }
    std::future<WhatIfAnswer> whatIf(std::vector<RunRequest>) override { return refusedAsOver<WhatIfAnswer>(); }

private:
    void load(RunStatus status, const std::stop_token& stop) {
        SnapshotPtr whole;
        try {
            if (status.info.mode == Mode::Watched) {
                whole = snapshotOf(watched_.emplace(reader_.watchLog(status.info.number)));
            } else {
                std::shared_ptr<History> history;
                whole = replaySaved(reader_, status.info, Depth::Full, &history, stop);
                setHistory(std::move(history));
            }
            status.state = stateAfter(status.info.progress);
        } catch (const std::exception& error) {
            status.state = RunState::Failed;
            status.problem = error.what();
        }
        publish(std::move(whole), std::move(status));
    }

    SessionReader reader_;
    std::optional<WatchLog> watched_;
    std::jthread loader_;
};

} // namespace

RunHandlePtr openSavedRun(const std::filesystem::path& session, RunNumber run) {
    return std::make_shared<SavedRunHandle>(session, run);
}

RunResult loadSavedRun(const std::filesystem::path& session, RunNumber run, Depth depth) {
    const SessionReader reader(session);
    const RunInfo info = reader.run(run).info;
    try {
        return {info, info.mode == Mode::Watched ? snapshotOf(reader.watchLog(info.number), never, depth)
                                                 : replaySaved(reader, info, depth)};
    } catch (const InputError& error) {
        throw InputError(error.cause(), error.remedy(), {session.string()});
    }
}

} // namespace signalbox
