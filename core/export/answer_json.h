#pragma once

#include "core/compare/comparison.h"
#include "core/export/json_writer.h"

namespace signalbox {

/// Adds the key `answer` to an open object. It is null for a comparison that is not about a cluster as it is today.
void writeAnswerJson(JsonWriter& json, const Comparison& comparison);

} // namespace signalbox
