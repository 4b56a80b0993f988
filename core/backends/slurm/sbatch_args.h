#pragma once

// Reads the options that the user gives in `sbatch_args`.

#include "core/model/endpoint.h"

namespace signalbox::slurm {

/// The last value of an option, given as "--name=VALUE", "--name VALUE" or, if it has a letter, "-xVALUE" or "-x
/// VALUE".
std::optional<std::string> optionIn(const std::vector<std::string>& arguments, std::string_view name,
                                    char letter = '\0');

/// GPUs that options ask for.
struct GpuOption {
    double count = 1;
    std::string type;
    bool perNode = true; ///< Otherwise for the whole job.
};

/// From --gres, --gpus and their kin, with one task on each node. Nothing if none of them speaks of GPUs.
std::optional<GpuOption> gpuOptionIn(const std::vector<std::string>& arguments);

/// True if they ask for memory in a way that sbatch does not allow beside --mem.
bool excludesMem(const std::vector<std::string>& arguments);

/// What they give each node in place of --mem. Nothing if they leave it alone, or ask for all of it.
std::optional<Bytes> memoryGiven(const std::vector<std::string>& arguments, double cpus, double gpus);

/// As sbatch reads a size: mebibytes unless it has a unit.
std::optional<Bytes> sizeIn(std::string_view value);
/// As sbatch reads --time: "M", "M:S", "H:M:S", "D-H", "D-H:M" or "D-H:M:S". Nothing for no limit.
std::optional<Duration> timeIn(std::string_view value);

} // namespace signalbox::slurm
