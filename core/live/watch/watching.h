#pragma once

// Watched clusters, for the window and the commands. A QCoreApplication must exist.

#include "core/run/published_run.h"
#include "core/watch/cluster_source.h"
#include "core/watch/watch_questions.h"

namespace signalbox {

struct WatchOptions {
    SlurmAccess access;
    bool demo = false; ///< Watch the simulated cluster.
    Duration every = std::chrono::seconds(30);
    Duration keep = std::chrono::days(14); ///< How long ended jobs are kept.
    /// Empty means a new one in the user's data folder, or none for the demo. If it has a watch of this cluster, that
    /// one carries on.
    std::filesystem::path session;
    std::string command; ///< See RunInfo::command.
};

/// How far a watch's snapshot can be trusted.
struct Freshness {
    /// Since the latest poll that succeeded, by the wall clock. None before the first.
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

    // See ClusterWatch. The future holds an InputError if the question is refused, or the watch is not going.
    [[nodiscard]] virtual std::future<std::vector<StartOption>> when(JobRequest job) = 0;
    [[nodiscard]] virtual std::future<ClusterWhatIf> tryChange(QueueChange change) = 0;
};

using WatchHandlePtr = std::shared_ptr<WatchHandle>;

/// Blocks until the first poll has been read, or `stopped` turns true. Throws InputError or EnvironmentError if that
/// poll fails and there is no earlier watch to show. If another process already polls for this session, it attaches.
/// openRun() attaches to a watch too, and otherwise gives it as it was saved; it never contacts the cluster.
WatchHandlePtr startWatch(WatchOptions options, const std::function<bool()>& stopped = {});

/// Those with which a saved watch was started, to carry it on.
WatchOptions savedWatchOptions(const std::filesystem::path& session, RunNumber run);

/// Hands a watch that this process polls over to a `signalbox watch` that outlives it. The handle ends as
/// RunState::Interrupted. Throws EnvironmentError, and the watch then goes on here.
void watchInBackground(const WatchHandlePtr& watch);

} // namespace signalbox
