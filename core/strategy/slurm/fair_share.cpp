#include "core/strategy/slurm/fair_share.h"

namespace signalbox::slurm_model {

FairShare::FairShare(const ClusterRules& rules) {
    add({}, {.account = "root"});
    std::map<std::string, const Association*> accounts;
    for (const Association& association : rules.associations) {
        if (association.user.empty()) {
            accounts.emplace(association.account, &association);
        }
    }
    for (const Association& association : rules.associations) {
        const AssociationId account = accountNamed(association.account, accounts, 0);
        if (!association.user.empty()) {
            add(account, association);
        }
    }
}

AssociationId FairShare::add(AssociationId parent, const Association& association) {
    Tree& tree = tree_.edit();
    const auto [entry, added] =
        tree.byName.try_emplace({association.account, association.user, association.partition}, tree.members.size());
    if (!added) {
        return entry->second;
    }
    if (parent && !tree.members[parent].shares) {
        parent = tree.members[parent].parent;
    }
    const bool isUser = !association.user.empty();
    tree.members.add({.parent = parent, .shares = association.shares, .isUser = isUser});
    standings_.emplace_back();
    tree.users += isUser ? 1 : 0;
    if (parent && (isUser || association.shares)) {
        tree.members[parent].children.push_back(entry->second);
        tree.members[parent].sharesOfChildren += association.shares.value_or(0);
    }
    return entry->second;
}

AssociationId FairShare::accountNamed(const std::string& name,
                                      const std::map<std::string, const Association*>& declared, std::size_t depth) {
    constexpr std::size_t deepest = 100; // A file that was edited by hand may have accounts in a circle.
    if (name.empty() || depth > deepest) {
        return root;
    }
    if (const auto known = tree_->byName.find({name, "", ""}); known != tree_->byName.end()) {
        return known->second;
    }
    const auto found = declared.find(name);
    if (found == declared.end()) {
        return add(root, {.account = name});
    }
    return add(accountNamed(found->second->parent, declared, depth + 1),
               {.account = name, .shares = found->second->shares});
}

AssociationId FairShare::associationOf(std::string_view account, std::string_view user, std::string_view partition) {
    const Association own{.account = std::string(account), .user = std::string(user.empty() ? "?" : user)};
    for (const std::string_view within : {partition, std::string_view()}) {
        if (const auto known = tree_->byName.find({own.account, own.user, std::string(within)});
            known != tree_->byName.end()) {
            return known->second;
        }
    }
    return add(accountNamed(own.account, {}, 0), own);
}

void FairShare::addUsage(AssociationId association, double usage) {
    for (; association; association = tree_->members[association].parent) {
        standings_[association].usage += usage;
    }
}

void FairShare::decay(double kept) {
    for (Standing& standing : standings_) {
        standing.usage *= kept;
    }
}

double FairShare::levelFairShare(AssociationId id) const {
    const Member& member = tree_->members[id];
    if (member.shares == 0.0) {
        return 0;
    }
    if (!member.shares || standings_[id].usage <= 0) {
        return std::numeric_limits<double>::infinity();
    }
    return *member.shares / tree_->members[member.parent].sharesOfChildren /
           (standings_[id].usage / standings_[member.parent].usage);
}

void FairShare::rankByFairTree() {
    Ranking ranking{tree_->users, tree_->users};
    rankAmong(tree_->members[root].children, false, ranking);
}

/// Users that tie have one rank. The children of accounts that tie are ranked as one family, and the first of them ties
/// with a user that their account tied with.
void FairShare::rankAmong(const std::vector<AssociationId>& siblings, bool tiedWithLast, Ranking& ranking) {
    std::vector<std::pair<double, AssociationId>> order;
    std::ranges::transform(siblings, std::back_inserter(order),
                           [&](AssociationId id) { return std::pair(levelFairShare(id), id); });
    std::ranges::stable_sort(order, std::greater(), [&](const auto& entry) {
        return std::pair(entry.first, tree_->members[entry.second].isUser);
    });
    for (std::size_t i = 0; i < order.size();) {
        const auto [level, id] = order[i];
        const bool tied = i == 0 ? tiedWithLast : order[i - 1].first == level;
        if (tree_->members[id].isUser) {
            ranking.rank = tied ? ranking.rank : ranking.unranked;
            --ranking.unranked;
            standings_[id].factor = static_cast<double>(ranking.rank) / static_cast<double>(tree_->users);
            ++i;
            continue;
        }
        std::vector<AssociationId> family;
        for (; i < order.size() && order[i].first == level; ++i) {
            std::ranges::copy(tree_->members[order[i].second].children, std::back_inserter(family));
        }
        rankAmong(family, tied, ranking);
    }
}

void FairShare::applyClassicFormula(double dampening) {
    struct Effective {
        double shares = 1;
        double usage = 0;
    };
    IdVector<AssociationId, Effective> effective(standings_.size());
    const double total = standings_[root].usage;
    // An account comes before its members.
    for (const AssociationId id : standings_.ids() | std::views::drop(1)) {
        const Member& member = tree_->members[id];
        const Effective above = effective[member.parent];
        const double among = tree_->members[member.parent].sharesOfChildren;
        const double part = among > 0 ? member.shares.value_or(0) / among : 0;
        const double own = total > 0 ? standings_[id].usage / total : 0;
        effective[id] = member.shares ? Effective{above.shares * part,
                                                  member.parent == root ? own : std::lerp(own, above.usage, part)}
                                      : above;
        standings_[id].factor =
            effective[id].shares > 0 ? std::exp2(-effective[id].usage / effective[id].shares / dampening) : 0;
    }
}

} // namespace signalbox::slurm_model
