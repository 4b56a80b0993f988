#pragma once

// Fills in the members of a comparison that relate it to Comparison::today.

#include "core/compare/comparison.h"

namespace signalbox {

/// Whether its comparison will have Comparison::today.
bool isAboutToday(const ComparisonPlan& plan);

/// Sets its changes and outcomes. `run` is its first seed, with the tasks.
void relateToToday(Contender& contender, const Snapshot& run, const Scenario& today);

/// A run that the user has named keeps its name. Without `todayKnown`, none is called today's.
void giveTitles(Comparison& comparison, bool todayKnown = true);

/// Of runs that exist already, today's scenario is the first's or, if that is a variant, the one that was recorded.
void relateSavedRuns(Comparison& comparison);

} // namespace signalbox
