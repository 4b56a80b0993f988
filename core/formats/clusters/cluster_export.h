#pragma once

#include "core/formats/clusters/slurm_site.h"

namespace signalbox::formats {

/// A folder of the output of Slurm's commands: a log, and the cluster that it ran on.
class ClusterExport {
public:
    /// True for a folder with a log, or with a description of nodes.
    static bool isAt(const std::filesystem::path& path);
    static FormatInfo format();

    /// Throws InputError.
    explicit ClusterExport(std::filesystem::path folder);

    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
    /// Throws InputError if it has none.
    [[nodiscard]] std::filesystem::path logFile() const;
    /// One of its files. None if it is missing or empty.
    [[nodiscard]] std::optional<Source> open(std::string_view name) const;
    [[nodiscard]] const SlurmRecord& period() const { return period_; }
    /// The cluster's time zone. Empty if the export does not say.
    [[nodiscard]] std::string zone() const { return std::string(period_["timezone"]); }
    /// Gives its log the cluster's time zone, Slurm's estimates, and the start of the period that was collected.
    [[nodiscard]] std::shared_ptr<Workload> dated(std::shared_ptr<Workload> log, const Settings& settings,
                                                  LoadNotes& notes) const;

    struct Cluster {
        Contents contents;
        bool nodesGuessed = false;
    };
    /// The rules, with their closures on the clock of the scenario's tasks; the settings; and the endpoints, unless
    /// the scenario has some. `ownLog` says that those tasks are this export's.
    [[nodiscard]] Cluster readCluster(const Scenario& scenario, bool ownLog, LoadNotes& notes) const;

private:
    [[nodiscard]] SlurmSite readSite(Location& nodesFile, LoadNotes& notes) const;
    void readAccounts(const SlurmSite& site, std::string_view cluster, ClusterRules& rules, LoadNotes& notes) const;
    void readClosures(const Scenario& scenario, SlurmSite& site, ClusterRules& rules, LoadNotes& notes) const;
    void reportMissing(std::string_view name, std::string_view loss, ClusterRules& rules, LoadNotes& notes) const;

    std::filesystem::path folder_;
    SlurmRecord period_;
};

/// The rules, with each list that another description of the cluster has in place of their own.
ClusterRules overlaid(ClusterRules rules, const ClusterRules& other);

/// Gives each job of a log that has no time limit its partition's. Null if that changes none.
std::shared_ptr<Workload> withPartitionLimits(const Workload& tasks, const ClusterRules& rules);

} // namespace signalbox::formats
