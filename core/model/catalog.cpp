#include "core/model/catalog.h"

#include "core/model/errors.h"

#include <fmt/format.h>

namespace signalbox {

Catalog::Catalog() {
    sites_.intern("");
}

EndpointId Catalog::addEndpoint(const Endpoint& declared) {
    const Endpoint endpoint = withBerths(declared);
    if (endpointNames_.find(endpoint.name)) {
        throw InputError(fmt::format("two endpoints are named '{}'", endpoint.name), "Rename one of them.");
    }
    const EndpointId id = endpointNames_.intern(endpoint.name);
    EndpointInfo info{endpoint,
                      groups_.intern(endpoint.group.empty() ? endpoint.name : endpoint.group),
                      sites_.intern(endpoint.site),
                      NodeId(nodeCount()),
                      {}};
    groupMembers_.resize(groups_.size());
    groupMembers_[info.groupId].push_back(id);
    for (const std::string& name : endpoint.partitions.empty() ? std::vector{endpoint.name} : endpoint.partitions) {
        const PartitionId partition = addPartition(name);
        if (!info.inPartition(partition)) {
            info.partitionIds.push_back(partition);
            partitionMembers_[partition].push_back(id);
        }
    }
    endpointOfNode_.resize(nodeCount() + endpoint.nodes, id);
    total_ += endpoint.perNode * endpoint.nodes;
    totalFar_ += endpoint.farMemory + endpoint.farMemoryPerNode * endpoint.nodes;
    endpoints_.add(std::move(info));
    for (JobClass& jobClass : jobClasses_) {
        resolveConstraint(jobClass);
    }
    return id;
}

JobClassId Catalog::addJobClass(const JobOptions& options) {
    const auto [entry, added] = jobClassIds_.try_emplace(options, jobClasses_.size());
    if (added) {
        resolveConstraint(jobClasses_.emplace_back(JobClass{options}));
    }
    return entry->second;
}

JobClassId Catalog::findJobClass(const JobOptions& options) const {
    const auto found = jobClassIds_.find(options);
    return found == jobClassIds_.end() ? JobClassId() : found->second;
}

void Catalog::resolveConstraint(JobClass& jobClass) const {
    const auto hasFeatures = [](const Endpoint& endpoint) { return !endpoint.features.empty(); };
    jobClass.endpoints.clear();
    if (!jobClass.constraint.empty() && std::ranges::any_of(endpoints_, hasFeatures)) {
        for (const Endpoint& endpoint : endpoints_) {
            jobClass.endpoints.push_back(satisfiesConstraint(endpoint.features, jobClass.constraint));
        }
    }
}

void Catalog::setRules(std::shared_ptr<const ClusterRules> rules) {
    rules_ = std::move(rules);
    closures_.clear();
    if (rules_->closures.empty()) {
        return;
    }
    const auto named = nodesByName();
    for (const NodeClosure& closure : rules_->closures) {
        std::vector<NodeId> nodes;
        for (const std::string& name : closure.nodes) {
            if (const auto found = named.find(name); found != named.end()) {
                nodes.push_back(found->second);
            }
        }
        std::ranges::sort(nodes);
        nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
        if (!nodes.empty() && closure.from < closure.to) {
            closures_.push_back({&closure, std::move(nodes)});
        }
    }
    std::ranges::stable_sort(closures_, {}, [](const ClosureInfo& closure) { return closure.declared->from; });
}

std::map<std::string, NodeId, std::less<>> Catalog::nodesByName() const {
    std::map<std::string, NodeId, std::less<>> named;
    for (const NodeId node : endpointOfNode_.ids()) {
        named.emplace(nodeName(node), node);
    }
    return named;
}

FunctionId Catalog::addFunction(const Function& function) {
    const FunctionId id = functionNames_.intern(function.name);
    if (id.index() == functions_.size()) {
        functions_.add(function);
    }
    return id;
}

void Catalog::addLink(const Link& link) {
    const SiteId first = sites_.intern(link.first);
    const SiteId second = sites_.intern(link.second);
    links_[std::minmax(first, second)] = link;
}

PartitionId Catalog::addPartition(std::string_view name) {
    const PartitionId id = partitions_.intern(name);
    partitionMembers_.resize(partitions_.size());
    return id;
}

std::string Catalog::nodeName(NodeId node) const {
    const EndpointInfo& endpoint = endpoints_[endpointOf(node)];
    const std::size_t offset = node.index() - endpoint.firstNode.index();
    if (endpoint.nodes == 1 && (endpoint.access.hosts.empty() || !endpoint.access.kind().batchSystem)) {
        return endpoint.name;
    }
    if (offset < endpoint.access.hosts.size()) {
        return endpoint.access.hosts[offset];
    }
    return fmt::format("{}/{}", endpoint.name, offset + 1);
}

const Link* Catalog::link(SiteId a, SiteId b) const {
    const auto found = links_.find(std::minmax(a, b));
    return found == links_.end() ? nullptr : &found->second;
}

double dominantShare(const Catalog& catalog, const Resources& request) {
    double share = 0;
    for (const Resource resource : allResources) {
        if (request[resource] > 0 && catalog.totalResources()[resource] > 0) {
            share = std::max(share, request[resource] / catalog.totalResources()[resource]);
        }
    }
    return share;
}

} // namespace signalbox
