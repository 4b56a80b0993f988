#include "core/formats/clusters/guessed_nodes.h"

#include "core/formats/input_limits.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/strings.h"
#include "core/model/job_options.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <set>

namespace signalbox::formats {
namespace {

struct NodeUse {
    /// CPUs and GPUs.
    using Held = std::array<double, 2>;

    std::set<std::string> partitions;
    std::set<std::string> constraints;
    std::vector<std::pair<Time, Held>> changes;

    Held peak() {
        std::ranges::sort(changes); // Within an instant, releases come first.
        Held busy{};
        Held most{};
        for (const auto& [time, change] : changes) {
            for (std::size_t kind = 0; kind < busy.size(); ++kind) {
                busy[kind] += change[kind];
                most[kind] = std::max({most[kind], busy[kind], change[kind]});
            }
        }
        return most;
    }

    /// Those that some job needed, and then any that a choice such as "a|b" still lacks.
    [[nodiscard]] std::vector<std::string> features() const {
        std::vector<std::string> found;
        for (const bool choices : {false, true}) {
            for (const std::string& constraint : constraints) {
                for (const std::string_view word : split(constraint, "&|,[]()")) {
                    const std::string_view feature = word.substr(0, word.find('*'));
                    if (constraint.contains('|') == choices && std::ranges::count(found, feature) == 0 &&
                        !satisfiesConstraint(found, constraint)) {
                        found.emplace_back(feature);
                    }
                }
            }
        }
        std::ranges::sort(found);
        return found;
    }
};

/// None for a list that is damaged or cut short.
std::vector<std::string> recordedHosts(const Recording& recording) {
    try {
        return recording.start == never ? std::vector<std::string>() : expandHostlist(recording.host, limits::nodes);
    } catch (const InputError&) {
        return {};
    }
}

} // namespace

std::vector<SlurmNode> nodesGuessedFrom(const Workload& log) {
    absl::flat_hash_map<std::string, NodeUse> uses;
    for (const TaskId id : log.recordings.ids()) {
        const Recording& recording = log.recordings[id];
        const TaskRow& row = log.rows()[id];
        const std::vector<std::string> hosts = recordedHosts(recording);
        const double parts = std::max<double>({1.0, static_cast<double>(hosts.size()), static_cast<double>(row.nodes)});
        const NodeUse::Held held{std::max(row.cpus.value(), 0.0) / parts, std::max(row.gpus.value(), 0.0) / parts};
        const std::string constraint = jobOptionsOf(row.details()).constraint;
        for (const std::string& host : hosts) {
            NodeUse& use = uses[host];
            use.changes.emplace_back(recording.start, held);
            use.changes.emplace_back(recording.finish, NodeUse::Held{-held[0], -held[1]});
            use.constraints.insert(constraint);
            if (row.partition) {
                use.partitions.insert(log.partitions[row.partition]);
            }
        }
        if (uses.size() > limits::nodes) {
            throw InputError("the log names more nodes than the limit", "Add the cluster's nodes.txt.");
        }
    }
    std::vector<SlurmNode> nodes;
    for (auto& [name, use] : uses) {
        constexpr double roundingError = 1e-6;
        const auto [cpus, gpus] = use.peak();
        SlurmNode& node = nodes.emplace_back();
        node.machine = {.name = name, .partitions = textsOf(use.partitions), .features = use.features()};
        node.setSize(std::ceil(cpus - roundingError), 0, std::ceil(gpus - roundingError));
    }
    sortByName(nodes);
    return nodes;
}

std::vector<std::string> nodesOnlyIn(const Workload& log, std::span<const SlurmNode> described) {
    absl::flat_hash_set<std::string> seen; // Names, and whole lists of them.
    for (const SlurmNode& node : described) {
        seen.insert(node.machine.name);
    }
    std::vector<std::string> others;
    for (const Recording& recording : log.recordings) {
        if (recording.start == never || seen.contains(recording.host)) {
            continue;
        }
        for (std::string& host : recordedHosts(recording)) {
            if (seen.insert(host).second) {
                others.push_back(std::move(host));
            }
        }
        seen.insert(recording.host);
    }
    std::ranges::sort(others);
    return others;
}

} // namespace signalbox::formats
