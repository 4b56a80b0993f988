#pragma once

// What the trees are told of a waiting job.

#include "core/forecast/queue/standing.h"
#include "core/predict/waits/wait_model.h"

namespace signalbox::queue_model {

/// Change its name whenever the features or their order change.
FeatureSet waitFeatures();

/// `timeOfWeek` is since Monday began, by the cluster's clocks.
WaitEvidence evidenceOf(const ObservedJob& job, const Standing& standing, Time now, Duration timeOfWeek);

} // namespace signalbox::queue_model
