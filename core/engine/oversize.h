#pragma once

#include "core/strategy/state.h"

namespace signalbox {

/// Memory that was detected, not declared, is no ground to reject a task: it may need less than it says, or swap. So a
/// task that asks for more than any endpoint has is made to ask for the whole of the largest such node, and runs alone
/// there. Returns the warning to give if so.
std::optional<Note> fitToDetectedMemory(Task& task, const State& state);

} // namespace signalbox
