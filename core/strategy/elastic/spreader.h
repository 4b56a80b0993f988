#pragma once

#include "core/predict/step_speed.h"
#include "core/strategy/state.h"

#include <absl/container/btree_set.h>

namespace signalbox {

enum class Spreading : std::uint8_t {
    Evenly,      ///< Equal numbers of servers, and of workers, on the fewest of the emptiest nodes.
    LeastLoaded, ///< Each server and worker together on the emptiest node, and then each that has no partner.
    Packed,      ///< Each server and worker together on the first node with room.
};

inline JobSize sizeOf(const Allocation& allocation) {
    return {allocation.servers(), allocation.workers()};
}

inline Resources needOf(const TrainingProfile& profile, JobSize size) {
    return profile.server * size.servers + profile.worker * size.workers;
}

/// Gives training jobs their nodes, one job after another.
class Spreader {
public:
    Spreader(const State& state, Capacity room) : state_(state), room_(std::move(room)) {}

    [[nodiscard]] const Capacity& room() const { return room_; }

    /// Takes the room if it is free.
    bool claim(const Allocation& allocation);
    void release(const Allocation& allocation);

    /// Takes room on nodes of the site. If the job cannot be spread as asked, servers and workers go in turn to the
    /// first node with room until one does not fit, so it may come out smaller. Nothing if it gets no server or no
    /// worker.
    std::optional<Allocation> spread(const Task& task, SiteId site, JobSize size, Spreading how);

private:
    /// A site's nodes, with the most CPUs free first.
    using ByRoom = absl::btree_set<std::pair<Cpus, NodeId>>;
    struct Request {
        const Task& task;
        const TrainingProfile& profile;
        SiteId site;
    };

    [[nodiscard]] bool usable(const Request& request, EndpointId endpoint) const;
    [[nodiscard]] NodeId firstWithRoom(const Request& request, const Resources& need, NodeId from) const;
    /// A node with room for a server that could never hold a worker, so that using it takes no room from workers.
    NodeId firstForServersOnly(const Request& request);
    /// Up to `count` usable nodes for which `suits` holds.
    template <typename Suits>
    std::vector<NodeId> emptiest(const Request& request, int count, Suits suits);
    void book(const Share& share, int sign);
    void add(Allocation& allocation, const Request& request, NodeId node, JobSize tasks);

    void spreadEvenly(Allocation& allocation, const Request& request, JobSize size);
    /// Adds `count` times these tasks, each time on one node. False if they did not all fit.
    bool addGroups(Allocation& allocation, const Request& request, JobSize group, int count, Spreading how);
    void addInTurn(Allocation& allocation, const Request& request, JobSize size);

    const State& state_;
    Capacity room_;
    IdVector<SiteId, ByRoom> byRoom_; ///< Made when it is first needed.
    std::map<FunctionId, std::vector<EndpointId>> serversOnly_;
};

} // namespace signalbox
