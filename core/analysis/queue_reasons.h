#pragma once

// What the reasons that squeue gives for a waiting job mean, on their own.

#include "core/analysis/sentences.h"

namespace signalbox {

/// A reason that names a limit, such as QOSMaxCpuPerUserLimit or AssocGrpGRESRunMinutes.
struct LimitReason {
    bool ofQos = true; ///< Otherwise it is an association's.
    UsageLimit::Scope scope = UsageLimit::Scope::Group;
    std::optional<UsageLimit::Counted> counted; ///< None if ClusterRules has no limits of this kind.
    WaitExplanation explanation;
};

/// None if the reason is of another kind.
std::optional<LimitReason> limitNamedBy(std::string_view reason);

/// `job` is Slurm's id, for the commands that would help. None for a reason that is not known here, and for those that
/// need the state of the queue to explain: Priority and Resources.
std::optional<WaitExplanation> meaningOfReason(std::string_view reason, std::string_view job);

} // namespace signalbox
