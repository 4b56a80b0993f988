#include "core/watch/slurm/site_rules.h"

#include "core/formats/clusters/slurm_accounts.h"

namespace signalbox::polling {
namespace {

using namespace formats;

/// 0 for UNLIMITED, and for anything else that is no number.
double plainNumber(std::string_view text) {
    return std::min(quickNumber(text.substr(0, text.find(' '))).value_or(0), limits::processors);
}

std::vector<std::string> namesIn(std::string_view list) {
    return textsOf(split(list == "ALL" ? "" : list, ","));
}

} // namespace

std::optional<Source> outputOf(const collect::SlurmCall& call) {
    return call.succeeded() ? std::optional(Source::fromBytes(call.answer->out, call.words.front())) : std::nullopt;
}

void SiteRules::takeConfig(const collect::SlurmCall& call) {
    if (const std::optional<Source> source = outputOf(call)) {
        site_.options = siteShownByScontrol(*source).options;
    }
}

void SiteRules::takePartitions(const collect::SlurmCall& call) {
    if (const std::optional<Source> source = outputOf(call)) {
        site_.partitions = scontrolRecords(*source, "PartitionName");
    }
}

void SiteRules::takeAccounts(const collect::SlurmCall& qos, const collect::SlurmCall& associations) {
    ClusterRules read;
    LoadNotes unheard;
    const auto take = [](const collect::SlurmCall& call, const std::function<void(const Source&)>& add) {
        try {
            if (const std::optional<Source> source = outputOf(call)) {
                add(*source);
            }
            return call.succeeded();
        } catch (const InputError&) {
            return false;
        }
    };
    if (!take(qos, [&](const Source& source) { addQos(source, enforcesLimits(site_), read); })) {
        read.qos = accounts_.qos;
    }
    if (!take(associations,
              [&](const Source& source) { addAssociations(source, enforcesLimits(site_), name(), read, unheard); })) {
        read.associations = accounts_.associations;
    }
    accounts_ = std::move(read);
}

std::vector<PartitionStatus> SiteRules::partitionStatus() const {
    std::vector<PartitionStatus> all;
    for (const SlurmRecord& partition : site_.partitions) {
        PartitionStatus status{.name = std::string(partition["partitionname"]),
                               .mostNodes = static_cast<std::uint32_t>(plainNumber(partition["maxnodes"])),
                               .memoryPerCpu = mebibytes(plainNumber(partition["defmempercpu"])),
                               .memoryPerNode = mebibytes(plainNumber(partition["defmempernode"])),
                               .allowedAccounts = namesIn(partition["allowaccounts"]),
                               .deniedAccounts = namesIn(partition["denyaccounts"]),
                               .allowedQos = namesIn(partition["allowqos"]),
                               .deniedQos = namesIn(partition["denyqos"])};
        if (partition.has("state")) {
            status.state = partition["state"];
        }
        if (status.memoryPerCpu == Bytes() && status.memoryPerNode == Bytes()) {
            status.memoryPerCpu = mebibytes(plainNumber(site_.option("defmempercpu")));
            status.memoryPerNode = mebibytes(plainNumber(site_.option("defmempernode")));
        }
        all.push_back(std::move(status));
    }
    return all;
}

bool SiteRules::hasAccounting() const {
    constexpr std::string_view option = "accountingstoragetype";
    return !site_.options.contains(option) || !saysNoRule(site_.option(option));
}

Duration SiteRules::jobMemory() const {
    constexpr double slurmsDefault = 300;
    const double seconds = site_.options.contains("minjobage") ? plainNumber(site_.option("minjobage")) : slurmsDefault;
    return seconds > 0 ? fromSeconds(seconds) : forever;
}

} // namespace signalbox::polling
