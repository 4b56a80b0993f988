#pragma once

#include "core/analysis/snapshot.h"

namespace signalbox {

/// The totals have a blob of their own, so that listing runs reads no curves.
std::string encodeTotals(const Totals& totals);
Totals decodeTotals(std::string_view blob);

/// All of a summary but its totals.
std::string encodeOverview(const RunSummary& summary);
void decodeOverview(std::string_view blob, RunSummary& summary);

} // namespace signalbox
