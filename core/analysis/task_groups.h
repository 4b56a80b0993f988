#pragma once

#include "core/analysis/task_selection.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox {

/// What usage is added up by.
enum class Grouping : std::uint8_t { User, Account, Partition, Qos, Size };

inline constexpr std::array allGroupings{Grouping::User, Grouping::Account, Grouping::Partition, Grouping::Qos,
                                         Grouping::Size};

/// On the command line and in JSON: "user", "qos".
std::string_view nameOf(Grouping grouping);
/// In a sentence: "user", "QOS".
std::string_view wordFor(Grouping grouping);
/// Over a column: "User", "QOS".
std::string_view titleOf(Grouping grouping);

/// Sizes go by powers of two: rank 0 is none at all, then come up to 1, 2, 3-4, 5-8 and so on.
std::size_t sizeRankOf(double amount);
SizeClass sizeClassOf(Resource resource, std::size_t rank);

/// What the run's work is measured in: GPUs if every task asks for one, else CPUs.
Resource mainResourceOf(const Snapshot& run);

/// Tasks that share a user, a size or the like.
struct TaskGroup {
    std::string name;        ///< Empty for the tasks that have none.
    TaskSelection selection; ///< Picks exactly its tasks.
};

/// Numbers a run's groups from 0, as their tasks are met. Size is in the run's main resource.
class TaskGroups {
public:
    TaskGroups(const Snapshot& run, Grouping grouping);

    std::size_t numberOf(const Task& task);
    [[nodiscard]] const TaskGroup& operator[](std::size_t number) const { return groups_[number]; }

private:
    const Snapshot& run_;
    Grouping grouping_;
    Resource sizedBy_;
    absl::flat_hash_map<std::size_t, std::size_t> numbers_; ///< By size rank, or the id of a user, partition or class.
    absl::flat_hash_map<std::string, std::size_t> byName_;
    std::vector<TaskGroup> groups_;
};

} // namespace signalbox
