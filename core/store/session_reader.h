#pragma once

#include "core/store/session.h"

namespace signalbox {

struct WatchLog;

/// Reads a session, even while it is being written, and never changes it. One thread uses it at a time.
class SessionReader {
public:
    explicit SessionReader(const std::filesystem::path& path);
    ~SessionReader();

    /// In order of number.
    [[nodiscard]] std::vector<SavedRun> runs() const;
    /// 0 means the latest. Throws InputError, listing the runs, if there is no such run.
    [[nodiscard]] SavedRun run(RunNumber number) const;

    /// The saved summary at Depth::Curves, with inputs that lack their tasks. Its cost does not grow with the run.
    [[nodiscard]] SnapshotPtr overview(RunNumber run) const;

    /// As the run began, or of a watch, as at its latest poll.
    [[nodiscard]] Scenario scenario(RunNumber run) const;
    /// Passes on what joined the run, in order, leaving out the first `skipped`.
    void readAdditions(RunNumber run, const std::function<void(const Addition&)>& take, std::size_t skipped = 0) const;
    /// With all additions.
    [[nodiscard]] RunInputs inputs(RunNumber run) const;

    /// A watch has these in place of events. The log is that of one poll, even while the watch goes on.
    [[nodiscard]] WatchLog watchLog(RunNumber run) const;
    /// What LogForecaster::save() last gave.
    [[nodiscard]] std::string watchModel(RunNumber run) const;

    /// The run's blocks as EventBlockWriter made them, from the one at position `first`.
    [[nodiscard]] std::vector<std::string> eventBlocks(RunNumber run, std::size_t first = 0) const;

    /// In order of attempt.
    [[nodiscard]] std::vector<LaunchIntent> intents(RunNumber run) const;
    [[nodiscard]] std::optional<std::string> property(RunNumber run, std::string_view key) const;
    /// For Priors::learned; empty if no live run has saved any.
    [[nodiscard]] std::string learnedModels() const;

    /// Writes the session as it is at this moment to another file, which is replaced whole or not at all. Throws
    /// InputError for the session's own file or one that is in use, and EnvironmentError if it cannot be written.
    void copyTo(const std::filesystem::path& target) const;

private:
    struct Connection;
    std::unique_ptr<Connection> connection_;
};

} // namespace signalbox
