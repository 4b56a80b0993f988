#pragma once

// One command for every combination of some values, as a scenario for launchLive().

#include "core/formats/matrix.h"
#include "core/model/scenario.h"

#include <filesystem>

namespace signalbox {

/// Where tasks run; with nothing given, on this computer.
struct Destination {
    /// Hosts, or lists such as "lab[1-4],me@head". ":" is this computer, and "4/HOST" gives a host four CPUs.
    std::vector<std::string> ssh;
    std::optional<std::string> slurm; ///< A partition, used through pilots. Empty is the cluster's default.
    std::string login;                ///< The host on which to call Slurm. It implies `slurm`.
};

/// It contacts nothing. Throws InputError.
std::vector<EndpointEntry> endpointsAt(const Destination& destination);

/// Lets `jobs` tasks that each ask for `request` run at once on each node of a local or SSH endpoint, whatever CPUs it
/// has, and on the whole of a Slurm endpoint.
void limitJobs(Endpoint& endpoint, std::size_t jobs, const Resources& request = Function().request);

/// The `shell` of a sweep, unless it is given another: bash with the options that it has in a terminal, so that `echo`
/// leaves the backslashes of a value alone.
inline constexpr std::string_view plainBash = "bash --norc";

struct Sweep {
    /// With {}, {1}, {NAME}, {.}, {/}, {//}, {/.} and {#}. If it is empty, the values are themselves the commands.
    std::string command;
    std::vector<MatrixAxis> axes;
    // For each task, as in a task table. Empty leaves the default.
    std::string cpus;
    std::string memory;
    std::string gpus;
    std::string timeLimit;
    std::vector<std::string> files;   ///< With the same braces as the command; relative to `folder`.
    std::vector<std::string> outputs; ///< Likewise.
    std::filesystem::path folder;     ///< The run's start folder; empty is the working folder.
};

/// `base` with the sweep's tasks, each with its finished command and its parameters. Unless `base` names a strategy or
/// uses a batch system, they start in order. Throws InputError.
Scenario sweepScenario(const Sweep& sweep, Scenario base = {});

/// Sentences on what is probably a mistake, such as a parameter that nothing uses.
std::vector<std::string> sweepWarnings(const Sweep& sweep);

} // namespace signalbox
