#pragma once

// What the trees are told of a waiting job.

#include "core/forecast/queue/standing.h"
#include "core/predict/waits/wait_model.h"

namespace signalbox::queue_model {

/// Names the features and their order. Change it with them, so that saved trees are not fed others.
inline constexpr std::string_view featureSet = "waits 1";
std::size_t featureCount();

/// `localTime` is since a Monday's midnight. `counted` says whether the job is among its peers' waiting ones.
WaitEvidence evidenceOf(const ObservedJob& job, const Standing& standing, Time now, Duration localTime, bool counted);

} // namespace signalbox::queue_model
