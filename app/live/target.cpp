#include "app/live/target.h"

#include "app/inputs.h"
#include "core/live/latest_session.h"
#include "core/live/watch/watch_record.h"

#include <thread>

namespace signalbox::app {

using namespace std::chrono_literals;

Target targetOf(const std::filesystem::path& session, RunNumber run) {
    const auto targetFrom = [](const auto& record) {
        return Target{record.session, record.info, record.controlSocket()};
    };
    if (const std::optional<WatchRecord> watch = WatchRecord::find(session, run)) {
        const auto supersedes = [&](const SavedRun& saved) {
            return saved.info.mode == Mode::Live && saved.info.number > watch->info.number;
        };
        if (run != 0 || std::ranges::none_of(SessionReader(session).runs(), supersedes)) {
            return targetFrom(*watch);
        }
    }
    return targetFrom(LiveRecord::read(session, run));
}

Target targetOf(const Arguments& arguments) {
    const std::filesystem::path session =
        arguments.has("--session") ? std::filesystem::path(arguments.text("--session")) : latestSessionHere();
    if (session.empty() && !arguments.has("--session")) {
        throw InputError(
            "no live run or watch has been started in this folder",
            "Give its session with --session FILE; `signalbox sessions` lists them. `signalbox watch` starts a watch.");
    }
    return targetOf(session, runNumberFrom(arguments));
}

std::optional<QJsonObject> tryAsking(Target target, const QJsonObject& request, std::chrono::milliseconds timeout) {
    // A console that holds the session and has no socket yet is starting.
    for (const auto giveUp = std::chrono::steady_clock::now() + 10s;
         target.info.progress == RunProgress::Unfinished && !isDriven(target) &&
         SessionWriter::isLocked(target.session) && std::chrono::steady_clock::now() < giveUp;
         target = targetOf(target.session, target.info.number)) {
        std::this_thread::sleep_for(20ms);
    }
    return askRun(target, request, timeout);
}

void awaitUnlocked(const std::filesystem::path& session, Duration patience) {
    for (Duration waited{}; waited < patience && SessionWriter::isLocked(session); waited += 20ms) {
        std::this_thread::sleep_for(20ms);
    }
}

} // namespace signalbox::app
