#pragma once

#include "core/formats/column_mapping.h"
#include "core/model/scenario.h"

#include <filesystem>

namespace signalbox {

struct SaveOptions {
    std::string description;
    /// If set, the scenario names this file, with its format and columns, and the tasks are not written.
    std::filesystem::path trace;
    std::string format;
    ColumnMapping columns;
};

/// Writes the scenario as YAML and, beside NAME.yaml, its tasks as NAME.tasks.csv. Loading it gives an equal
/// scenario, but for Priors::learned. Each file is replaced whole or not at all. Throws EnvironmentError.
void saveScenario(const Scenario& scenario, const std::filesystem::path& path, const SaveOptions& options = {});

/// All but the tasks. `options.trace` is written as it is.
std::string scenarioYaml(const Scenario& scenario, const SaveOptions& options = {});

/// A task table with the columns that these tasks use.
std::string taskTableCsv(const Workload& tasks);

} // namespace signalbox
