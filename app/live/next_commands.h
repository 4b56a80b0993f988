#pragma once

#include "core/store/session.h"

namespace signalbox::app {

/// Command lines for one live run, to be typed in this folder. They name the session and the run only where they must.
class NextCommands {
public:
    NextCommands(const std::filesystem::path& session, RunNumber run);

    /// Of a command that by default takes the latest session started here. `options` are typed as they are.
    [[nodiscard]] std::string looking(std::string_view command, std::string_view options = {}) const;
    /// Of one that must be given its session.
    [[nodiscard]] std::string acting(std::string_view command, std::string_view options = {}) const;
    [[nodiscard]] std::string logsOf(const std::string& task) const;

private:
    std::string session_;
    std::string whichRun_; ///< Empty if it is the session's latest.
    bool latestHere_ = false;
};

} // namespace signalbox::app
