#include "core/live/watch/watching.h"

#include "core/analysis/recorded_states.h"
#include "core/backends/process.h"
#include "core/live/control/control_client.h"
#include "core/live/watch/polled_watch.h"
#include "core/model/advice.h"
#include "core/model/quantities.h"
#include "core/run/file_names.h"
#include "core/run/sessions.h"
#include "core/run/wait_model.h"
#include "core/store/session_lock.h"

#include <QSysInfo>

#include <fmt/format.h>

#include <thread>

namespace signalbox {
namespace {

using namespace std::chrono_literals;

void checkWatchOptions(const WatchOptions& options) {
    constexpr Duration shortest = 100ms;
    constexpr Duration longest = 24h;
    if (options.every && (*options.every < shortest || *options.every > longest)) {
        throw InputError(fmt::format("a watch cannot poll every {}", formatDuration(*options.every)),
                         "Give a time from 0.1s to 24h. A shared cluster is best asked no more often than every 30s.");
    }
    if (options.keep && *options.keep <= Duration{}) {
        throw InputError("a watch must keep ended jobs for some time", "Give a time such as 14d.");
    }
}

/// A watch that carries on may do so in another folder.
SlurmAccess withAbsolutePaths(SlurmAccess access) {
    if (!access.sshConfig.empty()) {
        access.sshConfig = std::filesystem::absolute(access.sshConfig).lexically_normal();
    }
    return access;
}

std::unique_ptr<ClusterSource> sourceFor(const WatchOptions& options) {
    return options.demo ? demoSource() : slurmSource(options.access);
}

/// SQLite takes an empty file for a new database.
bool isWritten(const std::filesystem::path& session) {
    std::error_code missing;
    return std::filesystem::file_size(session, missing) > 0 && !missing;
}

/// The session's watch, if the file is there and has one. Throws if only one of it and the new one is the demo.
std::optional<WatchRecord> earlierWatch(const WatchOptions& options) {
    if (!isWritten(options.session)) {
        return std::nullopt;
    }
    std::optional<WatchRecord> earlier = WatchRecord::find(options.session);
    if (const auto kind = [](bool demo) { return demo ? "the demo's cluster" : "a real cluster"; };
        earlier && earlier->demo != options.demo) {
        throw OtherCluster(kind(earlier->demo), kind(options.demo));
    }
    return earlier;
}

WatchRecord newWatchRecord(const WatchOptions& options) {
    using namespace std::chrono;
    return {.session = options.session.empty() ? "" : canonicalSessionPath(options.session),
            .info = {.strategy = std::string(asRecordedName),
                     .mode = Mode::Watched,
                     .recorded = true,
                     .command = options.command,
                     .startedAt = duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count()},
            .token = posix::randomToken(),
            .demo = options.demo,
            .every = options.demo ? demoPollPeriod : defaultPollPeriod,
            .keep = defaultKeep};
}

/// From the session's watch if it has one, with the options laid over it.
WatchStart watchStartFor(const WatchOptions& options) {
    WatchStart start{.record = earlierWatch(options).value_or(newWatchRecord(options)), .source = sourceFor(options)};
    WatchRecord& record = start.record;
    if (record.info.number != 0) {
        const SessionReader reader(record.session);
        start.log = reader.watchLog(record.info.number);
        start.model = reader.watchModel(record.info.number);
    } else if (isWritten(options.session) && !options.demo) {
        start.model = latestWaitModel(options.session);
    }
    record.access = options.access;
    record.every = options.every.value_or(record.every);
    record.keep = options.keep.value_or(record.keep);
    return start;
}

/// Null unless some process polls for the session. One that holds the session without a socket may be about to make
/// one, or to let go, so this waits a little.
WatchHandlePtr attachIfGoing(const WatchOptions& options) {
    for (const auto giveUp = posix::Clock::now() + 2s;; std::this_thread::sleep_for(20ms)) {
        const std::optional<WatchRecord> earlier = earlierWatch(options);
        if (earlier && isDriven(*earlier)) {
            if (const auto place =
                    [](const std::string& login) {
                        return login.empty() ? "this computer's cluster" : fmt::format("the cluster of {}", login);
                    };
                earlier->access.login != options.access.login) {
                throw OtherCluster(place(earlier->access.login), place(options.access.login));
            }
            return openWatch(options.session, earlier->info.number);
        }
        if (!earlier || !SessionWriter::isLocked(options.session) || posix::Clock::now() > giveUp) {
            return nullptr;
        }
    }
}

} // namespace

WatchHandlePtr startWatch(WatchOptions options, const std::function<bool()>& stopped) {
    checkWatchOptions(options);
    options.access = withAbsolutePaths(options.access);
    if (options.session.empty() && !options.demo) {
        options.session = usualWatchSession(options);
    }
    std::unique_ptr<WatchSaver> saver;
    if (!options.session.empty()) {
        if (WatchHandlePtr going = attachIfGoing(options)) {
            return going;
        }
        // From here on no other process can change the session.
        saver = std::make_unique<WatchSaver>(options.session);
    }
    consentToWatch(options.access).grant();
    WatchStart start = watchStartFor(options);
    start.saver = std::move(saver);
    return std::make_shared<PolledWatch>(std::move(start), stopped);
}

WatchOptions savedWatchOptions(const std::filesystem::path& session, RunNumber run) {
    const WatchRecord record = WatchRecord::read(session, run);
    if (!consentToWatch(record.access).given()) {
        throw InputError(fmt::format("you have not watched through '{}' with the session's SSH configuration before",
                                     record.access.login),
                         fmt::format("{}, and asks you.", advise(Advice::AgreeToWatch)), {session.string()});
    }
    return {.access = record.access,
            .demo = record.demo,
            .every = record.every,
            .keep = record.keep,
            .session = record.session,
            .command = record.info.command};
}

std::filesystem::path usualWatchSession(const WatchOptions& options) {
    const SlurmAccess access = withAbsolutePaths(options.access);
    const std::string computer = QSysInfo::machineHostName().toStdString();
    // A home folder may be shared by computers that cannot reach each other's sockets, and these two variables lead
    // Slurm's commands to another cluster.
    const std::string identity = fmt::format("{}\n{}\n{}\n{}\n{}", computer, access.login, access.sshConfig,
                                             access.login.empty() ? qgetenv("SLURM_CONF").toStdString() : "",
                                             access.login.empty() ? qgetenv("SLURM_CLUSTERS").toStdString() : "");
    const std::string place = access.login.empty() ? computer : access.login;
    const std::string stem = options.demo ? "demo" : fmt::format("{}-{}", fileStemFor(place), shortDigest(identity));
    return userDataFolder("sessions") / fmt::format("watch-{}{}", stem, sessionSuffix);
}

StartAnswer askClusterOnce(const WatchOptions& options, JobRequest job, const std::function<bool()>& stopped) {
    WatchStart start = watchStartFor(options);
    SharedWatch watch(std::move(start.source), start.record.keep, std::move(start.log), start.model);
    watch.adopt(watch.fetch(stopped), stopped);
    if (stopped()) {
        throw stoppedBeforeReading();
    }
    return {watch.log().status, watch.when(std::move(job))};
}

void watchInBackground(const WatchHandlePtr& watch) {
    auto* polled = dynamic_cast<PolledWatch*>(watch.get());
    if (polled == nullptr || !polled->pollsHere()) {
        return;
    }
    const RunStatus status = polled->status();
    if (status.session.empty()) {
        throw EnvironmentError("A watch that has no session cannot go on in the background.");
    }
    startDetached({findProgram("signalbox"), "watch", "--session", status.session, "--take-over"},
                  WatchRecord::read(status.session, status.info.number).logFile());
    polled->detach();
}

} // namespace signalbox
