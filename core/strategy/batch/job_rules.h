#pragma once

#include "core/strategy/state.h"

namespace signalbox {

/// The entries of a cluster's rules that one job falls under. Each is null if the rules have none.
struct JobRules {
    JobRules(const Catalog& catalog, const Task& task);

    std::string_view user;
    std::string_view account; ///< The job's own, else the first in which its user is.
    const PartitionRules* partition = nullptr;
    const Qos* qos = nullptr; ///< The job's own, else its association's default.
    const Qos* partitionQos = nullptr;
    /// The user's within the account, then the account and those above it.
    absl::InlinedVector<const Association*, 4> associations;
};

} // namespace signalbox
