#pragma once

#include "core/model/scenario.h"

namespace signalbox {

/// A scenario that is meant to be launched, made fit to simulate. Its tasks take the times that `learned` (as in
/// Priors::learned) predicts for each class of hardware, and failing that the durations that it declares. Throws
/// InputError if some task has neither.
Scenario rehearsalScenario(Scenario scenario, std::string learned);

} // namespace signalbox
