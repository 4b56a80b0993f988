// What a running Slurm says of its nodes.

#include "core/formats/clusters/readers.h"
#include "core/formats/clusters/slurm.h"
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
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 8> keys{{
        {"cpus", "cpus"},
        {"cpuefctv", "effective_cpus"},
        {"realmemory", "real_memory"},
        {"memspeclimit", "specialized_memory"},
        {"gres", "gres"},
        {"features", "features"},
        {"partitions", "partitions"},
        {"state", "state"},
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

/// From 23.02 on, sinfo gives a record for each set of alike nodes in each partition.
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
                setFromJson(node, "gres", item["gres"]["total"]);
                setFromJson(node, "features", item["features"]["total"]);
                setFromJson(node, "state", item["node"]["state"]);
            }
            if (const Node& partition = item["partition"]["name"]) {
                nodes[entry->second].machine.partitions.push_back(partition.text);
            }
        }
        if (nodes.size() > limits::nodes) {
            item.refuse(fmt::format("there are more than the limit of {} nodes", limits::nodes), "Check the file.");
        }
    }
    return nodes;
}

} // namespace

bool isScontrol(Input& input, FileKind /*expected*/) {
    const std::vector<std::string_view> lines = firstLines(input.source(), sampledSlurmLines);
    return !input.isDocument() &&
           std::ranges::any_of(lines, [](std::string_view line) { return line.contains(" CPUTot="); }) &&
           std::ranges::any_of(lines, [](std::string_view line) { return trim(line).starts_with("NodeName="); });
}

Contents readScontrol(const Reading& reading) {
    std::vector<SlurmNode> nodes;
    for (Lines lines(reading.input.source()); const std::optional<std::string_view> line = lines.next();) {
        bool inFreeText = false;
        for (const auto& [key, value] : slurmPairs(*line)) {
            if (key == "nodename" && trim(*line).starts_with("NodeName=") && !inFreeText) {
                nodes.emplace_back().machine = {.name = value, .line = lines.number()};
            } else if (!nodes.empty() && !inFreeText) {
                nodes.back().set(key, value);
            }
            // These come last, and what an operator wrote in them may look like keys.
            inFreeText = inFreeText || isOneOf(key, "reason comment extra");
        }
    }
    return {.endpoints = endpointsOf(std::move(nodes), reading)};
}

bool isSinfo(Input& input, FileKind /*expected*/) {
    return input.root()["nodes"].isList() || input.root()["sinfo"].isList();
}

Contents readSinfo(const Reading& reading) {
    const Node& root = reading.input.document();
    return {.endpoints =
                endpointsOf(root["sinfo"] ? groupedNodes(root["sinfo"]) : listedNodes(root["nodes"]), reading)};
}

} // namespace signalbox::formats
