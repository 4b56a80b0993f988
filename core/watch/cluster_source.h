#pragma once

#include "core/model/watch_log.h"

namespace signalbox {

/// Where a watch gets its facts: a real Slurm, or the demo's simulated cluster.
class ClusterSource {
public:
    ClusterSource() = default;
    ClusterSource(const ClusterSource&) = delete;
    ClusterSource& operator=(const ClusterSource&) = delete;
    virtual ~ClusterSource() = default;

    /// Brings the log up to now: all of it but its forecasts and notices. The log may be empty, or one that an earlier
    /// process left; `history` is how far back an empty one is filled. The scenario's strategy is asRecordedName, and
    /// its workload and rules are replaced, not changed, since snapshots share them.
    ///
    /// Blocks. If the cluster does not answer, or `stopped` turns true, it throws EnvironmentError and changes nothing.
    virtual void poll(WatchLog& log, Duration history, const std::function<bool()>& stopped) = 0;
};

/// How to reach a cluster's commands.
struct SlurmAccess {
    std::string login; ///< An SSH host; empty for this computer.
    std::string sshConfig;
    std::map<std::string, std::string> env; ///< For the commands, so that it can give PATH or SLURM_CONF.
};

/// It runs only commands that read.
std::unique_ptr<ClusterSource> slurmSource(SlurmAccess access);

/// A busy simulated cluster that has a past, and moves on with the wall clock.
std::unique_ptr<ClusterSource> demoSource();

} // namespace signalbox
