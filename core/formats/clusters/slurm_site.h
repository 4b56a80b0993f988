#pragma once

// A Slurm cluster as its files describe it, gathered from any of them before it becomes endpoints, rules and settings.

#include "core/formats/clusters/slurm_closures.h"

namespace signalbox::formats {

/// What a description of nodes, partitions and options leaves out, for the list of what is not modelled.
inline constexpr std::string_view notInSlurmConf =
    "Reservations, and the limits and shares of accounts and QOS, which slurm.conf does not hold";

struct SlurmOption {
    std::string value; ///< Empty for "(null)".
    Location where;
};

struct SlurmSite {
    std::map<std::string, SlurmOption, std::less<>> options; ///< By their names in lower case.
    std::vector<SlurmNode> nodes;
    std::vector<SlurmRecord> partitions;
    std::map<std::string, SlurmRecord> nodeSets;
    std::vector<std::string> missingIncludes;

    /// Empty if it is not set.
    [[nodiscard]] std::string_view option(std::string_view name) const;
    /// True if the word, in lower case, is an item of this option's list.
    [[nodiscard]] bool optionHas(std::string_view name, std::string_view word) const;
};

/// slurm.conf, with the files that it includes.
SlurmSite siteInConf(const Source& source, LoadNotes& notes);
/// The output of any of `scontrol show config`, `node` and `partition`.
SlurmSite siteShownByScontrol(const Source& source);
/// True for sinfo's text, if it has columns for the nodes' names and CPUs.
bool isSinfoTable(const Source& source);
SlurmSite siteInSinfoTable(const Source& source, LoadNotes& notes);
/// Either form of sinfo's output.
SlurmSite siteInSinfo(Input& input, LoadNotes& notes);
void warnOfUnlikeNodes(const Source& source, LoadNotes& notes);
/// Whichever of these the input is.
SlurmSite siteIn(Input& input, LoadNotes& notes);

/// Guesses the nodes from the partitions' totals: each gets an even share of what smaller partitions have not
/// accounted for.
std::vector<SlurmNode> nodesOfPartitions(std::vector<SlurmRecord> partitions);

/// True unless the site is known to enforce no limit of an account or QOS.
bool enforcesLimits(const SlurmSite& site);
/// The setting `priority_calc_offset`: slurmctld calculates priorities on a period from its start. Empty if the site
/// does not say when that was.
std::string calculationOffset(const SlurmSite& site, ExportClock clock);

/// Adds the settings that the options give, and lists those that are not modelled.
void addSettings(const SlurmSite& site, Contents& contents);
/// Puts the nodes in the partitions that list them.
void joinPartitions(SlurmSite& site, LoadNotes& notes);
/// Adds the rules of each partition that is described or that a node is in, and lists those that are not modelled.
void addPartitionRules(const SlurmSite& site, ClusterRules& rules);
/// Of a PreemptMode such as "GANG,REQUEUE". Off for a mode that is not modelled.
PreemptMode preemptModeOf(std::string_view text);
bool isModelledPreemption(std::string_view mode);

/// Its endpoints, if it has nodes, and its rules and settings. `file` is what messages about its nodes name.
Contents contentsOf(SlurmSite site, const Location& file, LoadNotes& notes);
/// The same for a file that stands alone. Throws InputError if it describes no node.
Contents contentsOfFile(SlurmSite site, const Reading& reading);

} // namespace signalbox::formats
