#include "core/formats/clusters/readers.h"
#include "core/formats/clusters/slurm.h"
#include "core/formats/input_limits.h"
#include "core/formats/native/values.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::formats {
namespace {

using SlurmPairs = std::vector<std::pair<std::string, std::string>>;

/// Bare minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S.
std::optional<Duration> slurmTime(const std::string& text) {
    if (allDigits(text)) {
        return parseDuration(text + "m");
    }
    return parseDuration(text.contains('-') && !text.contains(':') ? text + ":00" : text);
}

/// The spelling in Slurm's manual of a key that limits or steers jobs in a way that is not modelled; else empty.
std::string_view unmodelledKey(std::string_view key, std::string_view names) {
    const std::vector<std::string_view> known = split(names, " ");
    const auto found = std::ranges::find(known, key, lower);
    return found == known.end() ? "" : *found;
}

constexpr std::string_view partitionRules =
    "MaxTime DefaultTime MaxNodes MinNodes MaxCPUsPerNode MaxMemPerCPU MaxMemPerNode AllowAccounts AllowGroups "
    "AllowQos "
    "DenyAccounts DenyQos QOS PriorityTier PriorityJobFactor Priority OverSubscribe Shared ExclusiveUser PreemptMode "
    "ReqResv RootOnly LLN TRESBillingWeights";
constexpr std::string_view clusterRules =
    "PriorityWeightPartition PriorityWeightQOS PriorityWeightTRES PriorityWeightAssoc PriorityFlags "
    "PriorityUsageResetPeriod AccountingStorageEnforce PreemptType PreemptMode SchedulerParameters MaxJobCount "
    "MaxMemPerCPU MaxMemPerNode Licenses TopologyPlugin JobSubmitPlugins OverTimeLimit";

bool saysNoRule(const std::string& value) {
    return isOneOf(lower(value), "0 no none off all infinite unlimited preempt/none topology/none topology/default");
}

class SlurmConfReader {
public:
    explicit SlurmConfReader(const Reading& reading) : reading_(reading) {}

    Contents read() {
        readFile(reading_.input.source(), 0);
        std::ranges::for_each(partitions_, [this](const Partition& partition) { joinPartition(partition); });
        std::vector<std::string>& ignored = reading_.notes.ignored;
        if (basicPriority_) {
            contents_.settings = {
                {"priority_weight_age", "1"}, {"priority_weight_size", "0"}, {"priority_weight_fairshare", "0"}};
        }
        ignored.emplace_back(
            "Reservations, and the limits and shares of accounts and QOS, which slurm.conf does not hold");
        contents_.endpoints = endpointsOf(std::move(nodes_), reading_);
        return std::move(contents_);
    }

private:
    struct Partition {
        std::string name;
        std::string nodes;
        Location where;
    };

    void readFile(const Source& source, std::size_t depth) {
        for (Lines lines(source); const std::optional<std::string_view> first = lines.next();) {
            const Location where = source.at(lines.number());
            const auto content = [](std::string_view line) { return trim(line.substr(0, line.find('#'))); };
            std::string line(content(*first));
            while (line.ends_with('\\') && lines.peek()) {
                line.pop_back();
                const std::string_view more = *lines.next();
                line.append(line.ends_with(',') || line.ends_with(' ') || !more.starts_with(' ') ? "" : " ")
                    .append(content(more));
            }
            replaceAll(line, "\u00a0", " ");
            if (isOneOf(lower(line.substr(0, line.find_first_of(" \t"))), "include")) {
                include(trim(std::string_view(line).substr(std::string_view("include").size())), source, where, depth);
            } else {
                locateErrors(where, [&] { readLine(slurmPairs(line), where); });
            }
        }
    }

    /// A copy of the file is usually read away from the cluster, so the included one is also sought beside it.
    void include(std::string_view name, const Source& source, const Location& where, std::size_t depth) {
        namespace fs = std::filesystem;
        constexpr std::size_t deepest = 8;
        constexpr std::size_t mostIncludes = 1000;
        if (depth >= deepest || ++includes_ > mostIncludes) {
            throw InputError("the files include each other without end", "Remove the Include that closes the loop.",
                             where);
        }
        for (const fs::path& path :
             {anchored(source.folder(), fs::path(name).filename().string()), anchored(source.folder(), name)}) {
            if (std::error_code error; fs::is_regular_file(path, error)) {
                return readFile(Source::fromFile(path), depth + 1);
            }
        }
        reading_.notes.warn(where,
                            fmt::format("the included file {} is not here, so any nodes in it are missing. Copy it "
                                        "beside this one.",
                                        shown(name)));
    }

    void readLine(const SlurmPairs& pairs, const Location& where) {
        if (pairs.empty()) {
            return;
        }
        const auto& [kind, name] = pairs.front();
        if (kind == "nodename") {
            addNodes(name, pairs, where.line);
        } else if (kind == "partitionname") {
            addPartition(name, pairs, where);
        } else if (kind == "nodeset") {
            nodeSets_[name] = pairs;
        } else {
            for (const auto& [key, value] : pairs) {
                readOption(key, value, where);
            }
        }
    }

    void addNodes(const std::string& names, const SlurmPairs& pairs, std::size_t line) {
        SlurmNode node = defaultNode_;
        node.machine.line = line;
        std::string features = defaultFeatures_;
        for (const auto& [key, value] : pairs) {
            node.set(key, value);
            features = key.starts_with("feature") ? value : features;
        }
        if (lower(names) == "default") {
            defaultNode_ = node;
            defaultFeatures_ = features;
            return;
        }
        for (std::string& name : expandHostlist(names, limits::nodes - nodes_.size(), line)) {
            positions_[name] = nodes_.size();
            for (const std::string_view feature : split(features, ",")) {
                withFeature_[std::string(feature)].push_back(nodes_.size());
            }
            nodes_.push_back(node);
            nodes_.back().machine.name = std::move(name);
        }
    }

    void addPartition(const std::string& name, const SlurmPairs& pairs, const Location& where) {
        const bool isDefault = lower(name) == "default";
        Partition partition{name, defaultPartitionNodes_, where};
        std::vector<std::string> rules;
        for (const auto& [key, value] : pairs) {
            partition.nodes = key == "nodes" ? value : partition.nodes;
            const std::string_view rule =
                key == "state" && lower(value) != "up" ? "State" : unmodelledKey(key, partitionRules);
            if (!rule.empty() && !saysNoRule(value)) {
                rules.push_back(fmt::format("{}={}", rule, value));
            }
        }
        if (!rules.empty()) {
            reading_.notes.ignored.push_back(
                fmt::format("{}: {}", isDefault ? "All partitions" : "Partition " + name, fmt::join(rules, ", ")));
        }
        if (isDefault) {
            defaultPartitionNodes_ = partition.nodes;
        } else {
            partitions_.push_back(std::move(partition));
        }
    }

    void joinPartition(const Partition& partition) {
        const auto join = [&](std::size_t position) {
            std::vector<std::string>& own = nodes_[position].machine.partitions;
            if (own.empty() || own.back() != partition.name) {
                own.push_back(partition.name);
            }
        };
        std::vector<std::string> missing;
        const auto joinAll = [&](const std::string& list) {
            std::vector<std::string> others;
            for (std::string& name :
                 locateErrors(partition.where, [&] { return expandHostlist(list, limits::nodes); })) {
                if (const auto found = positions_.find(name); found != positions_.end()) {
                    join(found->second);
                } else if (lower(name) == "all") {
                    std::ranges::for_each(std::views::iota(std::size_t{0}, nodes_.size()), join);
                } else {
                    others.push_back(std::move(name));
                }
            }
            return others;
        };
        for (const std::string& name : joinAll(partition.nodes)) {
            const auto set = nodeSets_.find(name);
            if (set == nodeSets_.end()) {
                missing.push_back(name);
                continue;
            }
            for (const auto& [key, value] : set->second) {
                if (key == "nodes") {
                    std::ranges::move(joinAll(value), std::back_inserter(missing));
                } else if (key == "feature") {
                    std::ranges::for_each(withFeature_[value], join);
                }
            }
        }
        if (!missing.empty()) {
            reading_.notes.warn(partition.where,
                                fmt::format("the partition {} lists {} that no NodeName describes, such as {}.",
                                            shown(partition.name), counted(missing.size(), "node"), shown(missing[0])));
        }
    }

    void readOption(const std::string& key, const std::string& value, const Location& where) {
        static constexpr std::array<std::pair<std::string_view, std::string_view>, 6> settings{{
            {"priorityweightage", "priority_weight_age"},
            {"priorityweightjobsize", "priority_weight_size"},
            {"priorityweightfairshare", "priority_weight_fairshare"},
            {"prioritymaxage", "priority_max_age"},
            {"prioritydecayhalflife", "priority_decay_half_life"},
            {"priorityfavorsmall", "priority_favor_small"},
        }};
        if (const auto* found = std::ranges::find(settings, key, &decltype(settings)::value_type::first);
            found != settings.end()) {
            const std::string name(found->second);
            contents_.settings[name] = settingValue(name, value);
            contents_.settingLocations[name] = where;
        } else if (key == "prioritytype") {
            basicPriority_ = lower(value) == "priority/basic"; // First come, first served, whatever the weights.
        } else if (const std::string_view rule = unmodelledKey(key, clusterRules);
                   !rule.empty() && !saysNoRule(value)) {
            reading_.notes.ignored.push_back(fmt::format("{}={}", rule, value));
        } else if (isOneOf(lower(value), "sched/builtin select/linear")) {
            reading_.notes.ignored.push_back(
                fmt::format("{}={}", key == "selecttype" ? "SelectType" : "SchedulerType", value));
        }
    }

    static std::string settingValue(std::string_view name, const std::string& value) {
        if (name.contains("weight") && allDigits(value)) {
            return value;
        }
        if (const std::optional<bool> flag = parseFlag(value); flag && name.ends_with("small")) {
            return *flag ? "true" : "false";
        }
        if (const std::optional<Duration> time = slurmTime(value);
            time && (name.ends_with("max_age") || name.ends_with("life"))) {
            return timeText(*time);
        }
        throw InputError(fmt::format("{} is not a value for {}", shown(value), name),
                         "Write a weight as a whole number, a time as 7-0 or 12:00:00, and a flag as YES or NO.");
    }

    const Reading& reading_;
    Contents contents_;
    SlurmNode defaultNode_;
    std::string defaultFeatures_;
    std::string defaultPartitionNodes_;
    std::vector<SlurmNode> nodes_;
    std::map<std::string, std::size_t> positions_;
    std::map<std::string, std::vector<std::size_t>> withFeature_;
    std::map<std::string, SlurmPairs> nodeSets_;
    std::vector<Partition> partitions_;
    std::size_t includes_ = 0;
    bool basicPriority_ = false;
};

} // namespace

bool isSlurmConf(Input& input, FileKind /*expected*/) {
    const auto setsKnownKey = [](std::string_view line) {
        const std::string_view key = trim(line).substr(0, std::min<std::size_t>(trim(line).find('='), 20));
        return line.contains('=') && isOneOf(lower(key), "nodename partitionname clustername slurmctldhost");
    };
    return !input.isDocument() && std::ranges::any_of(firstLines(input.source(), sampledSlurmLines), setsKnownKey);
}

Contents readSlurmConf(const Reading& reading) {
    return SlurmConfReader(reading).read();
}

} // namespace signalbox::formats
