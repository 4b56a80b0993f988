#include "core/watch/idle_alarm.h"

#include "core/analysis/phrases.h"
#include "core/model/quantities.h"
#include "core/watch/notices.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

constexpr double leastIdleShare = 0.1;
constexpr Duration shortestIdleSpell = std::chrono::minutes(10);
constexpr Duration quietAfterIdleNotice = std::chrono::hours(3);

/// What is free on the nodes of one partition that are in service.
class IdleRoom {
public:
    Cpus all;
    Cpus idle;
    std::size_t jobsThatFit = 0;

    void addNode(EndpointId endpoint, const Resources& size, const Resources& allocated) {
        all += size.cpus;
        if (allocated.cpus < size.cpus) {
            idle += size.cpus - allocated.cpus;
            nodes_.push_back({endpoint, size - allocated, allocated.cpus == Cpus()});
        }
    }

    void addWaitingJob(const Catalog& catalog, const Task& job) {
        if (idle.value() < leastIdleShare * all.value()) {
            return;
        }
        const auto [known, added] =
            fits_.try_emplace({job.jobClass, job.nodes, job.request.cpus, job.request.memory, job.request.gpus});
        known->second = added ? fits(catalog, job) : known->second;
        jobsThatFit += known->second ? 1 : 0;
    }

private:
    struct Node {
        EndpointId endpoint;
        Resources free;
        bool empty = false;
    };

    [[nodiscard]] bool fits(const Catalog& catalog, const Task& job) const {
        const std::uint32_t wanted = std::max(job.nodes, 1U);
        const Resources each{Cpus::atMost(job.request.cpus.value() / wanted),
                             Bytes::atMost(job.request.memory.value() / wanted),
                             Gpus::atMost(job.request.gpus.value() / wanted)};
        const JobClass& options = catalog[job.jobClass];
        return std::ranges::count_if(nodes_, [&](const Node& node) {
                   return node.free.covers(each) && options.allows(node.endpoint) && (node.empty || !options.exclusive);
               }) >= std::ptrdiff_t{wanted};
    }

    std::vector<Node> nodes_;
    std::map<std::tuple<JobClassId, std::uint32_t, Cpus, Bytes, Gpus>, bool> fits_;
};

bool waitsOnlyForRoom(const QueueEntry& entry, const QueueForecast* forecast) {
    const bool inLine = entry.reason == "Priority" || entry.reason == "Resources" || entry.reason == "None";
    const bool heldOtherwise = forecast != nullptr && forecast->cause && forecast->cause != WaitCause::Resources &&
                               forecast->cause != WaitCause::Behind;
    return entry.hold == QueueEntry::Hold::None && inLine && !heldOtherwise;
}

IdVector<PartitionId, IdleRoom> idleRoomOf(const RunInputs& inputs, const ClusterStatus& status) {
    using enum NodeStatus::State;
    const Catalog& catalog = inputs.catalog();
    const auto nodesByName = catalog.nodesByName();
    IdVector<PartitionId, IdleRoom> rooms(catalog.partitions().size());
    for (const NodeStatus& node : status.nodes) {
        const auto found = nodesByName.find(node.name);
        if (found != nodesByName.end() && (node.state == Idle || node.state == Mixed || node.state == Allocated)) {
            const EndpointId endpoint = catalog.endpointOf(found->second);
            for (const PartitionId partition : catalog[endpoint].partitionIds) {
                rooms[partition].addNode(endpoint, catalog[endpoint].perNode, node.allocated);
            }
        }
    }
    for (const QueueEntry& entry : status.queue) {
        if (!waitsOnlyForRoom(entry, status.forecastOf(entry.job))) {
            continue;
        }
        // In a stream of new jobs there is always one that the scheduler has not come to yet.
        if (const Task job = inputs.task(entry.job);
            job.partition && job.arrival + std::chrono::minutes(2) <= status.polledAt) {
            rooms[job.partition].addWaitingJob(catalog, job);
        }
    }
    return rooms;
}

} // namespace

void IdleAlarm::check(const RunInputs& inputs, ClusterStatus& status) {
    const Time now = status.polledAt;
    const IdVector<PartitionId, IdleRoom> rooms = idleRoomOf(inputs, status);
    const auto isRecent = [&](const Notice& notice) {
        return notice.kind == Notice::Kind::IdleWhileWaiting && notice.at + quietAfterIdleNotice > now;
    };
    const std::map<std::string, Time> earlier = std::exchange(idleSince_, {});
    for (const PartitionId partition : rooms.ids()) {
        const IdleRoom& room = rooms[partition];
        if (room.jobsThatFit == 0) {
            continue;
        }
        const std::string& name = inputs.catalog().partitions()[partition];
        Time& since = idleSince_[name] = earlier.contains(name) ? earlier.at(name) : now;
        if (since + shortestIdleSpell > now) {
            continue;
        }
        if (std::ranges::none_of(status.notices, isRecent)) {
            addNotice(
                status, Notice::Kind::IdleWhileWaiting,
                fmt::format(
                    "In the partition {}, {} of {} are idle while {} that would fit there {}. It has been so for {}.",
                    name, fmt::group_digits(static_cast<std::size_t>(room.idle.value())),
                    phrase::count(static_cast<std::size_t>(room.all.value()), "CPU"),
                    phrase::count(room.jobsThatFit, "job"), room.jobsThatFit == 1 ? "waits" : "wait",
                    formatDuration(std::chrono::floor<std::chrono::minutes>(now - since))));
        }
        since = never;
    }
}

} // namespace signalbox
