#include "core/strategy/batch/binding_limits.h"

#include "core/strategy/batch/job_rules.h"

#include <fmt/format.h>

namespace signalbox {

/// Of the limits of one kind, only the first in the order of precedence binds; but where that is an association's limit
/// on its group, so does that of each account above it.
std::vector<JobLimit> limitsBinding(const Catalog& catalog, const Task& task) {
    using enum UsageLimit::Scope;
    const JobRules rules(catalog, task);
    std::vector<JobLimit> binding;
    const auto add = [&](const UsageLimit& limit, bool ofQos, std::string_view owner) {
        const auto overrides = [&](const JobLimit& earlier) {
            const bool addUp = !ofQos && !earlier.ofQos && limit.scope == Group;
            return earlier.limit->scope == limit.scope && earlier.limit->counted == limit.counted && !addUp;
        };
        // An association's limit for each user is counted apart in each account below it.
        const bool byUser = limit.scope == PerUser;
        const bool byAccount = limit.scope == PerAccount || (byUser && !ofQos);
        if (std::ranges::none_of(binding, overrides)) {
            binding.push_back(
                {&limit, ofQos, owner, fmt::format("{}|{}", byUser ? rules.user : "", byAccount ? rules.account : "")});
        }
    };
    const bool ownFirst = rules.qos != nullptr && rules.qos->overridesPartition;
    for (const Qos* qos : {ownFirst ? rules.qos : rules.partitionQos, ownFirst ? rules.partitionQos : rules.qos}) {
        for (const UsageLimit& limit : qos != nullptr ? qos->limits : std::span<const UsageLimit>()) {
            add(limit, true, qos->name);
        }
    }
    for (const Association* association : rules.associations) {
        for (const UsageLimit& limit : association->limits) {
            add(limit, false, association->account);
        }
    }
    return binding;
}

} // namespace signalbox
