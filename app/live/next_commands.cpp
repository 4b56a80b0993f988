#include "app/live/next_commands.h"

#include "app/terminal.h"
#include "core/live/latest_session.h"
#include "core/model/errors.h"
#include "core/store/session_lock.h"
#include "core/store/session_reader.h"

#include <fmt/format.h>

namespace signalbox::app {
namespace {

/// From the working folder, if it lies within that.
std::string shortPathTo(const std::filesystem::path& session) {
    std::error_code gone;
    const std::string relative = session.lexically_relative(std::filesystem::current_path(gone)).string();
    if (gone || relative.empty() || relative.starts_with("..")) {
        return session.string();
    }
    return relative.starts_with('-') ? fmt::format("./{}", relative) : relative;
}

} // namespace

NextCommands::NextCommands(const std::filesystem::path& session, RunNumber run)
    : session_(typedWord(shortPathTo(canonicalSessionPath(session)))), whichRun_(fmt::format(" --run {}", run)) {
    try {
        latestHere_ = latestSessionHere() == canonicalSessionPath(session);
        if (SessionReader(session).run(0).info.number == run) {
            whichRun_.clear();
        }
    } catch (const std::runtime_error&) {
        return; // The session or this folder has gone, which is no reason to spoil a summary.
    }
}

std::string NextCommands::looking(std::string_view command, std::string_view options) const {
    return fmt::format("signalbox {}{}{}{}{}{}", command, latestHere_ ? "" : " --session ", latestHere_ ? "" : session_,
                       whichRun_, options.empty() ? "" : " ", options);
}

std::string NextCommands::acting(std::string_view command, std::string_view options) const {
    return fmt::format("signalbox {} {}{}{}{}", command, session_, whichRun_, options.empty() ? "" : " ", options);
}

std::string NextCommands::logsOf(const std::string& task) const {
    // After --, an id is taken neither for an option nor for a session.
    const bool mistakable = task.starts_with('-') || task.ends_with(sessionSuffix) || looksLikeSession(task);
    return looking("logs", fmt::format("{}{}", mistakable ? "-- " : "", typedWord(task)));
}

} // namespace signalbox::app
