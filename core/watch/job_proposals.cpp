#include "core/watch/job_proposals.h"

#include "core/analysis/phrases.h"
#include "core/analysis/queue_sentences.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"
#include "core/model/usage_limit.h"
#include "core/strategy/batch/job_rules.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

constexpr std::array scheduledResources{Resource::Cpu, Resource::Gpu, Resource::Memory};

/// The nodes that a job may use, whether or not they are in service.
class UsableNodes {
public:
    UsableNodes(const Catalog& catalog, const Task& job) {
        for (const EndpointId id : catalog.members(job.partition)) {
            if (catalog[job.jobClass].allows(id)) {
                groups_.push_back(&catalog[id]);
                count_ += catalog[id].nodes;
                smallest_ = groups_.size() == 1 ? catalog[id].perNode : eachMin(smallest_, catalog[id].perNode);
            }
        }
    }

    [[nodiscard]] std::uint32_t count() const { return count_; }
    [[nodiscard]] const Resources& smallest() const { return smallest_; }

    /// The most of one resource that so many nodes have.
    [[nodiscard]] Resources most(Resource resource, std::uint32_t nodes) {
        std::ranges::stable_sort(groups_, std::greater(),
                                 [&](const EndpointInfo* group) { return group->perNode[resource]; });
        Resources sum;
        for (const EndpointInfo* group : groups_) {
            const std::uint32_t taken = std::min(nodes, group->nodes);
            sum += group->perNode * taken;
            nodes -= taken;
        }
        return sum;
    }

    /// A resource of which so many nodes have too little.
    [[nodiscard]] std::optional<Resource> shortage(const Resources& request, std::uint32_t nodes) {
        const auto found = std::ranges::find_if(
            scheduledResources, [&](Resource resource) { return most(resource, nodes)[resource] < request[resource]; });
        return found == scheduledResources.end() ? std::nullopt : std::optional(*found);
    }

    /// All of them if even they have too little.
    [[nodiscard]] std::uint32_t fewestFor(const Resources& request) {
        const auto counts = std::views::iota(1U, std::max(count_, 1U));
        const auto enough = std::ranges::partition_point(
            counts, [&](std::uint32_t nodes) { return shortage(request, nodes).has_value(); });
        return 1 + static_cast<std::uint32_t>(enough - counts.begin());
    }

private:
    std::vector<const EndpointInfo*> groups_;
    std::uint32_t count_ = 0;
    Resources smallest_;
};

/// `partition` is null if it is hidden.
void addDefaultSize(JobRequest& job, UsableNodes& nodes, const PartitionStatus* partition, bool wholeNodes) {
    Resources& asked = job.resources;
    asked.cpus = std::max(asked.cpus, Cpus::of(std::max(job.nodes, 1U)));
    const bool defaultMemory = asked.memory == Bytes() && partition != nullptr;
    const auto byCpu = [&] { return partition->memoryPerCpu * std::llround(asked.cpus.value()); };
    asked.memory = defaultMemory ? byCpu() : asked.memory;
    job.nodes = job.nodes > 0 ? job.nodes : nodes.fewestFor(asked);
    asked.cpus = std::max(asked.cpus, wholeNodes ? nodes.smallest().cpus * job.nodes : Cpus::of(job.nodes));
    if (!defaultMemory || nodes.smallest().memory.isUnlimited()) {
        return;
    }
    // Where there is no default, Slurm gives a job all the memory of its nodes.
    const Bytes all = nodes.smallest().memory * job.nodes;
    if (partition->memoryPerCpu > Bytes()) {
        asked.memory = std::max(asked.memory, std::min(byCpu(), all));
    } else {
        asked.memory = partition->memoryPerNode > Bytes() ? partition->memoryPerNode * job.nodes : all;
    }
}

std::string refusalBySize(const JobRequest& job, UsableNodes& nodes) {
    if (nodes.count() == 0) {
        return fmt::format("The partition has no node with the features \"{}\".", job.options.constraint);
    }
    if (job.nodes > nodes.count()) {
        return fmt::format("It needs {}, and the partition has {} that it may use.", phrase::count(job.nodes, "node"),
                           nodes.count());
    }
    const std::optional<Resource> resource = nodes.shortage(job.resources, job.nodes);
    if (!resource) {
        return {};
    }
    const Resources most = nodes.most(*resource, job.nodes);
    if (most[*resource] == 0) {
        return fmt::format("The partition has no {}.", phrase::resource(*resource));
    }
    return fmt::format("It needs {}, and the partition has at most {} on {}.", phrase::amount(job.resources, *resource),
                       phrase::amount(most, *resource), phrase::count(job.nodes, "node"));
}

std::string refusalByPartition(const JobRequest& job, const JobRules& rules, const PartitionStatus& partition) {
    // An entry for an account stands for those below it too.
    const auto hasAccount = [&](const std::vector<std::string>& accounts) {
        return std::ranges::count(accounts, job.options.account) > 0 ||
               std::ranges::any_of(rules.associations, [&](const Association* above) {
                   return std::ranges::count(accounts, above->account) > 0;
               });
    };
    const auto hasQos = [&](const std::vector<std::string>& names) {
        return std::ranges::count(names, job.options.qos) > 0;
    };
    if (partition.state != "UP") {
        return fmt::format("The partition {} at present: its state is {}.",
                           partition.state == "DOWN" ? "starts no jobs" : "takes no new jobs", partition.state);
    }
    if (!job.options.account.empty() && (partition.allowedAccounts.empty() ? hasAccount(partition.deniedAccounts)
                                                                           : !hasAccount(partition.allowedAccounts))) {
        return fmt::format("The partition is not open to the account \"{}\".", job.options.account);
    }
    if (!job.options.qos.empty() &&
        (partition.allowedQos.empty() ? hasQos(partition.deniedQos) : !hasQos(partition.allowedQos))) {
        return fmt::format("The partition is not open to the QOS \"{}\".", job.options.qos);
    }
    if (partition.mostNodes > 0 && job.nodes > partition.mostNodes) {
        return fmt::format("It needs {}, and the partition allows a job {}.", phrase::count(job.nodes, "node"),
                           partition.mostNodes);
    }
    return {};
}

/// With no names to go by, as where they are hidden, any will do.
void requireKnown(std::string_view kind, const std::string& name, std::vector<std::string> known) {
    if (!name.empty() && !known.empty() && std::ranges::count(known, name) == 0) {
        std::ranges::sort(known);
        known.erase(std::ranges::unique(known).begin(), known.end());
        throw InputError(fmt::format("the cluster has no {} {}", kind, formats::shown(name)),
                         suggestNames(name, known));
    }
}

const Scenario& polledScenario(const WatchLog& log) {
    if (log.status.polledAt == never) {
        throw InputError("the cluster has not been read yet", "Ask again after the first poll.");
    }
    return log.scenario;
}

} // namespace

JobProposals::JobProposals(const WatchLog& log)
    : log_(log), inputs_(polledScenario(log), Mode::Watched), ledger_(inputs_) {
    const Workload& jobs = *log.scenario.workload;
    std::map<PartitionId, std::size_t> counts;
    for (const TaskRow& row : jobs.rows()) {
        ++counts[row.partition];
    }
    counts.erase(PartitionId());
    for (const PartitionId id : catalog().partitions().all().ids()) {
        if (!catalog().members(id).empty()) {
            partitions_.push_back(catalog().partitions()[id]);
        }
    }
    std::ranges::stable_sort(partitions_, std::greater(),
                             [&](const std::string& name) { return counts[jobs.partitions.find(name)]; });
}

std::vector<JobProposal> JobProposals::propose(JobRequest job) {
    if (!job.resources.covers({}) || job.timeLimit <= Duration{}) {
        throw InputError("the job asks for a negative amount, or for no time",
                         "Give it a positive size and time limit.");
    }
    if (partitions_.empty()) {
        throw InputError("nothing is known of the cluster's nodes", "Ask again once it has run a job.");
    }
    checkNames(job);
    job.user = job.user.empty() ? log_.status.user : job.user;
    job.options.account = job.options.account.empty() ? usualAccountOf(job.user) : job.options.account;
    std::vector<JobProposal> proposals;
    for (const std::string& partition : job.partition.empty() ? partitions_ : std::vector{job.partition}) {
        job.partition = partition;
        proposals.push_back(proposeIn(job));
    }
    return proposals;
}

void JobProposals::checkNames(const JobRequest& job) const {
    const ClusterRules& rules = catalog().rules();
    requireKnown("partition", job.partition, partitions_);
    requireKnown("QOS", job.options.qos, formats::textsOf(rules.qos, &Qos::name));
    requireKnown("account", job.options.account, formats::textsOf(rules.associations, &Association::account));
    if (const std::string& name = job.options.reservation;
        !name.empty() && std::ranges::count(rules.closures, name, &NodeClosure::name) == 0) {
        throw InputError(fmt::format("the cluster has no reservation {}", formats::shown(name)),
                         "List them with `scontrol show reservation`.");
    }
}

/// The rules do not say which of a user's accounts is the default, so this is the one that most of their jobs have.
std::string JobProposals::usualAccountOf(std::string_view user) const {
    const Workload& jobs = *log_.scenario.workload;
    const UserId own = jobs.users.find(user);
    std::map<std::string, std::size_t> counts;
    for (const TaskId id : jobs.rows().ids()) {
        if (own && jobs.rows()[id].user == own) {
            ++counts[inputs_.jobOptions(id).account];
        }
    }
    return counts.empty() ? ""
                          : std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

JobProposal JobProposals::proposeIn(JobRequest job) {
    {
        const Task asked = taskFor(job);
        const JobRules rules(catalog(), asked);
        job.options.account = rules.account;
        job.options.qos = rules.qos != nullptr ? rules.qos->name : job.options.qos;
    }
    Task task = taskFor(job);
    const JobRules rules(catalog(), task);
    const PartitionRules partition = rules.partition != nullptr ? *rules.partition : PartitionRules();
    const auto listed = std::ranges::find(log_.status.partitions, job.partition, &PartitionStatus::name);
    const PartitionStatus* status = listed == log_.status.partitions.end() ? nullptr : &*listed;
    UsableNodes nodes(catalog(), task);
    addDefaultSize(job, nodes, status, job.options.exclusive || partition.wholeNodes);
    job.timeLimit = job.timeLimit == forever ? partition.maxTime : job.timeLimit;
    task.request = job.resources;
    task.nodes = job.nodes;
    task.timeLimit = job.timeLimit;

    std::string refusal = refusalBySize(job, nodes);
    if (refusal.empty() && status != nullptr) {
        refusal = refusalByPartition(job, rules, *status);
    }
    if (refusal.empty() && job.timeLimit > partition.maxTime) {
        refusal = fmt::format("The partition allows a time limit of {} at most.", formatDuration(partition.maxTime));
    }
    for (const LimitInUse& use : ledger_.limitsOf(task)) {
        if (refusal.empty() && countedAmount(use.limit.counted, task.request, task.nodes) > use.limit.most) {
            refusal = limitText(use, task, false);
        }
    }
    return {std::move(job), std::move(task), std::move(refusal)};
}

/// It has the job's ids, and not its size.
Task JobProposals::taskFor(const JobRequest& job) {
    const auto jobs = std::make_shared<Workload>();
    jobs->add({.function = jobs->functions.intern("job"),
               .user = jobs->users.intern(job.user),
               .partition = jobs->partitions.intern(job.partition),
               .detail = detailWith(job.options)});
    return inputs_.task(inputs_.addTasks(jobs));
}

std::optional<LimitInUse> JobProposals::limitInTheWay(const Task& job) {
    const std::vector<LimitInUse> limits = ledger_.limitsOf(job);
    return !limits.empty() && excessOver(limits.front(), job) > 0 ? std::optional(limits.front()) : std::nullopt;
}

} // namespace signalbox
