#include "core/strategy/batch/usage_limits.h"

#include "core/strategy/batch/job_rules.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

using Scope = UsageLimit::Scope;
using Counted = UsageLimit::Counted;

} // namespace

double countedAmount(Counted counted, const Resources& held, std::size_t nodes) {
    switch (counted) {
    case Counted::Cpus:
        return held.cpus.value();
    case Counted::Gpus:
        return held.gpus.value();
    case Counted::Memory:
        return held.memory.value();
    case Counted::Nodes:
        return static_cast<double>(std::max<std::size_t>(nodes, 1));
    case Counted::Jobs:
        break;
    }
    return 1;
}

bool UsageLimits::applyIn(const State& state) {
    const ClusterRules& rules = state.catalog->rules();
    return !state.live && (!rules.qos.empty() || !rules.associations.empty());
}

/// Of the limits of one kind, only the first in the order of precedence binds; but where that is an association's limit
/// on its group, so does that of each account above it.
const std::vector<UsageLimits::BindingLimit>& UsageLimits::limitsOf(const State& state, const Task& task) const {
    const std::tuple key(task.jobClass, task.user, task.partition);
    if (const auto found = limits_->find(key); found != limits_->end()) {
        return found->second;
    }
    const JobRules rules(*state.catalog, task);
    std::vector<BindingLimit>& binding = limits_.edit()[key];
    const auto add = [&](const UsageLimit& limit, WaitCause cause) {
        const bool ofAssociation = cause == WaitCause::AccountLimit;
        const auto overrides = [&](const BindingLimit& earlier) {
            const bool addUp = ofAssociation && earlier.cause == cause && limit.scope == Scope::Group;
            return earlier.limit->scope == limit.scope && earlier.limit->counted == limit.counted && !addUp;
        };
        // An association's limit for each user is counted apart in each account below it.
        const bool byUser = limit.scope == Scope::PerUser;
        const bool byAccount = limit.scope == Scope::PerAccount || (byUser && ofAssociation);
        if (std::ranges::none_of(binding, overrides)) {
            binding.push_back(
                {&limit, cause, fmt::format("{}|{}", byUser ? rules.user : "", byAccount ? rules.account : "")});
        }
    };
    const bool ownFirst = rules.qos != nullptr && rules.qos->overridesPartition;
    for (const Qos* qos : {ownFirst ? rules.qos : rules.partitionQos, ownFirst ? rules.partitionQos : rules.qos}) {
        for (const UsageLimit& limit : qos != nullptr ? qos->limits : std::span<const UsageLimit>()) {
            add(limit, WaitCause::QosLimit);
        }
    }
    for (const Association* association : rules.associations) {
        for (const UsageLimit& limit : association->limits) {
            add(limit, WaitCause::AccountLimit);
        }
    }
    return binding;
}

bool UsageLimits::neverAllow(const State& state, const Task& task) const {
    return applyIn(state) && std::ranges::any_of(limitsOf(state, task), [&](const BindingLimit& binding) {
               return countedAmount(binding.limit->counted, task.request, task.nodes) > binding.limit->most;
           });
}

UsageLimits::Counters UsageLimits::countersOf(const State& state, const Task& task) {
    Counters counters;
    if (!applyIn(state)) {
        return counters;
    }
    for (const auto& [limit, cause, subject] : limitsOf(state, task)) {
        if (limit->scope == Scope::PerJob) {
            continue;
        }
        const std::pair key(limit, subject);
        if (!counterIds_->contains(key)) {
            counterIds_.edit()[key] = counters_.add({.limit = *limit, .cause = cause});
        }
        counters.push_back(counterIds_->at(key));
    }
    return counters;
}

LimitCounterId UsageLimits::exceeded(const Counters& counters, const Task& task, const Allocation* allocation) const {
    for (const LimitCounterId id : counters) {
        const Counter& counter = counters_[id];
        double more = 0;
        if (counter.limit.counted != Counted::Nodes) {
            more = countedAmount(counter.limit.counted, task.request, task.nodes);
        } else if (allocation != nullptr) {
            more = static_cast<double>(std::ranges::count_if(
                allocation->shares, [&](const Share& share) { return !counter.jobsOnNode.contains(share.node); }));
        }
        // With nothing running, a job that neverAllow() let through must start, whatever nodes it turns out to need.
        if (more > 0 && counter.used > 0 && counter.used + more > counter.limit.most) {
            return id;
        }
    }
    return {};
}

void UsageLimits::adjust(const Counters& counters, const Allocation& allocation, int sign) {
    for (const LimitCounterId id : counters) {
        Counter& counter = counters_[id];
        counter.refunds += sign < 0 ? 1 : 0;
        if (counter.limit.counted != Counted::Nodes) {
            // Rounded, so that fractions of a CPU leave nothing behind.
            constexpr double steps = 1000;
            const double amount = countedAmount(counter.limit.counted, allocation.held(), 0);
            counter.used = std::round((counter.used + sign * amount) * steps) / steps;
            continue;
        }
        for (const Share& share : allocation.shares) {
            counter.jobsOnNode[share.node] += sign;
            if (counter.jobsOnNode[share.node] == 0) {
                counter.jobsOnNode.erase(share.node);
            }
        }
        counter.used = static_cast<double>(counter.jobsOnNode.size());
    }
}

} // namespace signalbox
