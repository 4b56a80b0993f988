#pragma once

#include "core/model/cluster_rules.h"
#include "core/model/resources.h"
#include "core/model/settings.h"

namespace signalbox::slurm_model {

/// A number for each trackable resource, as in PriorityWeightTRES and TRESBillingWeights.
struct TresWeights {
    /// From "CPU=1,Mem=0.25G,GRES/gpu=2". Resources that a replay does not count are passed over. Throws InputError.
    explicit TresWeights(std::string_view text);

    double cpu = 0;
    double memory = 0; ///< For each MiB.
    double gpu = 0;
    double node = 0;
};

enum class NodeSelection : std::uint8_t {
    Consecutive, ///< Without a topology: the run of consecutive nodes that fits best.
    BestFit,     ///< As cons_res does under one switch.
    FirstFit,    ///< As cons_tres does under one switch.
    LeastLoaded, ///< The nodes with most idle CPUs.
};

enum class PreemptType : std::uint8_t { None, Qos, Partition };

/// The settings of the `slurm` strategy. Their names and defaults are those of slurm.conf.
struct SlurmSettings {
    static std::vector<SettingSpec> specs();
    explicit SlurmSettings(const Settings& settings);

    /// True if PriorityFlags has it.
    [[nodiscard]] bool hasFlag(std::string_view flag) const { return std::ranges::count(flags, flag) > 0; }

    double ageWeight;
    double sizeWeight;
    double fairShareWeight;
    double partitionWeight;
    double qosWeight;
    TresWeights tresWeights;
    Duration maxAge;
    Duration halfLife;
    Duration calcPeriod;
    Duration calcOffset;
    bool favorSmall;
    std::vector<std::string> flags;
    double dampening;

    Duration schedInterval;
    std::size_t queueDepth;
    Duration batchDelay;
    Duration passDelay;

    bool backfill;
    Duration backfillInterval;
    Duration window;
    Duration resolution;
    std::size_t mostTested;
    std::size_t mostPerUser; ///< 0 is no limit.
    std::size_t mostPerPartition;

    NodeSelection nodeSelection;
    PreemptType preemptType;
    PreemptMode preemptMode;
};

} // namespace signalbox::slurm_model
