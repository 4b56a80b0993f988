#include "core/live/results/session_list.h"

#include "core/live/control/control_client.h"
#include "core/live/latest_session.h"
#include "core/live/watch/watch_record.h"
#include "core/run/published_run.h"
#include "core/run/sessions.h"
#include "core/store/session_lock.h"

#include <QRegularExpression>

#include <fmt/format.h>

#include <set>

namespace signalbox {
namespace {

namespace fs = std::filesystem;

fs::path besideSession(fs::path session, std::string_view ending) {
    return session += ending;
}

/// As by defaultSessionPath() or usualWatchSession().
bool isNamedBySignalbox(const fs::path& session) {
    static const QRegularExpression usual(R"(^(.*-\d{8}-\d{6}-\d+(-\d+)?|watch-demo|watch-.*-[0-9a-f]{12})$)");
    return session.parent_path() == canonicalSessionPath(userDataFolder("sessions")) &&
           usual.match(QString::fromStdString(session.stem())).hasMatch();
}

/// The latest commits may be in the write-ahead log alone.
std::chrono::system_clock::time_point lastChangeOf(const fs::path& session) {
    std::error_code gone;
    fs::file_time_type time = fs::last_write_time(session);
    if (const fs::path log = besideSession(session, "-wal"); fs::file_size(log, gone) > 0 && !gone) {
        time = std::max(time, fs::last_write_time(log, gone));
    }
    return std::chrono::file_clock::to_sys(time);
}

ListedRun listedRun(const fs::path& session, const SavedRun& saved) {
    ListedRun run{.info = saved.info, .state = stateAfter(saved.info.progress), .tasks = saved.totals.tasks};
    const bool unfinished = saved.info.progress == RunProgress::Unfinished;
    bool driven = false;
    if (saved.info.mode == Mode::Watched) {
        driven = unfinished && isDriven(WatchRecord::read(session, saved.info.number));
    } else if (saved.info.mode == Mode::Live && !saved.info.recorded) {
        const LiveRecord record = LiveRecord::read(session, saved.info.number);
        run.startFolder = record.startFolder;
        driven = unfinished && isDriven(record);
        if (unfinished) { // Its saved totals may be seconds old.
            run.tasks = loadSavedRun(session, saved.info.number, Depth::Totals).snapshot->totals.tasks;
        }
    } else {
        driven = unfinished && SessionLock::isHeld(session);
    }
    run.state = driven ? RunState::Running : run.state;
    return run;
}

ListedSession listedSession(const fs::path& path) {
    ListedSession session{.path = path, .namedByUser = !isNamedBySignalbox(path)};
    try {
        session.changed = lastChangeOf(path);
        for (const SavedRun& saved : SessionReader(path).runs()) {
            session.runs.push_back(listedRun(path, saved));
        }
    } catch (const std::runtime_error& error) {
        session.problem = error.what();
    }
    return session;
}

/// As whyKept(), but for the lock.
std::string whyNeeded(const ListedSession& session) {
    const auto anyRun = [&](const auto& holds) { return std::ranges::any_of(session.runs, holds); };
    if (!session.problem.empty()) {
        return "it cannot be read";
    }
    if (session.going()) {
        return "it is still going";
    }
    if (anyRun([](const ListedRun& run) {
            return run.info.mode == Mode::Live && run.state == RunState::Interrupted &&
                   run.tasks.ended() < run.tasks.total;
        })) {
        return "it was interrupted, and its tasks may still be running";
    }
    if (session.namedByUser) {
        return "you chose its name";
    }
    return anyRun([](const ListedRun& run) { return !run.info.notes.empty(); }) ? "it has your notes" : "";
}

/// Links count as nothing, since what they lead to is not deleted.
Bytes roomTakenBy(const fs::path& path) {
    const fs::file_status status = fs::symlink_status(path);
    Bytes room(fs::is_regular_file(status) ? static_cast<std::int64_t>(fs::file_size(path)) : 0);
    if (fs::is_directory(status)) {
        for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
            room += roomTakenBy(entry.path());
        }
    }
    return room;
}

} // namespace

bool ListedSession::going() const {
    return std::ranges::count(runs, RunState::Running, &ListedRun::state) > 0;
}

std::vector<ListedSession> listSessions() {
    std::set<fs::path> paths;
    std::ranges::move(sessionsStarted(), std::inserter(paths, paths.end()));
    for (const fs::directory_entry& entry : fs::directory_iterator(userDataFolder("sessions"))) {
        if (std::error_code gone; entry.path().extension() == sessionSuffix && entry.is_regular_file(gone)) {
            paths.insert(canonicalSessionPath(entry.path()));
        }
    }
    std::vector<ListedSession> sessions;
    std::ranges::transform(paths, std::back_inserter(sessions), listedSession);
    std::ranges::stable_sort(sessions, {}, &ListedSession::changed);
    return sessions;
}

std::string whyKept(const ListedSession& session) {
    const std::string reason = whyNeeded(session);
    return reason.empty() && SessionLock::isHeld(session.path) ? "another Signalbox is writing it" : reason;
}

Bytes pruneSession(const ListedSession& session) {
    const SessionLock lock(session.path);
    const ListedSession now = listedSession(session.path);
    if (const std::string reason = now.changed == session.changed ? whyNeeded(now) : "it has just changed";
        !reason.empty()) {
        throw EnvironmentError(fmt::format("{} is kept, as {}.", session.path.string(), reason));
    }
    Bytes freed;
    try {
        // The session goes last, so that after a failure it is still listed.
        for (const std::string_view ending : {".files", "-wal", "-shm", "-journal", ""}) {
            freed += roomTakenBy(besideSession(session.path, ending));
            fs::remove_all(besideSession(session.path, ending));
        }
    } catch (const fs::filesystem_error& error) {
        throw EnvironmentError(fmt::format("Cannot delete {} ({}).", error.path1().string(), error.code().message()));
    }
    forgetSession(session.path);
    return freed;
}

} // namespace signalbox
