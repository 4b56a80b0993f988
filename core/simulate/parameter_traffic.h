#pragma once

#include "core/model/allocation.h"
#include "core/model/truth.h"

namespace signalbox {

/// What a worker's step loses to traffic between nodes, after section 4.2 of Peng et al., "Optimus" (EuroSys 2018).
///
/// In a step, each worker sends each of p servers the gradients of 1/p of the model, and gets as many parameters back.
/// The step waits for the server or worker with the most peers on other nodes, whose bytes go at the network's rate in
/// place of the local one. It is 0 on one node, and for a model without a size.
double crossingSeconds(const TrainingTruth& training, const Allocation& allocation);

} // namespace signalbox
