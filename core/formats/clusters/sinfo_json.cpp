// The JSON of sinfo and of `scontrol show node`.

#include "core/formats/clusters/readers.h"
#include "core/formats/clusters/slurm_site.h"
#include "core/formats/input_limits.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::formats {
namespace {

/// Newer versions write a number as {"set": true, "number": 4} and a list where older ones joined it with commas.
std::string sinfoText(const Node& node) {
    if (node.isMap()) {
        return node["set"].text == "false" ? "" : node["number"].text;
    }
    return node.isList() ? fmt::format("{}", fmt::join(node.items | std::views::transform(&Node::text), ","))
                         : node.text;
}

void setFromJson(SlurmNode& node, std::string_view key, const Node& value) {
    if (const std::string text = sinfoText(value); !text.empty()) {
        node.set(key, text);
    }
}

std::vector<SlurmNode> listedNodes(const Node& list) {
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 9> keys{{
        {"cpus", "cpus"},
        {"cpuefctv", "effective_cpus"},
        {"realmemory", "real_memory"},
        {"memspeclimit", "specialized_memory"},
        {"gres", "gres"},
        {"features", "features"},
        {"partitions", "partitions"},
        {"state", "state"},
        {"weight", "weight"},
    }};
    std::vector<SlurmNode> nodes;
    for (const Node& item : list.items) {
        SlurmNode& node = nodes.emplace_back();
        node.machine = {.name = item["name"].text, .line = item.line};
        for (const auto& [own, theirs] : keys) {
            setFromJson(node, own, item[theirs]);
        }
        node.state += lower(sinfoText(item["state_flags"]));
    }
    return nodes;
}

/// From 23.02 on, sinfo gives a record for each set of nodes in each partition.
std::vector<SlurmNode> groupedNodes(const Node& list) {
    std::vector<SlurmNode> nodes;
    std::map<std::string, std::size_t> positions;
    for (const Node& item : list.items) {
        for (std::string& name : expandHostlist(sinfoText(item["nodes"]["nodes"]), limits::nodes, item.line)) {
            const auto [entry, added] = positions.try_emplace(name, nodes.size());
            if (added) {
                SlurmNode& node = nodes.emplace_back();
                node.machine = {.name = std::move(name), .line = item.line};
                setFromJson(node, "cpus", item["cpus"]["minimum"]);
                setFromJson(node, "realmemory", item["memory"]["minimum"]);
                setFromJson(node, "weight", item["weight"]["minimum"]);
                setFromJson(node, "gres", item["gres"]["total"]);
                setFromJson(node, "features", item["features"]["total"]);
                setFromJson(node, "state", item["node"]["state"]);
            }
            std::vector<std::string>& own = nodes[entry->second].machine.partitions;
            if (const Node& partition = item["partition"]["name"];
                partition && std::ranges::count(own, partition.text) == 0) {
                own.push_back(partition.text);
            }
        }
        if (nodes.size() > limits::nodes) {
            item.refuse(fmt::format("there are more than the limit of {} nodes", limits::nodes), "Check the file.");
        }
    }
    return nodes;
}

bool groupsUnlikeNodes(const Node& group) {
    return std::ranges::any_of(std::array{"cpus", "memory"}, [&](const char* key) {
        return group[key]["maximum"] && sinfoText(group[key]["maximum"]) != sinfoText(group[key]["minimum"]);
    });
}

} // namespace

void warnOfUnlikeNodes(const Source& source, LoadNotes& notes) {
    notes.warn(source.at(), "sinfo put nodes of different sizes in one group, so some got less than they have. "
                            "'scontrol show node' gives each node's own size.");
}

SlurmSite siteInSinfo(Input& input, LoadNotes& notes) {
    if (isSinfoTable(input.source())) {
        return siteInSinfoTable(input.source(), notes);
    }
    const Node& root = input.document();
    if (std::ranges::any_of(root["sinfo"].items, groupsUnlikeNodes)) {
        warnOfUnlikeNodes(input.source(), notes);
    }
    return {.nodes = root["sinfo"] ? groupedNodes(root["sinfo"]) : listedNodes(root["nodes"])};
}

bool isSinfo(Input& input, FileKind /*expected*/) {
    return isSinfoTable(input.source()) || input.root()["nodes"].isList() || input.root()["sinfo"].isList();
}

Contents readSinfo(const Reading& reading) {
    return contentsOfFile(siteInSinfo(reading.input, reading.notes), reading);
}

} // namespace signalbox::formats
