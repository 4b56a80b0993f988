#pragma once

// What has happened between two polls that the watcher would want to be told. It is read from the logs alone, so a
// watch that is carried on repeats nothing.

#include "core/model/watch_log.h"

namespace signalbox {

/// What notices need of the log as it was before a poll.
struct PreviousPoll {
    explicit PreviousPoll(const WatchLog& log)
        : at(log.status.polledAt), jobs(log.scenario.workload), nodes(log.status.nodes) {}

    Time at;
    std::shared_ptr<const Workload> jobs;
    std::vector<NodeStatus> nodes;
};

/// At most one notice each for the watcher's jobs that started, for those that ended, and for nodes that went down. An
/// array counts as one job, from its first start to its last end. The first poll gives none.
void noticeChanges(const PreviousPoll& before, WatchLog& log);

/// As of the latest poll. Only the latest few notices are kept.
void addNotice(ClusterStatus& status, Notice::Kind kind, std::string text);

} // namespace signalbox
