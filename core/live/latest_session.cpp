#include "core/live/latest_session.h"

#include "core/posix/posix.h"
#include "core/run/file_names.h"
#include "core/run/sessions.h"
#include "core/store/session_lock.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

std::filesystem::path latestLink(std::string_view kind) {
    return userDataFolder("latest") / fmt::format("{}-{}", shortDigest(std::filesystem::current_path().native()), kind);
}

void linkToSession(const std::filesystem::path& link, const std::filesystem::path& session) {
    const std::filesystem::path draft = link.parent_path() / posix::randomToken();
    std::filesystem::create_symlink(canonicalSessionPath(session), draft);
    std::filesystem::rename(draft, link);
}

std::filesystem::path readLatest(std::string_view kind) {
    std::error_code gone;
    return std::filesystem::canonical(latestLink(kind), gone);
}

/// An earlier Signalbox made only those in "latest".
std::vector<std::filesystem::path> allSessionLinks() {
    std::vector<std::filesystem::path> links;
    for (const char* folder : {"started", "latest"}) {
        std::ranges::copy(std::filesystem::directory_iterator(userDataFolder(folder)), std::back_inserter(links));
    }
    return links;
}

} // namespace

void noteStartedHere(const std::filesystem::path& session, Mode mode) {
    try {
        linkToSession(latestLink("any"), session);
        linkToSession(userDataFolder("started") / shortDigest(canonicalSessionPath(session).native()), session);
        if (mode == Mode::Watched) {
            linkToSession(latestLink("watch"), session);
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

std::vector<std::filesystem::path> sessionsStarted() {
    std::vector<std::filesystem::path> sessions;
    for (const std::filesystem::path& link : allSessionLinks()) {
        std::error_code gone;
        if (std::filesystem::path session = std::filesystem::canonical(link, gone); !gone) {
            sessions.push_back(std::move(session));
        }
    }
    return sessions;
}

void forgetSession(const std::filesystem::path& session) {
    for (const std::filesystem::path& link : allSessionLinks()) {
        if (std::error_code ignored; std::filesystem::read_symlink(link, ignored) == session) {
            std::filesystem::remove(link, ignored);
        }
    }
}

} // namespace signalbox
