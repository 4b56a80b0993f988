#pragma once

// The demo's cluster, and what its users submit. All of it follows from fixed seeds.

#include "core/model/watch_log.h"

namespace signalbox::demo {

/// When the demo opens, on its cluster's clock.
inline constexpr Time opening{std::chrono::hours(36)};
inline constexpr Duration day = std::chrono::days(1);
inline constexpr std::string_view watcher = "me";

/// Its nodes, settings and rules, with closures that nobody can know of yet. It has no jobs.
Scenario site();
std::vector<PartitionStatus> partitions();

/// The jobs of one day, in order of submission. The first will have the id `first` in the run. A job's recording says
/// how long it will be held, and how it will end.
std::shared_ptr<const Workload> jobsOfDay(std::uint32_t number, TaskId first);

/// An association for each user, and the accounts above them.
std::vector<Association> associations();

} // namespace signalbox::demo
