#include "core/formats/changes/changes.h"
#include "core/formats/changes/relative.h"
#include "core/formats/native/values.h"
#include "core/formats/text/strings.h"
#include "core/model/advice.h"

#include <fmt/format.h>

#include <set>

namespace signalbox::formats {
namespace {

/// A part of a limit's key, and the same for people.
struct LimitWord {
    std::string_view key;
    std::string_view phrase;
};

/// In the order of UsageLimit::Counted and UsageLimit::Scope.
constexpr std::array<LimitWord, 5> countedWords{
    {{"jobs", "running jobs"}, {"cpus", "CPUs"}, {"nodes", "nodes"}, {"gpus", "GPUs"}, {"memory", "memory"}}};
constexpr std::array<LimitWord, 4> scopeWords{
    {{"", ""}, {"_per_user", " per user"}, {"_per_account", " per account"}, {"_per_job", " per job"}}};

constexpr LimitWord qosHolder{"qos", "in the QOS"};
constexpr LimitWord accountHolder{"accounts", "in the account"};
constexpr LimitWord userHolder{"users", "for the user"};

std::string limitText(const UsageLimit& limit, std::string_view LimitWord::* part) {
    return fmt::format("{}{}", countedWords.at(static_cast<std::size_t>(limit.counted)).*part,
                       scopeWords.at(static_cast<std::size_t>(limit.scope)).*part);
}

UsageLimit limitNamed(std::string_view name) {
    std::vector<std::string> names;
    for (std::size_t scope = 0; scope < scopeWords.size(); ++scope) {
        for (std::size_t counted = 0; counted < countedWords.size(); ++counted) {
            const UsageLimit limit{static_cast<UsageLimit::Scope>(scope), static_cast<UsageLimit::Counted>(counted)};
            if (keyOf(names.emplace_back(limitText(limit, &LimitWord::key))) == keyOf(name)) {
                return limit;
            }
        }
    }
    throw InputError(fmt::format("there is no limit named {}", shown(name)), suggestNames(name, names));
}

/// The accounts' own associations, by name.
class AccountTree {
public:
    explicit AccountTree(const ClusterRules& rules) : depthBound_(rules.associations.size()) {
        for (const Association& association : rules.associations) {
            if (association.user.empty()) {
                accounts_.emplace(association.account, &association);
            }
        }
    }

    /// Whether the limit is handed down to the association: by `account` if that is given, else by any. Slurm lists
    /// an inherited limit with every association that it reaches.
    [[nodiscard]] bool inherits(const Association& association, const UsageLimit& limit,
                                std::string_view account = {}) const {
        const Association* above = limit.scope == UsageLimit::Scope::Group ? nullptr : parentOf(association);
        for (std::size_t depth = 0; depth < depthBound_; ++depth, above = parentOf(*above)) {
            if (above == nullptr || std::ranges::count(above->limits, limit) == 0) {
                return false;
            }
            if (account.empty() || above->account == account) {
                return true;
            }
        }
        return false;
    }

private:
    [[nodiscard]] const Association* parentOf(const Association& association) const {
        const auto found = accounts_.find(association.user.empty() ? association.parent : association.account);
        return found == accounts_.end() ? nullptr : found->second;
    }

    std::map<std::string, const Association*> accounts_;
    std::size_t depthBound_; ///< A damaged file may have a circle of parents.
};

auto findLike(auto& limits, const UsageLimit& like) {
    return std::ranges::find_if(
        limits, [&](const UsageLimit& limit) { return limit.scope == like.scope && limit.counted == like.counted; });
}

void setAmong(std::vector<UsageLimit>& limits, UsageLimit limit, std::string_view key, std::string_view value) {
    const bool memory = limit.counted == UsageLimit::Counted::Memory;
    const auto present = findLike(limits, limit);
    if (value.empty() || isOneOf(lower(value), "none unlimited")) {
        limits.erase(present, present == limits.end() ? present : std::next(present));
        return;
    }
    const Quantity now{memory ? QuantityKind::Memory : QuantityKind::Whole,
                       present == limits.end() ? std::nullopt : std::optional(present->most)};
    Node node = Node::scalar(isRelative(value) ? changedBy(now, key, value) : std::string(value));
    node.key = key;
    limit.most = memory ? memoryFrom(node).value() : static_cast<double>(wholeFrom(node, 0, UINT32_MAX));
    (present == limits.end() ? limits.emplace_back() : *present) = limit;
}

} // namespace

std::vector<NamedLimit> limitsOf(const ClusterRules& rules) {
    std::vector<NamedLimit> named;
    std::set<std::string> keys;
    const auto add = [&](const LimitWord& holder, const std::string& name, const UsageLimit& limit) {
        const std::string key = fmt::format("{}.{}.{}", holder.key, name, limitText(limit, &LimitWord::key));
        if (keys.insert(key).second) {
            named.push_back(
                {key, fmt::format("{} {} {}", limitText(limit, &LimitWord::phrase), holder.phrase, name), limit});
        }
    };
    for (const Qos& qos : rules.qos) {
        std::ranges::for_each(qos.limits, [&](const UsageLimit& limit) { add(qosHolder, qos.name, limit); });
    }
    const AccountTree tree(rules);
    for (const Association& association : rules.associations) {
        const bool ofUser = !association.user.empty();
        for (const UsageLimit& limit : association.limits) {
            if (!tree.inherits(association, limit)) {
                add(ofUser ? userHolder : accountHolder, ofUser ? association.user : association.account, limit);
            }
        }
    }
    return named;
}

bool isLimitKey(std::string_view key) {
    const std::string_view holder = key.substr(0, key.find('.'));
    return key.contains('.') && (holder == qosHolder.key || holder == accountHolder.key || holder == userHolder.key);
}

void setLimit(Scenario& scenario, std::string_view key, std::string_view value) {
    const std::size_t first = key.find('.');
    const std::size_t last = key.rfind('.');
    const std::string_view holder = key.substr(0, first);
    if (first == last) {
        throw InputError(fmt::format("the key {} names no limit", shown(key)),
                         fmt::format("Write {0}.NAME.LIMIT, as in {0}.NAME.jobs_per_user.", holder));
    }
    const std::string_view name = key.substr(first + 1, last - first - 1);
    const UsageLimit limit = limitNamed(key.substr(last + 1));
    const auto rules = std::make_shared<ClusterRules>(*scenario.rules);
    std::set<std::string> names;
    if (holder == qosHolder.key) {
        for (Qos& qos : rules->qos) {
            if (*names.insert(qos.name).first == name) {
                setAmong(qos.limits, limit, key, value);
            }
        }
    } else {
        const AccountTree tree(*scenario.rules);
        const bool ofUser = holder == userHolder.key;
        for (Association& association : rules->associations) {
            const bool named = association.user.empty() != ofUser &&
                               *names.insert(ofUser ? association.user : association.account).first == name;
            const auto own = findLike(association.limits, limit);
            if (named || (!ofUser && own != association.limits.end() && tree.inherits(association, *own, name))) {
                setAmong(association.limits, limit, key, value);
            }
        }
    }
    if (!names.contains(std::string(name))) {
        const std::string_view noun = holder == qosHolder.key ? "QOS" : holder.substr(0, holder.size() - 1);
        throw InputError(fmt::format("the cluster has no {} named {}", noun, shown(name)),
                         names.empty()
                             ? fmt::format("Limits come from a cluster export, {}.", advise(Advice::CollectLimits))
                             : suggestNames(name, textsOf(names)));
    }
    scenario.rules = rules;
}

} // namespace signalbox::formats
