#pragma once

// The usual questions about a cluster, as variations. Each tries what was asked first, and then some smaller and
// larger changes, for a curve.

#include "core/compare/comparison.h"
#include "core/formats/changes/changes.h"
#include "core/formats/load.h"

namespace signalbox {

/// The strategy that models a real cluster's scheduler.
inline constexpr std::string_view clusterStrategy = "slurm";

/// The scenario's strategy. If it names none, clusterStrategy for a cluster's log, and else the default.
std::string strategyOfToday(const Scenario& scenario);

/// For ComparisonPlan::ignored.
std::vector<std::string> notModelledIn(const LoadedScenario& loaded);

/// A negative count takes nodes away.
Variation moreNodes(const Endpoint& like, std::int64_t count);
Variation moreWork(std::int64_t percent);
/// Memory is in MiB. It also tries having no limit.
Variation otherLimit(const formats::NamedLimit& limit, std::int64_t most);
/// `nodes` is a host list, and `from` a date or a time after the first arrival.
Variation nodesOut(std::string_view nodes, std::string_view from, Duration length);

/// Today's cluster against the variation, by the mean wait. Extra work is drawn with several seeds.
ComparisonPlan planOfQuestion(const Scenario& today, Variation question, const std::string& strategy);

} // namespace signalbox
