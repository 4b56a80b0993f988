#pragma once

#include "core/backends/job.h"

#include <set>

namespace signalbox {

/// Decides which attempt of an interleaved team may use each resource. One has it at a time, in order of asking.
///
/// The turn belongs to the attempt and not to one process: processes that exchange gradients need each other, and would
/// wait for ever if a team mate held the resource on one of their nodes.
class Turns {
public:
    /// A process is in one stage at most, so this ends any other. Asking again changes nothing.
    void ask(TeamId team, const std::string& stage, JobId job);
    /// Also gives up a place in a queue.
    void release(JobId job);
    /// The processes whose turn has come since the last call, or that asked again for one they have.
    std::vector<JobId> takeGranted() { return std::exchange(granted_, {}); }

private:
    using Key = std::pair<TeamId, std::string>;
    struct Queue {
        std::set<JobId> holders;
        std::vector<JobId> waiting;
    };

    void admit(Queue& queue);

    std::map<Key, Queue> queues_;
    std::map<JobId, Key> keys_;
    std::vector<JobId> granted_;
};

} // namespace signalbox
