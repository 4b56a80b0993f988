#include "core/formats/clusters/slurm_accounts.h"

#include "core/formats/clusters/slurm_site.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace signalbox::formats {
namespace {

using Scope = UsageLimit::Scope;
using Counted = UsageLimit::Counted;

struct LimitColumn {
    std::string_view keys;
    Scope scope;
    std::optional<Counted> counted; ///< None for a list of trackable resources.
};

/// Versions before 15.08 have a column for each resource.
constexpr std::array<LimitColumn, 14> limitColumns{{
    {"grptres", Scope::Group, {}},
    {"grpjobs", Scope::Group, Counted::Jobs},
    {"grpcpus", Scope::Group, Counted::Cpus},
    {"grpnodes", Scope::Group, Counted::Nodes},
    {"grpmem grpmemory", Scope::Group, Counted::Memory},
    {"maxtres maxtresperjob maxtrespj", Scope::PerJob, {}},
    {"maxcpus maxcpusperjob", Scope::PerJob, Counted::Cpus},
    {"maxnodes maxnodesperjob", Scope::PerJob, Counted::Nodes},
    {"maxtrespu maxtresperuser", Scope::PerUser, {}},
    {"maxjobspu maxjobsperuser maxjobs", Scope::PerUser, Counted::Jobs},
    {"maxcpuspu maxcpusperuser", Scope::PerUser, Counted::Cpus},
    {"maxnodespu maxnodesperuser", Scope::PerUser, Counted::Nodes},
    {"maxtrespa maxtresperaccount", Scope::PerAccount, {}},
    {"maxjobspa maxjobsperaccount", Scope::PerAccount, Counted::Jobs},
}};

constexpr std::string_view unmodelledLimits =
    "GrpTRESMins GrpTRESRunMins GrpCPUMins GrpCPURunMins GrpSubmit GrpWall GrpJobsAccrue MaxTRESPerNode MaxTRESMins "
    "MaxCPUMins MaxTRESRunMinsPA MaxTRESRunMinsPU MaxWall MaxSubmit MaxSubmitPU MaxSubmitPA MaxJobsAccrue "
    "MaxJobsAccruePU MaxJobsAccruePA MinTRES MinPrioThres UsageThres LimitFactor";

/// Gathers what is not modelled, to give a phrase for each kind of thing and not for each owner.
class UnmodelledList {
public:
    void add(const std::string& what, std::string owner) { owners_[what].push_back(std::move(owner)); }

    void addTo(ClusterRules& rules, std::string_view ownerKind) const {
        constexpr std::size_t mostNamed = 4;
        for (const auto& [what, owners] : owners_) {
            const std::size_t named = std::min(owners.size(), mostNamed);
            rules.unmodelled.push_back(
                fmt::format("{} of the {} {}{}", what, ownerKind, fmt::join(std::span(owners).first(named), ", "),
                            named < owners.size() ? fmt::format(" and {} more", owners.size() - named) : ""));
        }
    }

private:
    std::map<std::string, std::vector<std::string>> owners_;
};

std::optional<Counted> countedNamed(std::string_view resource) {
    static const std::map<std::string_view, Counted> known{
        {"cpu", Counted::Cpus}, {"node", Counted::Nodes}, {"gres/gpu", Counted::Gpus}, {"mem", Counted::Memory}};
    const auto found = known.find(resource);
    return found == known.end() ? std::nullopt : std::optional(found->second);
}

/// Slurm shortens large counts too, as "2K".
std::optional<double> limitAmount(Counted counted, std::string_view text) {
    const std::optional<Bytes> amount = parseBytes(text, counted == Counted::Memory ? mebibytes(1) : Bytes(1));
    return amount ? std::optional(amount->value()) : std::nullopt;
}

std::vector<UsageLimit> limitsIn(const SlurmRecord& row, const std::string& owner, UnmodelledList& unmodelled) {
    std::vector<UsageLimit> limits;
    for (const LimitColumn& column : limitColumns) {
        for (const std::string_view item : split(row[column.keys], ",")) {
            const std::string_view resource = item.substr(0, item.find('='));
            const std::string_view value = item.substr(item.find('=') + 1);
            const std::optional<Counted> counted = column.counted ? column.counted : countedNamed(resource);
            if (value == "-1") {
                continue;
            }
            const std::optional<double> most = limitAmount(counted.value_or(Counted::Jobs), value);
            if (!most || item.contains('=') == column.counted.has_value()) {
                row.refuse(column.keys, "a limit", "Write a count as 4, and resources as cpu=16,mem=64G.");
            }
            if (counted) {
                limits.push_back({column.scope, *counted, *most});
            } else {
                unmodelled.add(fmt::format("The limit on {}", resource), owner);
            }
        }
    }
    for (const std::string_view name : split(unmodelledLimits, " ")) {
        if (!row[lower(name)].empty()) {
            unmodelled.add(std::string(name), owner);
        }
    }
    return limits;
}

/// Leaves the rows of one cluster.
void chooseCluster(std::vector<SlurmRecord>& rows, std::string_view wanted, const Source& source, LoadNotes& notes) {
    std::set<std::string> clusters;
    for (const SlurmRecord& row : rows) {
        clusters.insert(lower(row["cluster"]));
    }
    if (clusters.size() < 2) {
        return;
    }
    const std::string chosen = lower(clusters.contains(lower(wanted)) ? wanted : rows.front()["cluster"]);
    if (chosen != lower(wanted)) {
        notes.warn(source.at(), fmt::format("it has the accounts of {} clusters, and those of {} were taken. Remove "
                                            "the rows of the others to choose.",
                                            clusters.size(), shown(chosen)));
    }
    std::erase_if(rows, [&](const SlurmRecord& row) { return lower(row["cluster"]) != chosen; });
}

} // namespace

void addQos(const Source& source, bool enforced, ClusterRules& rules) {
    UnmodelledList unmodelled;
    for (const SlurmRecord& row : sacctmgrRecords(source, "name")) {
        Qos qos{.name = std::string(row["name"]),
                .priority = row.number("priority").value_or(0),
                .usageFactor = row.number("usagefactor").value_or(1),
                .preempts = textsOf(split(row["preempt"], ",")),
                .preemptMode = preemptModeOf(row["preemptmode"])};
        if (enforced) {
            qos.limits = limitsIn(row, qos.name, unmodelled);
        }
        for (const std::string_view flag : split(row["flags"], ",")) {
            if (isOneOf(lower(flag), "overpartqos")) {
                qos.overridesPartition = true;
            } else if (lower(flag) != "denyonlimit") { // The jobs that it refused are in no log.
                unmodelled.add(fmt::format("The flag {}", flag), qos.name);
            }
        }
        if (!isModelledPreemption(row["preemptmode"])) {
            unmodelled.add(fmt::format("PreemptMode={}", row["preemptmode"]), qos.name);
        }
        for (const char* name : {"GraceTime", "PreemptExemptTime"}) {
            if (!saysNoRule(row[lower(name)])) {
                unmodelled.add(name, qos.name);
            }
        }
        rules.qos.push_back(std::move(qos));
    }
    unmodelled.addTo(rules, "QOS");
}

void addAssociations(const Source& source, bool enforced, std::string_view cluster, ClusterRules& rules,
                     LoadNotes& notes) {
    constexpr std::string_view parentKeys = "parentname parname";
    constexpr std::string_view shareKeys = "share shares fairshare";
    std::vector<SlurmRecord> rows = sacctmgrRecords(source, "account");
    chooseCluster(rows, cluster, source, notes);
    if (!rows.empty() && !rows.front().has(parentKeys)) {
        notes.warn(source.at(), "it has no column ParentName, so every account was put directly below the root.");
    }
    UnmodelledList unmodelled;
    for (const SlurmRecord& row : rows) {
        Association association{.account = std::string(row["account"]),
                                .user = std::string(row["user"]),
                                .partition = std::string(row["partition"]),
                                .defaultQos = std::string(row["defqos defaultqos"])};
        if (association.user.empty() && association.account != "root") {
            association.parent = row[parentKeys].empty() ? "root" : row[parentKeys];
        }
        // Some versions print "parent" as the number that stands for it.
        if (isOneOf(lower(row[shareKeys]), "parent 2147483647")) {
            association.shares.reset();
        } else {
            association.shares = row.number(shareKeys).value_or(1);
        }
        if (enforced) {
            const std::string owner =
                fmt::format("{}{}{}", association.account, association.user.empty() ? "" : "/", association.user);
            association.limits = limitsIn(row, owner, unmodelled);
        }
        rules.associations.push_back(std::move(association));
    }
    unmodelled.addTo(rules, "association");
}

} // namespace signalbox::formats
