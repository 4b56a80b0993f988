#pragma once

#include "core/analysis/spill.h"

#include <filesystem>

namespace signalbox {

/// Spills to a file without a name in `folder`. The file is created on first use, and lasts as long as any
/// loader. It only saves memory: all that it holds is also in the session.
std::unique_ptr<Spill> spillToFileIn(std::filesystem::path folder);

} // namespace signalbox
