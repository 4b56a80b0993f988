#include "core/strategy/batch/job_rules.h"

namespace signalbox {
namespace {

template <typename Entry>
const Entry* entryNamed(const std::vector<Entry>& entries, std::string_view name) {
    const auto found = std::ranges::find(entries, name, &Entry::name);
    return found == entries.end() || name.empty() ? nullptr : &*found;
}

} // namespace

JobRules::JobRules(const Catalog& catalog, const Task& task) : account(catalog[task.jobClass].account) {
    const ClusterRules& rules = catalog.rules();
    const std::string_view partitionName = task.partition ? catalog.partitions()[task.partition] : std::string_view();
    user = task.user ? catalog.users()[task.user] : user;
    partition = entryNamed(rules.partitions, partitionName);
    partitionQos = partition != nullptr ? entryNamed(rules.qos, partition->qos) : nullptr;

    const Association* own = nullptr;
    for (const Association& entry : rules.associations) {
        const bool fits = !user.empty() && entry.user == user && (account.empty() || entry.account == account);
        if (fits && (entry.partition.empty() ? own == nullptr : entry.partition == partitionName)) {
            own = &entry;
        }
    }
    if (own != nullptr) {
        account = associations.emplace_back(own)->account;
    }
    for (std::string_view name = account; !name.empty();) {
        const auto above = std::ranges::find_if(
            rules.associations, [&](const Association& entry) { return entry.user.empty() && entry.account == name; });
        // A file that was edited by hand may have accounts in a circle.
        if (above == rules.associations.end() || std::ranges::count(associations, &*above) > 0) {
            break;
        }
        name = associations.emplace_back(&*above)->parent;
    }

    std::string_view qosName = catalog[task.jobClass].qos;
    for (const Association* association : associations) {
        qosName = qosName.empty() ? association->defaultQos : qosName;
    }
    qos = entryNamed(rules.qos, qosName.empty() ? "normal" : qosName);
}

} // namespace signalbox
