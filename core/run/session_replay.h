#pragma once

#include "core/run/history.h"
#include "core/store/session_reader.h"

namespace signalbox {

/// The analysis of a run that is still being written, built from its session. One thread uses it.
class SessionReplay {
public:
    SessionReplay(const std::filesystem::path& session, RunNumber run);

    /// Reads what has been saved since the last call, and appends it to `history` if there is one.
    void catchUp(History* history = nullptr);

    [[nodiscard]] Analysis& analysis() { return analysis_; }
    [[nodiscard]] const SessionReader& reader() const { return reader_; }

private:
    SessionReader reader_;
    RunNumber run_;
    Analysis analysis_;
    std::size_t blocksRead_ = 0;
    std::size_t additionsRead_ = 0;
};

/// Earlier moments of a live run. They are read from its session when they are asked for, so that a run keeps no
/// history in memory unless someone looks back. Any thread may call it.
class SessionHistory {
public:
    SessionHistory(std::filesystem::path session, RunNumber run) : session_(std::move(session)), run_(run) {}

    /// As History::at(). Throws if the session cannot be read.
    [[nodiscard]] SnapshotPtr at(Time time);
    /// Frees what was read, if nothing has been asked for a while. It never waits.
    void forgetIfUnused();

private:
    std::filesystem::path session_;
    RunNumber run_;
    std::mutex mutex_;
    std::optional<SessionReplay> replay_;
    std::optional<History> history_;
    std::chrono::steady_clock::time_point lastAsked_;
};

} // namespace signalbox
