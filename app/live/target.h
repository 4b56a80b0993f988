#pragma once

// Finding the live run or watch that a command is about, and asking it.

#include "app/command.h"
#include "core/live/control/control_client.h"

namespace signalbox::app {

struct Target {
    std::filesystem::path session;
    RunInfo info;
    std::filesystem::path socket;

    [[nodiscard]] const std::filesystem::path& controlSocket() const { return socket; }
    [[nodiscard]] bool isWatch() const { return info.mode == Mode::Watched; }
};

/// Run 0 is the latest that is live or a watch. Throws InputError if there is none.
Target targetOf(const std::filesystem::path& session, RunNumber run);
/// That of --session and --run. Without the former, the session is the latest one started in this folder.
Target targetOf(const Arguments& arguments);

/// Empty if no process is driving the run. It waits for one that is starting.
std::optional<QJsonObject> tryAsking(Target target, const QJsonObject& request,
                                     std::chrono::milliseconds timeout = longestControlWait);

/// Waits until no process is writing the session, but no longer than `patience`.
void awaitUnlocked(const std::filesystem::path& session, Duration patience);

} // namespace signalbox::app
