#pragma once

#include "core/model/scenario.h"

#include <algorithm>

namespace signalbox {

/// A word in the forms that sentences and headings need.
struct Noun {
    std::string_view one;       ///< "job"
    std::string_view many;      ///< "jobs"
    std::string_view title;     ///< "Job"
    std::string_view manyTitle; ///< "Jobs"

    [[nodiscard]] constexpr std::string_view forCount(std::size_t count) const { return count == 1 ? one : many; }
};

/// What people call a run's things. It is for text that they read: keys of JSON, CSV and settings never change.
struct Vocabulary {
    Noun task;
    Noun endpoint; ///< A cluster's endpoint is a group of like nodes. One machine is a "node" in either vocabulary.
    Noun function;
};

inline constexpr Vocabulary taskWords{.task = {"task", "tasks", "Task", "Tasks"},
                                      .endpoint = {"endpoint", "endpoints", "Endpoint", "Endpoints"},
                                      .function = {"function", "functions", "Function", "Functions"}};

inline constexpr Vocabulary clusterWords{.task = {"job", "jobs", "Job", "Jobs"},
                                         .endpoint = {"node group", "node groups", "Node group", "Nodes"},
                                         .function = {"job name", "job names", "Job name", "Job names"}};

/// True if the tasks are the jobs of a batch system's log. A trace of function calls is none, nor is the replay of a
/// live run, whose tasks have commands.
inline bool isClusterLog(const Scenario& scenario) {
    const Workload& tasks = *scenario.workload;
    if (tasks.size() == 0) {
        return false;
    }
    const TaskRow& first = tasks.rows().front();
    const bool fromBatchSystem =
        !tasks.recordings.empty() || first.partition || first.timeLimit != Duration(TaskRow::unset);
    const auto runs = [](const FunctionEntry& function) { return function.declared.isRunnable(); };
    return first.truth.recorded && fromBatchSystem && !first.command && std::ranges::none_of(scenario.functions, runs);
}

inline const Vocabulary& vocabularyOf(const Scenario& scenario) {
    return isClusterLog(scenario) ? clusterWords : taskWords;
}

} // namespace signalbox
