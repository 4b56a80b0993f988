#pragma once

// The checks that tasks must pass before a live run starts, or before they are added to one.

#include "core/backends/backend.h"
#include "core/model/run_inputs.h"
#include "core/run/live_settings.h"
#include "core/strategy/strategy_row.h"

namespace signalbox {

constexpr bool needsTrainers(const Needs& needs) {
    return needs.training || needs.stages || needs.progress;
}

/// Throws InputError if a task, from `first` on, has nothing to run, has a value that its command cannot take
/// safely, or could not stand what the strategy does to it. Returns the warnings to give before any of them starts.
std::vector<Note> checkLiveTasks(const StrategyRow& strategy, const RunInputs& inputs, TaskId first = TaskId(0));

} // namespace signalbox
