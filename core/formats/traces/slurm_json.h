#pragma once

#include "core/formats/reading.h"

namespace signalbox::formats {

bool isSacctJson(const Node& root);
/// The jobs of `sacct --json`, as sacct --parsable2 would have given them.
Table sacctJsonTable(Input& input);

} // namespace signalbox::formats
