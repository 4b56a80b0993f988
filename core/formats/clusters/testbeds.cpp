// The cluster descriptions that come with Delta, Muri and Alibaba's trace.

#include "core/formats/clusters/machines.h"
#include "core/formats/clusters/readers.h"
#include "core/formats/input_limits.h"
#include "core/formats/native/entries.h"
#include "core/formats/native/scenario_file.h"
#include "core/formats/task_collector.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>

namespace signalbox::formats {

bool isDeltaEndpoints(Input& input, FileKind /*expected*/) {
    const Node& root = input.root();
    const auto isEndpoint = [](const Node& item) {
        return (item["name"] || item["group"]) && std::ranges::count(scenarioKeys(), item.key) == 0;
    };
    return root.isMap() && !root.items.empty() && std::ranges::all_of(root.items, isEndpoint);
}

Contents readDeltaEndpoints(const Reading& reading) {
    Node list = Node::list();
    for (const Node& item : reading.input.document().items) {
        if (!item.isMap()) {
            item.refuse("an endpoint must be a map", "Give it `name` and `group` below its id.");
        }
        Node entry = item;
        for (Node& field : entry.items) {
            const std::string key = keyOf(field.key);
            field.key = key == "transfergroup" ? "site" : key == "globus" ? "collection" : field.key;
        }
        const auto supply = [&](const char* key, const std::string& text) {
            if (std::ranges::find(entry.items, keyOf(key), [](const Node& n) { return keyOf(n.key); }) ==
                entry.items.end()) {
                entry.set(key, Node::scalar(text));
            }
        };
        supply("name", item.key);
        supply("id", item.key);
        supply("backend", "globus");
        supply("takes_files", entry["site"] ? "true" : "false");
        list.items.push_back(std::move(entry));
    }
    return {.endpoints = endpointsFrom(list, reading.input.source().folder())};
}

Contents readAlibabaNodes(const Reading& reading) {
    Table table = reading.input.table("sn cpumilli memorymib");
    const Column name = table.find("sn");
    const Column cpus = table.find("cpumilli");
    const Column memory = table.find("memorymib");
    const Column gpus = table.find("gpu");
    const Column model = table.find("model");
    std::vector<Machine> machines;
    while (table.next()) {
        table.checkShape();
        Machine& machine = machines.emplace_back(Machine{
            .name = std::string(table.text(name)), .model = std::string(table.text(model)), .line = table.line()});
        machine.resources.cpus = Cpus::of(required(processorsIn(table, cpus, 1e-3), table, cpus));
        machine.resources.memory = required(table.bytes(memory, mebibytes(1)), table, memory);
        machine.resources.gpus = Gpus::of(processorsIn(table, gpus).value_or(0));
    }
    return {.endpoints = endpointsOf(std::move(machines), backendNamed("ssh"))};
}

Contents readMuriCluster(const Reading& reading) {
    Table table = reading.input.table("numswitch numnodepswitch numgpupnode");
    if (!table.next()) {
        throw InputError("the cluster has no row below its header", "Add one, such as 1,8,8,92,520.", table.header());
    }
    table.checkShape();
    const auto count = [&](std::string_view key) {
        const Column column = table.find(key);
        const std::uint32_t value = required(wholeNumberIn(table, column, limits::nodes), table, column);
        if (value == 0) {
            table.refuse(column, "is not positive", "Give at least 1.");
        }
        return value;
    };
    const std::uint32_t switches = count("numswitch");
    Endpoint endpoint{.group = "nodes", .nodes = count("numnodepswitch"), .cpusGiven = true};
    if (std::size_t{switches} * endpoint.nodes > limits::nodes) {
        throw InputError(fmt::format("the cluster has more than the limit of {} nodes", limits::nodes),
                         "Describe a smaller one.", table.here());
    }
    endpoint.perNode.gpus = Gpus::of(processorsIn(table, table.find("numgpupnode")).value_or(0));
    endpoint.perNode.cpus = Cpus::of(processorsIn(table, table.find("numcpupnode")).value_or(1));
    endpoint.perNode.memory = table.bytes(table.find("mempnode"), mebibytes(1024)).value_or(Bytes::unlimited());
    if (table.next()) {
        throw InputError("the cluster has more than one row", "Keep one, or write a table of endpoints.", table.here());
    }
    // Each is its own partition, so a job stays under one switch.
    Contents contents;
    for (std::uint32_t i = 1; i <= switches; ++i) {
        endpoint.name = fmt::format("switch-{}", i);
        contents.endpoints.push_back({endpoint});
    }
    return contents;
}

} // namespace signalbox::formats
