#include "core/strategy/slurm/priorities.h"

#include "core/strategy/batch/job_rules.h"

#include <numeric>

namespace signalbox::slurm_model {
namespace {

double shareOf(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

/// The entry's value over the largest that any entry has.
template <typename Entry>
double normalised(const Entry* entry, const std::vector<Entry>& all, double Entry::* value, bool raw) {
    if (entry == nullptr) {
        return 0;
    }
    return raw ? entry->*value : shareOf(entry->*value, *std::ranges::max_element(all, {}, value).*value);
}

Time firstCalculationAfter(Time now, const SlurmSettings& settings) {
    const Duration period = settings.calcPeriod;
    return now + period - ((now.time_since_epoch() - settings.calcOffset) % period + period) % period;
}

} // namespace

Priorities::Priorities(std::shared_ptr<const SlurmSettings> settings, const State& state)
    : settings_(std::move(settings)), fairShare_(state.catalog->rules()), calculated_(state.now),
      next_(settings_->ageWeight > 0 || settings_->fairShareWeight > 0 ? firstCalculationAfter(state.now, *settings_)
                                                                       : never) {}

JobKind Priorities::kindOf(const State& state, const Task& task) {
    const std::tuple key(task.jobClass, task.user, task.partition);
    if (const auto known = kinds_->find(key); known != kinds_->end()) {
        return known->second;
    }
    const ClusterRules& all = state.catalog->rules();
    const JobRules rules(*state.catalog, task);
    const double partition = normalised(rules.partition, all.partitions, &PartitionRules::jobFactor,
                                        settings_->hasFlag("NO_NORMAL_PART") || settings_->hasFlag("NO_NORMAL_ALL"));
    const double qos = normalised(rules.qos, all.qos, &Qos::priority,
                                  settings_->hasFlag("NO_NORMAL_QOS") || settings_->hasFlag("NO_NORMAL_ALL"));
    JobKind& kind = kinds_.edit()[key];
    kind.association = fairShare_.associationOf(rules.account, rules.user,
                                                task.partition ? state.catalog->partitions()[task.partition] : "");
    kind.qos = rules.qos;
    kind.partition = rules.partition;
    kind.priority = settings_->partitionWeight * partition + settings_->qosWeight * qos;
    return kind;
}

double Priorities::sizeFactor(const State& state, const Job& job) const {
    const double asked = (*state.catalog)[job.task.jobClass].askedCpus;
    const double nodes = shareOf(job.demand.nodes, static_cast<double>(state.catalog->nodeCount()));
    const double cpus =
        shareOf(asked > 0 ? asked : job.task.request.cpus.value(), state.catalog->totalResources().cpus.value());
    const double size = settings_->hasFlag("SMALL_RELATIVE_TO_TIME")
                            ? std::max(nodes, cpus) / std::max(1.0, toSeconds(job.limit) / 60)
                            : (nodes + cpus) / 2;
    return std::clamp(settings_->favorSmall ? 1 - size : size, 0.0, 1.0);
}

double Priorities::fixedPriorityOf(const State& state, const Job& job) const {
    double priority = job.kind.priority + settings_->sizeWeight * sizeFactor(state, job);
    const TresWeights& weights = settings_->tresWeights;
    if (weights.cpu != 0 || weights.memory != 0 || weights.gpu != 0 || weights.node != 0) {
        const bool raw = settings_->hasFlag("NO_NORMAL_TRES") || settings_->hasFlag("NO_NORMAL_ALL");
        const auto term = [&](double weight, double asked, double all) {
            return weight * (raw ? asked : shareOf(asked, all));
        };
        const Resources& asked = job.task.request;
        const Resources all = state.vacant->free(job.task.partition);
        double nodes = 0;
        for (const EndpointInfo& endpoint : state.catalog->endpoints()) {
            nodes += endpoint.inPartition(job.task.partition) ? endpoint.nodes : 0;
        }
        priority += term(weights.cpu, asked.cpus.value(), all.cpus.value()) +
                    term(weights.memory, toMebibytes(asked.memory), toMebibytes(all.memory)) +
                    term(weights.gpu, asked.gpus.value(), all.gpus.value()) +
                    term(weights.node, job.demand.nodes, nodes);
    }
    return priority;
}

std::int64_t Priorities::priorityOf(const Job& job, Time now) const {
    constexpr double highest = 0xffffffff;
    const double age = settings_->maxAge > Duration{}
                           ? std::clamp(toSeconds(now - job.eligible) / toSeconds(settings_->maxAge), 0.0, 1.0)
                           : 1;
    const double priority = job.fixedPriority + settings_->ageWeight * age +
                            settings_->fairShareWeight * fairShare_.factor(job.kind.association);
    return static_cast<std::int64_t>(std::clamp(priority, 1.0, highest));
}

double Priorities::billingOf(const Job& job, const Allocation& allocation) const {
    const Resources held = allocation.held();
    if (job.kind.partition == nullptr || job.kind.partition->billingWeights.empty()) {
        return held.cpus.value();
    }
    const TresWeights weights(job.kind.partition->billingWeights);
    const std::array parts{weights.cpu * held.cpus.value(), weights.memory * toMebibytes(held.memory),
                           weights.gpu * held.gpus.value(),
                           weights.node * static_cast<double>(allocation.shares.size())};
    return settings_->hasFlag("MAX_TRES") ? std::ranges::max(parts) : std::accumulate(parts.begin(), parts.end(), 0.0);
}

void Priorities::started(const State& state, const Job& job, const AttemptState& attempt) {
    if (settings_->fairShareWeight > 0) {
        const double factor = job.kind.qos != nullptr ? job.kind.qos->usageFactor : 1;
        charges_[attempt.id] = {job.kind.association, factor * billingOf(job, attempt.allocation), state.now};
    }
}

void Priorities::accrue(Charge& charge, Time now) {
    fairShare_.addUsage(charge.association, charge.rate * toSeconds(now - std::exchange(charge.since, now)));
}

void Priorities::ended(const State& state, AttemptId attempt) {
    if (auto charge = charges_.extract(attempt)) {
        accrue(charge.mapped(), state.now);
    }
}

void Priorities::calculate(const State& state, std::size_t waiting) {
    constexpr std::size_t jobsPerPeriod = 4000;
    const Duration period = settings_->calcPeriod;
    next_ += period * ((state.now - next_) / period + 1 + static_cast<std::int64_t>(waiting / jobsPerPeriod));
    if (settings_->fairShareWeight == 0) {
        return;
    }
    if (settings_->halfLife > Duration{}) {
        fairShare_.decay(std::exp2(-toSeconds(state.now - calculated_) / toSeconds(settings_->halfLife)));
    }
    calculated_ = state.now;
    state.visits += charges_.size();
    for (Charge& charge : std::views::values(charges_)) {
        accrue(charge, state.now);
    }
    if (settings_->hasFlag("NO_FAIR_TREE")) {
        fairShare_.applyClassicFormula(settings_->dampening);
    } else {
        fairShare_.rankByFairTree();
    }
}

} // namespace signalbox::slurm_model
