#pragma once

#include "core/model/scenario.h"

namespace signalbox {

/// Turns a scenario for a live run into one that can be simulated. Its tasks take the times that `learned` (as in
/// Priors::learned) predicts for each class of hardware, and failing that the durations that it declares. Throws
/// InputError if some task has neither.
Scenario rehearsalScenario(Scenario scenario, std::string learned);

} // namespace signalbox
