#pragma once

#include "core/model/scenario.h"

namespace signalbox {

/// Gives each model of the Muri paper its measured `startup`, if it has stage times and no `startup` of its own.
/// Functions keep the ids that they would have had in a run.
void addMuriStartupTimes(std::vector<FunctionEntry>& functions, const Workload& tasks);

} // namespace signalbox
