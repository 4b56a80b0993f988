#pragma once

#include "core/analysis/snapshot.h"

namespace signalbox {

/// The tasks that ask for from `least` to `most` of a resource, both included.
struct SizeClass {
    Resource resource = Resource::Cpu;
    double least = 0;
    double most = 0;
    std::string name; ///< Such as "9-16 CPUs".

    bool operator==(const SizeClass&) const = default;
};

/// Picks tasks by who ran them, where, and how they went. A task must match all that is set. An empty name picks the
/// tasks that have none.
struct TaskSelection {
    std::optional<std::string> user;
    std::optional<std::string> account;
    std::optional<std::string> partition;
    std::optional<std::string> qos;
    std::optional<std::string> state; ///< As the list of tasks gives it.
    std::optional<SizeClass> size;

    bool operator==(const TaskSelection&) const = default;

    [[nodiscard]] bool keepsAll() const { return *this == TaskSelection(); }
    [[nodiscard]] bool matches(const Snapshot& run, TaskId task) const;
};

/// A member of TaskSelection that picks by a name.
struct TaskFacet {
    const char* title; ///< As in a sentence.
    std::optional<std::string> TaskSelection::* choice;
    /// Empty if the task has none. The text lives as long as the snapshot.
    std::string_view (*of)(const Snapshot& run, TaskId task);
    /// Those that the run's tasks have. Except for states, a later snapshot only adds to the end.
    std::vector<std::string> (*names)(const Snapshot& run);
};

/// In the order of the members.
std::span<const TaskFacet> taskFacets();

std::string_view userNameOf(const Snapshot& run, TaskId task);
std::string_view accountNameOf(const Snapshot& run, TaskId task);
std::string_view partitionNameOf(const Snapshot& run, TaskId task);
std::string_view qosNameOf(const Snapshot& run, TaskId task);
std::string_view stateNameOf(const Snapshot& run, TaskId task);

} // namespace signalbox
