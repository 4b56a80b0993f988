#pragma once

// What is kept of a watch beyond its log and its model.

#include "core/live/consent.h"
#include "core/live/watch/watching.h"

namespace signalbox {

struct WatchRecord {
    std::filesystem::path session; ///< Empty if the watch is not saved.
    RunInfo info;
    std::string token;
    SlurmAccess access;
    bool demo = false;
    Duration every{};
    Duration keep{};
    std::uint64_t polls = 0;                        ///< How many have succeeded.
    std::chrono::system_clock::time_point polledAt; ///< The latest of them, by this computer's clock.

    /// Run 0 is the latest watch. None if the session has no watch, or that run is not one.
    static std::optional<WatchRecord> find(const std::filesystem::path& session, RunNumber run = 0);
    /// The same, but it throws InputError.
    static WatchRecord read(const std::filesystem::path& session, RunNumber run = 0);
    /// For WatchUpdate::record.
    [[nodiscard]] std::string text() const;

    /// Of the latest poll.
    [[nodiscard]] Duration age() const;
    [[nodiscard]] std::filesystem::path folder() const { return runFolder(session, info.number, token); }
    [[nodiscard]] std::filesystem::path controlSocket() const { return folder() / "control"; }
    /// Where it writes its messages while it is in the background.
    [[nodiscard]] std::filesystem::path logFile() const { return folder() / "console.log"; }
};

/// For the login host and its SSH configuration, which can run commands. It is always given for this computer.
Consent consentToWatch(const SlurmAccess& access);

} // namespace signalbox
