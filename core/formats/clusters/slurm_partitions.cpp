// Slurm's partitions: their nodes, and their rules.

#include "core/formats/clusters/slurm_site.h"
#include "core/formats/input_limits.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/strings.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::formats {
namespace {

/// Keys that limit or steer jobs in a way that is not modelled, as Slurm's manual spells them.
constexpr std::string_view unmodelledPartitionKeys =
    "DefaultTime MaxNodes MinNodes MaxCPUsPerNode MaxCPUsPerSocket MaxMemPerCPU MaxMemPerNode AllowAccounts "
    "AllowGroups AllowQos DenyAccounts DenyQos ExclusiveUser ExclusiveTopo ReqResv RootOnly GraceTime OverTimeLimit "
    "SelectTypeParameters";

class PartitionJoiner {
public:
    explicit PartitionJoiner(SlurmSite& site) : site_(site) {
        for (SlurmNode& node : site.nodes) {
            named_[node.machine.name] = &node.machine;
        }
    }

    /// Gives the nodes that it lists and the site lacks.
    std::vector<std::string> join(const SlurmRecord& partition) {
        name_ = partition["partitionname"];
        std::vector<std::string> missing;
        for (std::string& name : joinListed(partition)) {
            const auto set = site_.nodeSets.find(name);
            if (set == site_.nodeSets.end()) {
                missing.push_back(std::move(name));
                continue;
            }
            std::ranges::move(joinListed(set->second), std::back_inserter(missing));
            const std::string_view feature = set->second["feature"];
            joinIf([&](const Machine& machine) { return std::ranges::count(machine.features, feature) > 0; });
        }
        return missing;
    }

private:
    void add(Machine& machine) const {
        if (std::ranges::count(machine.partitions, name_) == 0) {
            machine.partitions.push_back(name_);
        }
    }

    void joinIf(const std::function<bool(const Machine&)>& belongs) {
        for (SlurmNode& node : site_.nodes) {
            if (belongs(node.machine)) {
                add(node.machine);
            }
        }
    }

    /// Gives the names that are not those of nodes.
    std::vector<std::string> joinListed(const SlurmRecord& record) {
        std::vector<std::string> others;
        for (std::string& name :
             locateErrors(record.where, [&] { return expandHostlist(record["nodes"], limits::nodes); })) {
            if (const auto found = named_.find(name); found != named_.end()) {
                add(*found->second);
            } else if (lower(name) == "all") {
                joinIf([](const Machine&) { return true; });
            } else {
                others.push_back(std::move(name));
            }
        }
        return others;
    }

    SlurmSite& site_;
    absl::flat_hash_map<std::string, Machine*> named_;
    std::string name_;
};

std::vector<std::string> unmodelledIn(const SlurmRecord& partition) {
    std::vector<std::string> found;
    const auto listIf = [&](bool unmodelled, std::string_view key, std::string_view value) {
        if (unmodelled && !saysNoRule(value)) {
            found.push_back(fmt::format("{}={}", key, value));
        }
    };
    for (const std::string_view key : split(unmodelledPartitionKeys, " ")) {
        const std::string_view value = partition[lower(key)];
        listIf(key != "MinNodes" || value != "1", key, value);
    }
    const std::string_view sharing = partition["oversubscribe shared"];
    listIf(!isOneOf(lower(sharing), "exclusive force:1 yes:1"), "OverSubscribe", sharing);
    listIf(lower(partition["exclusive"]) != "node", "Exclusive", partition["exclusive"]);
    listIf(!isModelledPreemption(partition["preemptmode"]), "PreemptMode", partition["preemptmode"]);
    listIf(lower(partition["state"]) != "up", "State", partition["state"]);
    return found;
}

PartitionRules rulesOf(const SlurmRecord& partition) {
    constexpr double highestTier = 65535;
    const std::string_view maxTime = partition["maxtime"];
    const std::optional<Duration> limit = maxTime.empty() ? forever : slurmTime(maxTime);
    if (!limit) {
        partition.refuse("maxtime", "a time", "Write it as minutes, as 2-00:00:00, or as INFINITE.");
    }
    // Before Slurm 16.05, Priority was both the tier and the factor.
    const double priority = partition.number("priority").value_or(1);
    return {.name = std::string(partition["partitionname"]),
            .tier =
                static_cast<std::uint32_t>(std::min(partition.number("prioritytier").value_or(priority), highestTier)),
            .jobFactor = partition.number("priorityjobfactor").value_or(priority),
            .wholeNodes =
                lower(partition["oversubscribe shared"]) == "exclusive" || lower(partition["exclusive"]) == "node",
            .leastLoaded = lower(partition["lln"]) == "yes",
            .preemptMode = preemptModeOf(partition["preemptmode"]),
            .qos = std::string(partition["qos"]),
            .maxTime = *limit,
            .billingWeights = std::string(partition["tresbillingweights"])};
}

} // namespace

void joinPartitions(SlurmSite& site, LoadNotes& notes) {
    if (site.nodes.empty()) {
        return;
    }
    PartitionJoiner joiner(site);
    for (const SlurmRecord& partition : site.partitions) {
        if (const std::vector<std::string> missing = joiner.join(partition); !missing.empty()) {
            notes.warn(partition.where, fmt::format("the partition {} lists {} that no NodeName describes, such as {}.",
                                                    shown(partition["partitionname"]), counted(missing.size(), "node"),
                                                    shown(missing[0])));
        }
    }
}

void addPartitionRules(const SlurmSite& site, ClusterRules& rules) {
    for (const SlurmRecord& partition : site.partitions) {
        PartitionRules& added = rules.partitions.emplace_back(rulesOf(partition));
        // scontrol shows the cluster's mode for a partition that has none. Kept, it would hide a change of the setting.
        if (added.preemptMode == preemptModeOf(site.option("preemptmode"))) {
            added.preemptMode = PreemptMode::Inherit;
        }
        if (const std::vector<std::string> found = unmodelledIn(partition); !found.empty()) {
            rules.unmodelled.push_back(
                fmt::format("Partition {}: {}", partition["partitionname"], fmt::join(found, ", ")));
        }
    }
    for (const SlurmNode& node : site.nodes) {
        for (const std::string& name : node.machine.partitions) {
            if (std::ranges::count(rules.partitions, name, &PartitionRules::name) == 0) {
                rules.partitions.push_back({.name = name});
            }
        }
    }
    for (PartitionRules& partition : rules.partitions) {
        partition.wholeNodes = partition.wholeNodes || site.optionHas("selecttype", "select/linear");
        partition.leastLoaded = partition.leastLoaded || site.optionHas("selecttypeparameters", "cr_lln");
    }
}

} // namespace signalbox::formats
