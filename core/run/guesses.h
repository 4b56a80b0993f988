#pragma once

// What a recorded run shows that its log does not say, as sentences for people. They give nothing for other runs.

#include "core/analysis/snapshot.h"

namespace signalbox {

/// Whether the CPUs and GPUs of the endpoint's nodes are a guess.
bool sizeIsGuessed(const RunInputs& inputs, EndpointId endpoint);
/// Whether those of any are, and so the machine's utilization and idle CPUs too.
bool sizeIsGuessed(const RunInputs& inputs);

/// About the whole run. It takes a pass over the tasks, and does not change with the moment that is shown.
std::vector<std::string> guessesAbout(const RunInputs& inputs);
/// About where one job ran; empty if nothing is guessed. It takes a pass over the nodes.
std::string guessAbout(const RunInputs& inputs, TaskId task);

/// All that a reader of a run's figures should know: watchCaveats(), guessesAbout(), and what the log seems to lack.
/// Alone of these, it also speaks of the replay of a cluster's log.
std::vector<std::string> caveatsAbout(const Snapshot& run);

} // namespace signalbox
