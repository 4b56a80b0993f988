#pragma once

#include "core/model/resources.h"

#include <optional>
#include <string>
#include <vector>

namespace signalbox {

/// How a task slows as its memory moves to far memory.
struct FarProfile {
    double minRatio = 1;
    std::vector<double> polynomial; ///< Seconds as a function of the local ratio, highest power first.

    bool operator==(const FarProfile&) const = default;

    /// The fit means nothing outside [minRatio, 1], so the ratio is held to that range.
    [[nodiscard]] double secondsAt(double ratio) const {
        const double r = std::clamp(ratio, minRatio, 1.0);
        double seconds = 0;
        for (const double coefficient : polynomial) {
            seconds = seconds * r + coefficient;
        }
        return seconds;
    }
};

enum class TrainingMode : std::uint8_t { Sync, Async };

/// What a parameter-server training job declares.
struct TrainingProfile {
    TrainingMode mode = TrainingMode::Sync;
    double stepsPerEpoch = 1;
    double converge = 0.01; ///< A job without `epochs` ends once its loss falls by less than this.
    Resources server;
    Resources worker;

    bool operator==(const TrainingProfile&) const = default;
};

/// One iteration of a job that can interleave with others.
struct StageProfile {
    /// Storage, CPU, GPU and network; or three, with storage and CPU as one.
    std::vector<Duration> stages;
    Duration iteration{}; ///< When it runs alone.

    bool operator==(const StageProfile&) const = default;
};

/// What one step of a job's progress takes alone. A job without a stage profile counts each second of work as a step.
inline double secondsPerStep(const StageProfile* stages) {
    return stages != nullptr && stages->iteration > Duration{} ? toSeconds(stages->iteration) : 1;
}

/// A Python callable that a program has registered. Its tasks carry their pickled calls in `args`.
struct PickledFunction {
    std::string callable;          ///< What cloudpickle made of it, in base64. May be empty.
    std::string interpreter;       ///< The program's own Python.
    std::vector<std::string> path; ///< Its sys.path.
    std::string version;           ///< Of that Python, as "3.11". Bytecode runs on no other.
    std::string initializer;       ///< A function and its arguments, pickled, in base64, for each worker to call once.

    bool operator==(const PickledFunction&) const = default;
};

/// A kind of task: defaults for its tasks, and all that a strategy may know of it.
struct Function {
    std::string name;
    Resources request{.cpus = Cpus(1000)};
    Duration timeLimit = forever;
    Duration slo = forever;
    std::optional<bool> repeatable;
    std::vector<std::string> imports;
    std::string command;                    ///< A template: {name} is a column or argument of the task.
    std::string python;                     ///< "file.py:name", in place of a command.
    std::optional<PickledFunction> pickled; ///< In place of either.
    std::string shell;                      ///< Empty means the endpoint's.
    std::vector<std::string> outputs;
    std::vector<std::string> files; ///< Templates of inputs that each of its tasks gets beside its own.
    std::string constraint;         ///< Slurm: the node features that its tasks ask for.
    std::string gpuType;            ///< Slurm.
    std::optional<FarProfile> far;
    std::optional<TrainingProfile> training;
    std::optional<StageProfile> stages;
    /// Simulated: the time from an attempt's start to its first progress, on 1, 2, 4, 8 and so on GPUs. The last holds
    /// for any more. Empty means the default; see startupTime().
    std::vector<Duration> startup;
    /// Simulated: what it costs to stop at a checkpoint and carry on from it, in place of `startup`.
    std::optional<Duration> restart;

    bool operator==(const Function&) const = default;

    /// True if its tasks have something to run without a command of their own.
    [[nodiscard]] bool isRunnable() const { return !command.empty() || !python.empty() || pickled; }
};

} // namespace signalbox
