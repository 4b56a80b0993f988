#pragma once

// The figures of the Usage page and of a report's usage section. Any thread may make them.

#include "core/analysis/usage_text.h"
#include "ui/figures/charts/table.h"

namespace signalbox::ui {

/// A row for each of the usage's, in its order. With `charted`, each has the colour that usageChart() gives it.
Table usageTable(const Snapshot& run, const Usage& usage, std::optional<Resource> charted = {});

/// The CPUs or GPUs that each group held, stacked over time, with the idle periods shaded. The smallest groups are
/// joined.
Chart usageChart(const Snapshot& run, const Usage& usage, Resource resource, const IdleTime& idle);
/// The same for the run's users, from scratch.
Chart usageByUserChart(const Snapshot& run);

/// The `most` periods with the most idle CPU time, largest first. It leaves out those too short to be seen on a chart.
std::vector<IdlePeriod> largestPeriods(const Snapshot& run, const IdleTime& idle, std::size_t most);
Table idleTable(const Snapshot& run, std::span<const IdlePeriod> periods);

/// It has no rows unless the run is a simulation whose strategy gave causes.
Table waitCausesTable(const Snapshot& run);

/// Hours, jobs, failures and waits in all, each as a label and a value.
std::vector<std::pair<QString, QString>> usageHeadlines(const Snapshot& run, const Usage& usage);

} // namespace signalbox::ui
