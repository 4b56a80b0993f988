#pragma once

#include "core/model/units.h"

namespace signalbox::globus {

/// Of each stream of a job. Both come back in base64, and a result may be 10 MiB.
inline constexpr Bytes mostOutput(std::int64_t{3} << 20U);

} // namespace signalbox::globus
