#include "core/live/latest_session.h"

#include "core/posix/posix.h"
#include "core/run/file_names.h"
#include "core/run/sessions.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

std::filesystem::path latestLink(std::string_view kind) {
    return userDataFolder("latest") / fmt::format("{}-{}", shortDigest(std::filesystem::current_path().native()), kind);
}

void setLatest(std::string_view kind, const std::filesystem::path& session) {
    const std::filesystem::path link = latestLink(kind);
    const std::filesystem::path draft = link.parent_path() / posix::randomToken();
    std::filesystem::create_symlink(std::filesystem::absolute(session), draft);
    std::filesystem::rename(draft, link);
}

std::filesystem::path readLatest(std::string_view kind) {
    std::error_code gone;
    return std::filesystem::canonical(latestLink(kind), gone);
}

} // namespace

void noteStartedHere(const std::filesystem::path& session, Mode mode) {
    try {
        setLatest("any", session);
        if (mode == Mode::Watched) {
            setLatest("watch", session);
        }
    } catch (const std::runtime_error&) {
        return; // The run goes on, and can be reached by its session's name.
    }
}

std::filesystem::path latestSessionHere() {
    return readLatest("any");
}

std::filesystem::path latestWatchHere() {
    return readLatest("watch");
}

} // namespace signalbox
