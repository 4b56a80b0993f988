#pragma once

#include "core/model/cluster_rules.h"
#include "core/model/endpoint.h"
#include "core/model/function.h"
#include "core/model/job_options.h"
#include "core/model/names.h"

namespace signalbox {

/// An endpoint with its names resolved.
struct EndpointInfo : Endpoint {
    GroupId groupId;
    SiteId siteId;
    NodeId firstNode;
    std::vector<PartitionId> partitionIds;

    [[nodiscard]] NodeId node(std::size_t offset) const { return NodeId(firstNode.index() + offset); }
    [[nodiscard]] NodeId endNode() const { return node(nodes); }
    // These two are for an endpoint with pilots.
    [[nodiscard]] BerthId berthOf(NodeId node) const {
        return BerthId((node.index() - firstNode.index()) / access.pilot->nodes);
    }
    [[nodiscard]] auto nodesOf(BerthId berth) const {
        const std::size_t first = node(std::size_t{berth.index()} * access.pilot->nodes).index();
        return std::views::iota(first, first + access.pilot->nodes) |
               std::views::transform([](std::size_t index) { return NodeId(index); });
    }
    /// True for none, which means any partition.
    [[nodiscard]] bool inPartition(PartitionId partition) const {
        return !partition || std::ranges::find(partitionIds, partition) != partitionIds.end();
    }
};

/// Job options with their constraint resolved.
struct JobClass : JobOptions {
    /// Which endpoints have the features. Empty if it has no constraint, or no endpoint declares any feature.
    IdVector<EndpointId, bool> endpoints;

    [[nodiscard]] bool allows(EndpointId endpoint) const { return endpoints.empty() || endpoints[endpoint]; }
};

/// A closure with its nodes resolved, in order.
struct ClosureInfo {
    const NodeClosure* declared = nullptr;
    std::vector<NodeId> nodes;
};

/// The declared endpoints and functions of a run, by id. It only grows, so an id stays good in later versions.
class Catalog {
public:
    /// The site of this computer, and of endpoints and files that name none.
    static constexpr SiteId homeSite{0};

    Catalog();

    /// See withBerths().
    EndpointId addEndpoint(const Endpoint& declared);
    /// Returns the existing id if the name is taken.
    FunctionId addFunction(const Function& function);
    void addLink(const Link& link);
    UserId addUser(std::string_view name) { return users_.intern(name); }
    PartitionId addPartition(std::string_view name);
    SiteId addSite(std::string_view name) { return sites_.intern(name); }
    JobClassId addJobClass(const JobOptions& options);
    /// Closures apply to the nodes that the catalog has by now.
    void setRules(std::shared_ptr<const ClusterRules> rules);
    void setSince1970(Duration time) { since1970_ = time; }

    [[nodiscard]] const IdVector<EndpointId, EndpointInfo>& endpoints() const { return endpoints_; }
    [[nodiscard]] const IdVector<FunctionId, Function>& functions() const { return functions_; }
    [[nodiscard]] const EndpointInfo& operator[](EndpointId id) const { return endpoints_[id]; }
    [[nodiscard]] const Function& operator[](FunctionId id) const { return functions_[id]; }
    /// None gives the class without options.
    [[nodiscard]] const JobClass& operator[](JobClassId id) const { return id ? jobClasses_[id] : noJobClass_; }
    [[nodiscard]] const IdVector<JobClassId, JobClass>& jobClasses() const { return jobClasses_; }
    /// None if no class has these options.
    [[nodiscard]] JobClassId findJobClass(const JobOptions& options) const;

    [[nodiscard]] const ClusterRules& rules() const { return *rules_; }
    /// The run's time 0 on the calendar, on which a batch system rounds its times; 0 if the run has no dates.
    [[nodiscard]] Duration since1970() const { return since1970_; }
    /// In order of their start.
    [[nodiscard]] const std::vector<ClosureInfo>& closures() const { return closures_; }

    [[nodiscard]] const NameTable<EndpointId>& endpointNames() const { return endpointNames_; }
    [[nodiscard]] const NameTable<FunctionId>& functionNames() const { return functionNames_; }
    [[nodiscard]] const NameTable<GroupId>& groups() const { return groups_; }
    [[nodiscard]] const NameTable<SiteId>& sites() const { return sites_; }
    [[nodiscard]] const NameTable<PartitionId>& partitions() const { return partitions_; }
    [[nodiscard]] const NameTable<UserId>& users() const { return users_; }

    /// In file order. A partition that only tasks name has none.
    [[nodiscard]] const std::vector<EndpointId>& members(PartitionId id) const { return partitionMembers_[id]; }
    [[nodiscard]] const std::vector<EndpointId>& members(GroupId id) const { return groupMembers_[id]; }

    [[nodiscard]] std::size_t nodeCount() const { return endpointOfNode_.size(); }
    [[nodiscard]] EndpointId endpointOf(NodeId node) const { return endpointOfNode_[node]; }
    /// The host's name if it has one, else the endpoint's, numbered if it has several nodes.
    [[nodiscard]] std::string nodeName(NodeId node) const;
    /// Every node by its nodeName(). It is made anew on each call.
    [[nodiscard]] std::map<std::string, NodeId, std::less<>> nodesByName() const;

    /// Null if the scenario declares none between these sites.
    [[nodiscard]] const Link* link(SiteId a, SiteId b) const;

    /// Over all nodes. A resource that any node has without limit is unlimited.
    [[nodiscard]] const Resources& totalResources() const { return total_; }
    [[nodiscard]] Bytes totalFarMemory() const { return totalFar_; }

private:
    void resolveConstraint(JobClass& jobClass) const;

    IdVector<EndpointId, EndpointInfo> endpoints_;
    IdVector<FunctionId, Function> functions_;
    IdVector<NodeId, EndpointId> endpointOfNode_;
    IdVector<PartitionId, std::vector<EndpointId>> partitionMembers_;
    IdVector<GroupId, std::vector<EndpointId>> groupMembers_;
    std::map<std::pair<SiteId, SiteId>, Link> links_;
    NameTable<EndpointId> endpointNames_;
    NameTable<FunctionId> functionNames_;
    NameTable<GroupId> groups_;
    NameTable<SiteId> sites_;
    NameTable<PartitionId> partitions_;
    NameTable<UserId> users_;
    IdVector<JobClassId, JobClass> jobClasses_;
    std::map<JobOptions, JobClassId> jobClassIds_;
    JobClass noJobClass_;
    std::shared_ptr<const ClusterRules> rules_ = std::make_shared<ClusterRules>();
    std::vector<ClosureInfo> closures_;
    Duration since1970_{};
    Resources total_;
    Bytes totalFar_;
};

/// The largest share of any of the cluster's resources that a request takes.
double dominantShare(const Catalog& catalog, const Resources& request);

} // namespace signalbox
