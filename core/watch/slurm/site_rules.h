#pragma once

#include "core/collect/slurm_client.h"
#include "core/formats/clusters/slurm_site.h"
#include "core/model/watch_log.h"

namespace signalbox::polling {

/// The output of a call that succeeded. Throws InputError if it is not text.
std::optional<formats::Source> outputOf(const collect::SlurmCall& call);

/// What changes seldom, and so is asked for only now and then. Where a call fails, what was known stays.
class SiteRules {
public:
    /// It begins with the QOS and associations that an earlier process knew.
    explicit SiteRules(const ClusterRules& earlier)
        : accounts_{.qos = earlier.qos, .associations = earlier.associations} {}

    // These two throw InputError for an answer that makes no sense.
    void takeConfig(const collect::SlurmCall& call);
    void takePartitions(const collect::SlurmCall& call);
    void takeAccounts(const collect::SlurmCall& qos, const collect::SlurmCall& associations);

    /// Its options and partitions.
    [[nodiscard]] const formats::SlurmSite& site() const { return site_; }
    /// Its QOS and associations, and which of their limits are not modelled.
    [[nodiscard]] const ClusterRules& accounts() const { return accounts_; }
    [[nodiscard]] std::vector<PartitionStatus> partitionStatus() const;

    [[nodiscard]] std::string_view name() const { return site_.option("clustername"); }
    /// True if PrivateData has this word.
    [[nodiscard]] bool hides(std::string_view what) const { return site_.optionHas("privatedata", what); }
    /// True unless it is known to have none.
    [[nodiscard]] bool hasAccounting() const;
    /// For how long the controller remembers a job that has ended.
    [[nodiscard]] Duration jobMemory() const;

private:
    formats::SlurmSite site_;
    ClusterRules accounts_;
};

} // namespace signalbox::polling
