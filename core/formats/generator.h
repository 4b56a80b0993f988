#pragma once

#include "core/model/scenario.h"

namespace signalbox {

enum class ArrivalProcess : std::uint8_t {
    Poisson,
    Uniform, ///< Anywhere in the span, independently.
    Regular, ///< Evenly spaced.
    Bursts,  ///< `burst` tasks at once, the bursts a Poisson process.
    Daily,   ///< Poisson, at a rate that swings over each `period`.
    AtOnce,
};

/// The words for ArrivalProcess, in its order.
inline constexpr std::array<std::string_view, 6> arrivalProcessNames{"poisson", "uniform", "regular",
                                                                     "bursts",  "daily",   "at-once"};

/// One kind of task in a generated workload.
struct TaskMix {
    std::string function;
    double weight = 1;
    /// Columns of the task table. Each is a plain value or a draw, with units as in the table:
    ///   uniform(1m, 5m)  loguniform(1s, 1h)  exponential(MEAN)  normal(MEAN, SD)  lognormal(MEDIAN, SIGMA)
    ///   pareto(LEAST, SHAPE)  integer(1, 8)  choice(1, 1, 2, 4)
    /// Draws may stand inside text, as in "campus:in-{n}.dat:uniform(1M, 1G)"; {n} is the task's number.
    /// `time_limit` and `slo` may be a multiple of the task's duration: "3x", "uniform(1.2, 5)x".
    std::map<std::string, std::string> columns;

    bool operator==(const TaskMix&) const = default;
};

/// The `generate` key of a scenario.
struct GeneratorSpec {
    std::size_t count = 100;
    ArrivalProcess arrivals = ArrivalProcess::Poisson;
    Duration over = std::chrono::minutes(10); ///< The span of the arrivals; for a random process, its mean.
    Duration start{};
    std::size_t burst = 10;
    Duration period = std::chrono::hours(24);
    std::size_t users = 0; ///< Tasks are shared among this many, a few of whom submit most.
    std::uint64_t seed = 1;
    std::vector<TaskMix> mix; ///< Empty means each of the functions alike.

    bool operator==(const GeneratorSpec&) const = default;
};

/// The same spec always gives the same tasks. Throws InputError.
std::shared_ptr<const Workload> generateWorkload(const GeneratorSpec& spec, std::span<const FunctionEntry> functions);

/// Adds the built-in functions that the scenario's tasks name and it does not define. loadScenario() does so itself.
void addBuiltinFunctions(Scenario& scenario);

/// Gives each model of the Muri paper its measured `startup`, if it has stage times and no `startup` of its own.
/// Functions keep the ids that they would have had in a run.
void addMuriStartupTimes(std::vector<FunctionEntry>& functions, const Workload& tasks);

} // namespace signalbox
