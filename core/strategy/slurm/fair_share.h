#pragma once

#include "core/model/cluster_rules.h"
#include "core/model/copy_on_write.h"
#include "core/model/ids.h"

#include <map>

namespace signalbox::slurm_model {

using AssociationId = Id<struct AssociationTag>;

/// The tree of accounts and users, with what each has used, and the fair-share factor that follows from it.
class FairShare {
public:
    explicit FairShare(const ClusterRules& rules = {});

    /// One that the rules lack is added, with one share, and with the best factor until the next calculation.
    AssociationId associationOf(std::string_view account, std::string_view user, std::string_view partition);

    void addUsage(AssociationId association, double usage);
    void decay(double kept);

    /// Fair Tree: users are ranked by a walk that takes the children of each account in order of shares over usage.
    void rankByFairTree();
    /// The classic formula, 2^(-usage / shares / dampening).
    void applyClassicFormula(double dampening);
    /// From 0 to 1, as last calculated.
    [[nodiscard]] double factor(AssociationId association) const { return standings_[association].factor; }

private:
    struct Member {
        AssociationId parent; ///< The nearest account above it that has shares of its own.
        std::optional<double> shares;
        bool isUser = false;
        std::vector<AssociationId> children;
        double sharesOfChildren = 0;
    };
    struct Tree {
        IdVector<AssociationId, Member> members;
        std::map<std::tuple<std::string, std::string, std::string>, AssociationId>
            byName; ///< Account, user, partition.
        std::size_t users = 0;
    };
    struct Standing {
        double usage = 0;
        double factor = 1;
    };
    struct Ranking {
        std::size_t rank = 0; ///< Of the last user.
        std::size_t unranked = 0;
    };

    AssociationId add(AssociationId parent, const Association& association);
    AssociationId accountNamed(const std::string& name, const std::map<std::string, const Association*>& declared,
                               std::size_t depth);
    [[nodiscard]] double levelFairShare(AssociationId id) const;
    void rankAmong(const std::vector<AssociationId>& siblings, bool tiedWithLast, Ranking& ranking);

    static constexpr AssociationId root{0};
    CopyOnWrite<Tree> tree_;
    IdVector<AssociationId, Standing> standings_;
};

} // namespace signalbox::slurm_model
