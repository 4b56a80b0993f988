#include "core/strategy/batch/usage_limits.h"

#include "core/strategy/batch/binding_limits.h"

namespace signalbox {
namespace {

using Scope = UsageLimit::Scope;
using Counted = UsageLimit::Counted;

} // namespace

bool UsageLimits::applyIn(const State& state) {
    const ClusterRules& rules = state.catalog->rules();
    return !state.live && (!rules.qos.empty() || !rules.associations.empty());
}

const std::vector<UsageLimits::BindingLimit>& UsageLimits::limitsOf(const State& state, const Task& task) const {
    const std::tuple key(task.jobClass, task.user, task.partition);
    if (const auto found = limits_->find(key); found != limits_->end()) {
        return found->second;
    }
    std::vector<BindingLimit>& binding = limits_.edit()[key];
    for (JobLimit& found : limitsBinding(*state.catalog, task)) {
        binding.push_back(
            {found.limit, found.ofQos ? WaitCause::QosLimit : WaitCause::AccountLimit, std::move(found.subject)});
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
