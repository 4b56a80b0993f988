#pragma once

#include "core/analysis/spill.h"

#include <filesystem>

namespace signalbox {

/// Spills to a file without a name in `folder`. It is made at the first need, and lasts while any loader does. It only
/// stands in for memory: the session has all that it holds.
std::unique_ptr<Spill> spillToFileIn(std::filesystem::path folder);

} // namespace signalbox
