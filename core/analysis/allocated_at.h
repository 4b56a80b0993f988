#pragma once

#include "core/analysis/records.h"

namespace signalbox {

/// When the attempt took its allocation: one that was pending in a batch system held nothing until it started.
inline Time allocatedAt(const AttemptRecord& attempt) {
    return attempt.pending || attempt.job ? attempt.started : attempt.sent;
}

} // namespace signalbox
