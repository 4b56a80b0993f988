#pragma once

// Measures how a command slows as its memory moves to swap. A QCoreApplication must exist.

#include "core/backends/agent/limited_runs.h"
#include "core/model/endpoint.h"
#include "core/predict/slowdown_fit.h"

namespace signalbox {

struct SlowdownRequest {
    std::string command;
    Endpoint endpoint;
    std::filesystem::path startFolder;
    std::optional<Bytes> memory; ///< What a ratio of 1 stands for; by default the most that the command holds.
    std::vector<double> ratios;  ///< Each above 0 and at most 1. A ratio of 1 is measured in any case.
    std::size_t repeats = 1;
    std::optional<Duration> timeLimit; ///< For each run; by default a multiple of the time at a ratio of 1.
    /// Called several times a second with what is being run. False stops the measurement.
    std::function<bool(const std::string& doing)> progress;
};

struct SlowdownStep {
    double ratio = 1;
    Bytes limit;
    LimitedRun run; ///< The one that failed, if one did; else that of median time.
    Duration shortest{};
    Duration longest{};

    [[nodiscard]] bool succeeded() const { return run.exited.exit == Exit::Succeeded; }
};

struct Slowdown {
    Bytes memory;
    std::vector<SlowdownStep> steps; ///< By falling ratio, up to the first that failed.
    std::optional<SlowdownFit> fit;  ///< Where the command succeeded at two ratios or more.
    std::vector<std::string> warnings;
    bool stopped = false;
};

/// Runs the command once to warm the file cache, and then at each ratio. Blocks. Throws EnvironmentError if memory
/// cannot be limited on the endpoint.
Slowdown measureSlowdown(const SlowdownRequest& request);

/// "timed out", or "failed with status 3: no such file".
std::string outcomeOf(const LimitedRun& run);

} // namespace signalbox
