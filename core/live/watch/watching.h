#pragma once

// Watched clusters, for the window and the commands. A QCoreApplication must exist.

#include "core/run/published_run.h"
#include "core/watch/cluster_source.h"
#include "core/watch/watch_questions.h"

namespace signalbox {

inline constexpr Duration defaultPollPeriod = std::chrono::seconds(30);
inline constexpr Duration demoPollPeriod = std::chrono::seconds(3);
inline constexpr Duration defaultKeep = std::chrono::days(14);

struct WatchOptions {
    SlurmAccess access;
    bool demo = false; ///< Watch the simulated cluster.
    // Where these two are not given, a watch that carries on keeps its own.
    std::optional<Duration> every;
    std::optional<Duration> keep; ///< How long ended jobs are kept.
    /// Empty means usualWatchSession(), or none for the demo. If it has a watch of this cluster, that one carries on.
    std::filesystem::path session;
    std::string command; ///< See RunInfo::command.
};

/// How far a watch's snapshot can be trusted.
struct Freshness {
    /// Since the latest poll that succeeded, with any time for which this computer slept. None before the first.
    std::optional<Duration> age;
    bool stale = false;  ///< A poll is overdue, has failed, or nobody is watching any more.
    std::string problem; ///< Why the last poll failed; empty if it did not.
    Duration every{};    ///< The present time between polls, which grows while Slurm is slow or silent.
};

/// A watch, whether this process polls or another. Its RunInfo has Mode::Watched and is `recorded`. The only request
/// that it accepts is request::StopRun, which ends the watching, and nothing on the cluster. Each poll gives a wholly
/// new snapshot, whose ids may differ from the last one's. Destroying the handle that polls leaves the watch to be
/// resumed.
class WatchHandle : public PublishedRun {
public:
    [[nodiscard]] virtual Freshness freshness() const = 0;
    /// False if another process polls, or nobody does.
    [[nodiscard]] virtual bool pollsHere() const = 0;

    // See ClusterWatch. The future holds an InputError if the question is refused, or the watch is not going.
    [[nodiscard]] virtual std::future<std::vector<StartOption>> when(JobRequest job) = 0;
    [[nodiscard]] virtual std::future<ClusterWhatIf> tryChange(QueueChange change) = 0;
};

using WatchHandlePtr = std::shared_ptr<WatchHandle>;

/// Blocks until the first poll has been read. If that fails and there is no earlier watch to show, or `stopped` turns
/// true, it throws InputError or EnvironmentError. It also refuses a session whose watch is of another cluster. If
/// another process already polls for this session, it attaches.
WatchHandlePtr startWatch(WatchOptions options, const std::function<bool()>& stopped = {});

/// Attaches to a watch that some process polls, and otherwise gives it as it was saved. It never contacts the cluster.
/// Blocks while it reads the session. Run 0 is the latest watch.
WatchHandlePtr openWatch(const std::filesystem::path& session, RunNumber run = 0);

/// Those with which a saved watch was started, to carry it on. A session may come from someone else, so this throws
/// InputError if it names a login host that this user has not watched through.
WatchOptions savedWatchOptions(const std::filesystem::path& session, RunNumber run);

/// The session in the user's data folder for the cluster that these options reach. It may not exist yet.
std::filesystem::path usualWatchSession(const WatchOptions& options);

struct StartAnswer {
    ClusterStatus cluster;
    std::vector<StartOption> options;
};

/// Reads the cluster once, and says when the job would start. It begins from what the session's watch knows, if there
/// is one, and writes nothing. Blocks.
StartAnswer askClusterOnce(const WatchOptions& options, JobRequest job, const std::function<bool()>& stopped);

/// Hands a watch that this process polls over to a `signalbox watch` that outlives it. The handle ends as
/// RunState::Interrupted. Throws EnvironmentError, and the watch then goes on here.
void watchInBackground(const WatchHandlePtr& watch);

} // namespace signalbox
