#pragma once

// What the trees are told of a waiting job.

#include "core/forecast/queue/standing.h"
#include "core/predict/waits/wait_model.h"

namespace signalbox::queue_model {

/// Names the features and their order. Change it with them, so that saved trees are not fed others.
inline constexpr std::string_view featureSet = "waits 1";
std::size_t featureCount();

/// `timeOfWeek` is since Monday began, by the cluster's clocks.
WaitEvidence evidenceOf(const ObservedJob& job, const Standing& standing, Time now, Duration timeOfWeek);

} // namespace signalbox::queue_model
