#pragma once

#include "core/model/catalog.h"
#include "core/model/task.h"

namespace signalbox {

/// A limit that a job falls under. It points into the catalog.
struct JobLimit {
    const UsageLimit* limit = nullptr;
    bool ofQos = true;      ///< Otherwise it is an association's.
    std::string_view owner; ///< The name of the QOS or account.
    std::string subject;    ///< Jobs count against the limit together if they have the same.
};

/// In Slurm's order of precedence: a partition's QOS, then the job's QOS, then its association and the accounts above
/// that. It searches the rules by name, so keep the result.
std::vector<JobLimit> limitsBinding(const Catalog& catalog, const Task& task);

} // namespace signalbox
