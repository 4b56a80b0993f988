#include "core/run/recorded_nodes.h"

#include "core/formats/clusters/machines.h"
#include "core/formats/input_limits.h"
#include "core/formats/text/hostlist.h"

#include <numeric>
#include <set>

namespace signalbox {
namespace {

using NodesByName = std::map<std::string, NodeId, std::less<>>;

/// Text that is no host list is the name of one host.
std::vector<std::string> hostsIn(const std::string& list) {
    try {
        return formats::expandHostlist(list, limits::nodes);
    } catch (const InputError&) {
        return {list};
    }
}

Resources fractionOf(const Resources& whole, double fraction) {
    return {Cpus::of(whole.cpus.value() * fraction), Bytes::of(whole.memory.value() * fraction),
            Gpus::of(whole.gpus.value() * fraction), BitRate::of(whole.bandwidth.value() * fraction)};
}

double fractionThatFits(const Resources& room, const Resources& request) {
    double fraction = 1;
    for (const Resource resource : allResources) {
        fraction = request[resource] > 0 ? std::min(fraction, room[resource] / request[resource]) : fraction;
    }
    return fraction;
}

/// The request in parts that follow the weights and add up to it exactly. Whole CPUs and GPUs stay whole.
std::vector<Resources> partsOf(const Resources& request, std::span<const double> weights) {
    const auto whole = []<typename Value>(Value part, Value all) {
        return all.value() == std::floor(all.value()) ? Value::of(std::round(part.value())) : part;
    };
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    std::vector<Resources> parts;
    Resources given;
    for (double sum = 0; const double weight : weights) {
        sum += weight;
        Resources upTo = parts.size() + 1 == weights.size() ? request : fractionOf(request, sum / total);
        upTo.cpus = whole(upTo.cpus, request.cpus);
        upTo.gpus = whole(upTo.gpus, request.gpus);
        parts.push_back(upTo - given);
        given = upTo;
    }
    return parts;
}

/// What a log shows of one host.
struct HostHistory {
    struct Change {
        Time at;
        Cpus cpus;
        Gpus gpus;
    };

    std::vector<Change> changes;
    std::set<std::string> partitions;

    formats::Machine machine(const std::string& name) {
        // Within an instant, releases come first.
        std::ranges::sort(changes, {},
                          [](const Change& change) { return std::tuple(change.at, change.cpus, change.gpus); });
        formats::Machine result{.name = name, .partitions = {partitions.begin(), partitions.end()}};
        for (Resources held; const Change& change : changes) {
            held += {.cpus = change.cpus, .gpus = change.gpus};
            result.resources = eachMax(result.resources, eachMax(held, {.cpus = change.cpus, .gpus = change.gpus}));
        }
        return result;
    }
};

/// Has every host that the log names. Only the histories of those that are not `described` are whole.
std::map<std::string, HostHistory> hostHistories(const RunInputs& inputs, const NodesByName& described) {
    std::map<std::string, HostHistory> histories;
    absl::node_hash_map<std::string_view, std::vector<HostHistory*>> lists;
    const IdVector<TaskId, Recording>& recordings = inputs.scenario().workload->recordings;
    for (const TaskId id : recordings.ids()) {
        const Recording& recording = recordings[id];
        if (recording.start == never || recording.host.empty()) {
            continue;
        }
        const auto [list, added] = lists.try_emplace(recording.host);
        if (added) {
            bool allDescribed = true;
            for (const std::string& host : hostsIn(recording.host)) {
                list->second.push_back(&histories[host]);
                allDescribed = allDescribed && described.contains(host);
            }
            list->second.resize(allDescribed ? 0 : list->second.size());
        }
        if (list->second.empty()) {
            continue;
        }
        const Task task = inputs.task(id);
        const std::vector<Resources> parts =
            partsOf(task.request, std::vector<double>(std::max<std::size_t>(list->second.size(), task.nodes), 1));
        for (std::size_t index = 0; HostHistory * history : list->second) {
            const Resources& part = parts[index++];
            history->changes.push_back({recording.start, part.cpus, part.gpus});
            history->changes.push_back({std::max(recording.start, recording.finish), part.cpus * -1, part.gpus * -1});
            if (task.partition) {
                history->partitions.insert(inputs.catalog().partitions()[task.partition]);
            }
        }
    }
    return histories;
}

} // namespace

bool machineIsMadeUp(const Scenario& scenario) {
    // The name is compared first, since making the machine takes a sort of all the tasks.
    return scenario.endpoints.size() == 1 &&
           scenario.endpoints.front().declared.name == formats::machineFor({}).declared.name &&
           scenario.endpoints.front() == formats::machineFor(scenario);
}

std::vector<EndpointEntry> recordedEndpoints(const Scenario& scenario) {
    const RunInputs inputs(scenario, Mode::Simulated);
    const bool madeUp = machineIsMadeUp(scenario);
    const NodesByName described = madeUp ? NodesByName() : inputs.catalog().nodesByName();
    std::map<std::string, HostHistory> histories = hostHistories(inputs, described);
    std::vector<formats::Machine> missing;
    for (auto& [host, history] : histories) {
        if (!described.contains(host)) {
            missing.push_back(history.machine(host));
        }
    }
    std::vector<EndpointEntry> endpoints = scenario.endpoints;
    if (missing.empty() || (!madeUp && missing.size() == histories.size())) {
        endpoints.front().declared.cpusGiven &= !madeUp;
        return endpoints;
    }
    endpoints.resize(madeUp ? 0 : endpoints.size());
    // So that n2 comes before n10.
    std::ranges::stable_sort(missing, {}, [](const formats::Machine& machine) { return machine.name.size(); });
    for (EndpointEntry& entry : formats::endpointsOf(std::move(missing), Backend{})) {
        entry.declared.cpusGiven = false;
        while (!madeUp && inputs.catalog().endpointNames().find(entry.declared.name)) {
            entry.declared.name += '+';
        }
        endpoints.push_back(std::move(entry));
    }
    return endpoints;
}

const std::vector<NodeId>& RecordedHosts::nodesOf(const Recording& recording) {
    const auto [list, added] = lists_.try_emplace(recording.host);
    if (added) {
        for (const std::string& host : hostsIn(recording.host)) {
            if (const auto found = byName_.find(host); found != byName_.end()) {
                list->second.push_back(found->second);
            }
        }
    }
    return list->second;
}

Placement RecordedHosts::placementOf(const Task& task, const Recording& recording) {
    const std::vector<NodeId>& named = nodesOf(recording);
    if (catalog_.nodeCount() == 1) {
        return Placement::Known;
    }
    if (named.empty()) {
        return Placement::NodesGuessed;
    }
    const bool outgrowsItsNode =
        task.nodes == 0 && named.size() == 1 && !catalog_[catalog_.endpointOf(named[0])].perNode.covers(task.request);
    if (named.size() < task.nodes || outgrowsItsNode) {
        return Placement::SomeNodesGuessed;
    }
    return named.size() > 1 ? Placement::SplitGuessed : Placement::Known;
}

Allocation RecordedPlacer::place(const Task& task, const Recording& recording) {
    const std::vector<NodeId>& named = hosts_.nodesOf(recording);
    const std::size_t first = named.empty() ? next_ : named.front().index();
    std::optional<Allocation> found;
    if (named.empty() || hosts_.placementOf(task, recording) == Placement::SomeNodesGuessed) {
        found = spread(task, first, true);
        found = found ? found : spread(task, first, false);
    }
    // A guess gives way where it would leave out a node that the log names.
    const auto isUsed = [&](NodeId node) { return std::ranges::count(found->shares, node, &Share::node) > 0; };
    Allocation allocation = found && std::ranges::all_of(named, isUsed) ? std::move(*found)
                            : named.empty()                             ? Allocation::on(NodeId(first), task.request)
                                                                        : split(task, named);
    next_ = allocation.shares.back().node.index();
    for (const Share& share : allocation.shares) {
        held_[share.node] += share.held;
    }
    return allocation;
}

void RecordedPlacer::release(const Allocation& allocation) {
    for (const Share& share : allocation.shares) {
        held_[share.node] -= share.held;
    }
}

/// Evenly if that fits, and otherwise by the CPUs that each node has free.
Allocation RecordedPlacer::split(const Task& task, std::span<const NodeId> nodes) const {
    std::vector<Resources> parts = partsOf(task.request, std::vector<double>(nodes.size(), 1));
    std::vector<double> free;
    bool fits = true;
    for (const NodeId node : nodes) {
        const double cpus = (sizeOf(node).cpus - held_[node].cpus).value();
        fits = fits && cpus >= parts[free.size()].cpus.value();
        free.push_back(cpus);
    }
    if (!fits && std::ranges::min(free) > 0) {
        parts = partsOf(task.request, free);
    }
    Allocation allocation;
    for (const NodeId node : nodes) {
        allocation.shares.push_back({.node = node, .held = parts[allocation.shares.size()]});
    }
    return allocation;
}

std::optional<Allocation> RecordedPlacer::spread(const Task& task, std::size_t first, bool withinFree) const {
    constexpr double rounding = 1e-9;
    Allocation allocation;
    Resources rest = task.request;
    double left = 1;
    for (std::size_t step = 0; step < held_.size(); ++step) {
        const NodeId node((first + step) % held_.size());
        const EndpointInfo& endpoint = catalog_[catalog_.endpointOf(node)];
        const double room =
            fractionThatFits(withinFree ? endpoint.perNode - held_[node] : endpoint.perNode, task.request);
        double part = endpoint.perNode.covers(task.request) ? left : std::min(left, room);
        part = task.nodes > 0 ? 1.0 / task.nodes : part;
        if (!endpoint.inPartition(task.partition) || part < rounding || room < part - rounding) {
            continue;
        }
        left -= part;
        allocation.shares.push_back({.node = node, .held = left < rounding ? rest : fractionOf(task.request, part)});
        rest -= allocation.shares.back().held;
        if (left < rounding) {
            return allocation;
        }
    }
    return std::nullopt;
}

} // namespace signalbox
