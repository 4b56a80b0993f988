#include "core/watch/demo/demo_site.h"

#include "core/formats/clusters/machines.h"

#include <fmt/format.h>

namespace signalbox::demo {
namespace {

using namespace std::chrono_literals;

struct NodeGroup {
    std::string_view partition;
    int nodes;
    int gibibytes;
    int gpus;
    Duration maxTime;
    std::string_view qos;
};

constexpr int cpusOfNode = 32;
constexpr std::array nodeGroups{NodeGroup{"cpu", 40, 128, 0, 48h}, NodeGroup{"gpu", 6, 256, 4, 24h, "gpu"},
                                NodeGroup{"short", 2, 128, 0, 2h}};

std::vector<Qos> qualitiesOfService() {
    using enum UsageLimit::Scope;
    using enum UsageLimit::Counted;
    return {{.name = "normal", .limits = {{PerUser, Cpus, 320}}},
            {.name = "gpu", .limits = {{PerUser, Gpus, 12}}},
            {.name = "high", .priority = 1}};
}

std::vector<NodeClosure> closuresOf(std::vector<std::string> allNodes) {
    using enum NodeClosure::Kind;
    return {{Down, "memory errors", {"cpu17"}, opening - 7h},
            {Down, "failed health check", {"cpu31"}, opening + 3min, opening + 2h},
            {Reservation, "maintenance", std::move(allNodes), opening + 14h, opening + 17h}};
}

} // namespace

Scenario site() {
    const auto rules = std::make_shared<ClusterRules>();
    std::vector<formats::Machine> machines;
    std::vector<std::string> names;
    for (const NodeGroup& group : nodeGroups) {
        const std::string partition(group.partition);
        rules->partitions.push_back({.name = partition, .qos = std::string(group.qos), .maxTime = group.maxTime});
        for (int number = 1; number <= group.nodes; ++number) {
            formats::Machine machine{.name = fmt::format("{}{:02}", partition, number), .partitions = {partition}};
            machine.resources.cpus = Cpus::of(cpusOfNode);
            machine.resources.memory = mebibytes(group.gibibytes * 1024);
            machine.resources.gpus = Gpus::of(group.gpus);
            names.push_back(machine.name);
            machines.push_back(std::move(machine));
        }
    }
    rules->qos = qualitiesOfService();
    rules->associations = associations();
    rules->closures = closuresOf(std::move(names));
    return {.name = "Simulated cluster",
            .strategy = "slurm",
            .settings = {{"priority_weight_age", "2000"},
                         {"priority_max_age", "2d"},
                         {"priority_weight_size", "1000"},
                         {"priority_weight_qos", "5000"}},
            .endpoints = formats::endpointsOf(std::move(machines), backendNamed("slurm")),
            .rules = rules};
}

std::vector<PartitionStatus> partitions() {
    std::vector<PartitionStatus> all;
    all.reserve(nodeGroups.size());
    for (const NodeGroup& group : nodeGroups) {
        all.push_back({.name = std::string(group.partition), .memoryPerCpu = mebibytes(2048)});
    }
    return all;
}

} // namespace signalbox::demo
