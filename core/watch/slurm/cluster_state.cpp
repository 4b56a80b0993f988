#include "core/watch/slurm/cluster_state.h"

#include "core/formats/clusters/guessed_nodes.h"

#include <absl/strings/ascii.h>

namespace signalbox::polling {
namespace {

using namespace formats;

/// A node's comment may have line breaks, and what follows one must not be taken for the node's own values.
std::vector<SlurmNode> nodesIn(const collect::SlurmCall& call) {
    std::string lines;
    for (const std::string_view line : split(call.succeeded() ? std::string_view(call.answer->out) : "", "\n")) {
        if (line.starts_with("NodeName=") && line.contains(" State=")) {
            lines.append(line).push_back('\n');
        }
    }
    return siteShownByScontrol(Source::fromBytes(std::move(lines), "scontrol")).nodes;
}

NodeStatus::State stateOf(const SlurmNode& node) {
    using enum NodeStatus::State;
    const std::string_view state = node.state;
    const bool busy = node.allocated.cpus > 0 || state.starts_with("alloc") || state.starts_with("mix") ||
                      state.contains("completing");
    if (node.isDown()) {
        return state.starts_with("down") ? Down : busy ? Draining : Drained;
    }
    if (state.contains("not_responding") && !state.contains("power")) {
        return Unknown;
    }
    if (state.starts_with("alloc") || state.starts_with("mix")) {
        return state.starts_with("mix") ? Mixed : Allocated;
    }
    if (state.contains("reserved") || state.contains("maint")) {
        return Reserved;
    }
    if (state.contains("powered_down") || state.contains("powering_down")) {
        return PoweredDown;
    }
    return state.starts_with("idle") ? Idle : Unknown;
}

NodeStatus statusOf(const SlurmNode& node) {
    return {.name = node.machine.name,
            .state = stateOf(node),
            .slurmState = absl::AsciiStrToUpper(node.state),
            .reason = node.reason,
            .allocated = {Cpus::of(node.allocated.cpus), node.allocated.memory.value_or(Bytes()),
                          Gpus::of(node.allocated.gpus)}};
}

/// Where partitions are hidden, a job must not seem to have no nodes. So each that no node is known to be in has all.
void joinUnknownPartitions(std::span<SlurmNode> nodes, const Workload& log) {
    for (const std::string& partition : log.partitions.all()) {
        const auto isIn = [&](const SlurmNode& node) {
            return std::ranges::count(node.machine.partitions, partition) > 0;
        };
        if (std::ranges::none_of(nodes, isIn)) {
            std::ranges::for_each(nodes, [&](SlurmNode& node) { node.machine.partitions.push_back(partition); });
        }
    }
}

/// Those that are over, as accounting has them. Its times are exact, where a poll only sees that one has ended. None if
/// its answers cannot be read.
std::optional<std::vector<NodeClosure>> pastClosures(const NodeCalls& calls, std::span<const SlurmNode> nodes,
                                                     ExportClock clock, Time now) {
    ClusterRules past;
    LoadNotes unheard;
    ClosureReader reader(clock, now, past, unheard);
    try {
        if (const std::optional<Source> source = outputOf(calls.pastReservations)) {
            reader.readReservations(*source, nodes);
        }
        if (const std::optional<Source> source = outputOf(calls.events)) {
            reader.readEvents(*source);
        }
    } catch (const InputError&) {
        return std::nullopt;
    }
    reader.finish();
    std::erase_if(past.closures, [&](const NodeClosure& closure) { return closure.to > now; });
    return std::move(past.closures);
}

/// Clears the state of the nodes that are down.
void addClosures(ClusterRules& rules, std::span<const NodeClosure> earlier, std::span<const NodeClosure> past,
                 std::span<SlurmNode> nodes, const NodeCalls& calls, ExportClock clock, const PollTimes& times) {
    LoadNotes unheard;
    ClosureReader reader(clock, never, rules, unheard);
    for (const NodeClosure& closure : past) {
        reader.add(closure);
    }
    if (const std::optional<Source> source = outputOf(calls.reservations)) {
        reader.readReservations(*source, nodes);
    }
    reader.takeDownNodes(nodes);
    for (const SlurmNode& node : nodes) {
        if (node.isDown()) { // Slurm does not say since when.
            reader.add({NodeClosure::Kind::Down,
                        node.reason.empty() ? "no reason given" : node.reason,
                        {node.machine.name},
                        times.now});
        }
    }
    for (const NodeClosure& closure : earlier) {
        const bool reserved = closure.kind == NodeClosure::Kind::Reservation;
        if (reserved && !calls.reservations.succeeded()) {
            reader.addEarlier(closure, never);
        } else if (!reserved || closure.from <= times.previous) { // One that was yet to begin may have been called off.
            reader.addEarlier(closure, times.now);
        }
    }
    reader.finish();
}

} // namespace

bool describeCluster(Scenario& scenario, ClusterStatus& status, const SiteRules& site, const NodeCalls& calls,
                     const PollTimes& times) {
    SlurmSite whole = site.site();
    whole.nodes = nodesIn(calls.nodes);
    absl::flat_hash_map<std::string, NodeStatus> statusByName;
    for (const SlurmNode& node : whole.nodes) {
        statusByName.emplace(node.machine.name, statusOf(node));
    }
    const bool guessed = whole.nodes.empty();
    if (guessed) {
        whole.nodes = nodesOfPartitions(whole.partitions);
    }
    if (whole.nodes.empty()) {
        whole.nodes = nodesGuessedFrom(*scenario.workload);
    }
    if (whole.partitions.empty()) {
        joinUnknownPartitions(whole.nodes, *scenario.workload);
    }

    ClusterRules rules = site.accounts();
    const ExportClock clock(*scenario.workload->origin, {});
    const auto past = pastClosures(calls, whole.nodes, clock, times.now);
    addClosures(rules, scenario.rules->closures, past.value_or(std::vector<NodeClosure>()), whole.nodes, calls, clock,
                times);
    const std::string offset = calculationOffset(whole, clock);
    LoadNotes unheard;
    Contents contents = contentsOf(std::move(whole), {}, unheard);
    if (!offset.empty()) {
        contents.settings["priority_calc_offset"] = offset;
    }
    rules.partitions = std::move(contents.rules.partitions);
    rules.unmodelled.insert(rules.unmodelled.begin(), contents.rules.unmodelled.begin(),
                            contents.rules.unmodelled.end());
    if (rules != *scenario.rules) {
        scenario.rules = std::make_shared<ClusterRules>(std::move(rules));
    }
    scenario.settings = std::move(contents.settings);
    scenario.endpoints = contents.endpoints.empty() ? std::vector{machineFor(scenario)} : std::move(contents.endpoints);

    status.partitions = site.partitionStatus();
    status.nodes.clear();
    for (EndpointEntry& entry : scenario.endpoints) {
        entry.declared.cpusGiven = !guessed;
        for (const std::string& host : entry.declared.access.hosts) {
            if (!guessed) {
                status.nodes.push_back(std::move(statusByName.at(host)));
            }
        }
    }
    return past.has_value();
}

} // namespace signalbox::polling
