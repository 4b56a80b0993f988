#include "core/forecast/queue/applied_rules.h"

namespace signalbox::queue_model {
namespace {

std::shared_ptr<Catalog> catalogOf(const ClusterDescription& cluster, const Catalog* earlier) {
    auto catalog = std::make_shared<Catalog>();
    if (earlier != nullptr) {
        std::ranges::for_each(earlier->users().all(), std::bind_front(&Catalog::addUser, catalog));
        std::ranges::for_each(earlier->partitions().all(), std::bind_front(&Catalog::addPartition, catalog));
    }
    std::ranges::for_each(cluster.endpoints, std::bind_front(&Catalog::addEndpoint, catalog));
    auto rules = std::make_shared<ClusterRules>(cluster.rules);
    rules->closures.clear();
    catalog->setRules(std::move(rules));
    return catalog;
}

} // namespace

AppliedRules::AppliedRules(const ClusterDescription& cluster, const Catalog* earlier, Time now)
    : catalog_(catalogOf(cluster, earlier)), state_{.now = now,
                                                    .catalog = catalog_,
                                                    .models = CopyOnWrite(Models(catalog_, {}, {})),
                                                    .vacant = std::make_shared<Capacity>(catalog_)},
      priorities_(std::make_shared<slurm_model::SlurmSettings>(cluster.settings), state_) {}

Task AppliedRules::taskOf(const JobRequest& request) {
    return {.user = request.user.empty() ? UserId() : catalog_->addUser(request.user),
            .partition = request.partition.empty() ? PartitionId() : catalog_->addPartition(request.partition),
            .request = request.resources,
            .timeLimit = request.timeLimit,
            .nodes = request.nodes,
            .jobClass = request.options == JobOptions() ? JobClassId() : catalog_->addJobClass(request.options)};
}

slurm_model::Job AppliedRules::jobOf(Task task) {
    slurm_model::Job job{.task = std::move(task)};
    job.kind = priorities_.kindOf(state_, job.task);
    job.demand.nodes = std::max(job.task.nodes, 1U);
    job.limit = job.task.timeLimit == forever && job.kind.partition != nullptr ? job.kind.partition->maxTime
                                                                               : job.task.timeLimit;
    job.eligible = job.task.arrival;
    job.fixedPriority = priorities_.fixedPriorityOf(state_, job);
    return job;
}

Charges AppliedRules::chargesOf(const slurm_model::Job& job) {
    Charges charges;
    for (const LimitCounterId id : limits_.countersOf(state_, job.task)) {
        const UsageLimit& limit = limits_.limitOf(id);
        counters_.resize(std::max<std::size_t>(counters_.size(), id.index() + 1));
        counters_[id] = {limit.most, limits_.causeOf(id)};
        charges.emplace_back(id, countedAmount(limit.counted, job.task.request, job.task.nodes));
    }
    return charges;
}

void AppliedRules::advanceTo(Time now, std::size_t waiting) {
    state_.now = now;
    if (now >= priorities_.nextCalculation()) {
        priorities_.calculate(state_, waiting);
    }
}

void AppliedRules::started(const slurm_model::Job& job, const Allocation& allocation) {
    priorities_.started(state_, job, {.id = {job.task.id}, .allocation = allocation});
}

} // namespace signalbox::queue_model
