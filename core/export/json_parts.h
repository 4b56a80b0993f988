#pragma once

// What several JSON outputs share.

#include "core/analysis/totals.h"
#include "core/export/json_writer.h"

namespace signalbox {

inline constexpr int jsonSchema = 1;

/// Its members are null if it is empty.
void writeSpread(JsonWriter& json, std::string_view name, const std::optional<Spread>& spread);
/// "recorded_states", with a count for each state that occurs.
void writeRecordedStates(JsonWriter& json, const RecordedCounts& counts);

} // namespace signalbox
