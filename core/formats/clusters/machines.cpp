#include "core/formats/clusters/machines.h"

#include "core/formats/native/entries.h"
#include "core/formats/text/strings.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

namespace signalbox::formats {
namespace {

/// "n1-n4", or "gpu-rack-01-12" for gpu-rack-01 to gpu-rack-12.
std::string rangeName(std::string_view first, std::string_view last) {
    if (first == last) {
        return std::string(first);
    }
    for (std::string_view* name : {&first, &last}) {
        *name = {name->begin(), std::ranges::find(*name, '.')};
    }
    const std::string_view stem = first.substr(0, first.rfind('-') + 1);
    return fmt::format("{}-{}", first, last.substr(last.starts_with(stem) ? stem.size() : 0));
}

} // namespace

std::vector<EndpointEntry> endpointsOf(std::vector<Machine> machines, Backend backend) {
    if (machines.empty()) {
        throw InputError("the file describes no node that jobs can use", "Check that it is whole, and the right file.");
    }
    std::vector<EndpointEntry> endpoints;
    std::map<std::tuple<std::string, std::vector<std::string>, std::uint32_t>, std::size_t> positions;
    absl::flat_hash_set<std::string> names;
    for (Machine& machine : machines) {
        if (machine.name.empty() || !names.insert(machine.name).second) {
            throw InputError(machine.name.empty() ? "a node has no name"
                                                  : fmt::format("the node {} is described twice", shown(machine.name)),
                             "Give each node one entry, with its own name.", {.line = machine.line});
        }
        const Resources& has = machine.resources;
        const std::string hardware =
            fmt::format("{} {} {} {}", has.cpus.steps(), has.memory.steps(), has.gpus.steps(), machine.model);
        const auto [entry, added] =
            positions.try_emplace({hardware, machine.partitions, machine.weight}, endpoints.size());
        if (added) {
            endpoints.push_back({{.group = hardware,
                                  .nodes = 0,
                                  .perNode = has,
                                  .cpusGiven = true,
                                  .partitions = std::move(machine.partitions),
                                  .features = std::move(machine.features),
                                  .weight = machine.weight,
                                  .access = {.backend = backend}}});
        }
        Endpoint& endpoint = endpoints[entry->second].declared;
        ++endpoint.nodes;
        endpoint.access.hosts.push_back(std::move(machine.name));
    }
    checkNodeCount(endpoints);
    names.clear();
    std::map<std::string, std::string> groups;
    for (EndpointEntry& entry : endpoints) {
        Endpoint& endpoint = entry.declared;
        endpoint.name = rangeName(endpoint.access.hosts.front(), endpoint.access.hosts.back());
        while (!names.insert(endpoint.name).second) {
            endpoint.name += '+';
        }
        endpoint.group = groups.try_emplace(endpoint.group, endpoint.name).first->second;
    }
    return endpoints;
}

} // namespace signalbox::formats
