#pragma once

// A run's exact figures. Times are seconds, and a figure that does not apply is empty.

#include "core/model/recording.h"
#include "core/model/states.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace signalbox {

struct TaskCounts {
    std::size_t total = 0;
    std::size_t completed = 0;
    std::size_t failed = 0;
    std::size_t rejected = 0;
    std::size_t cancelled = 0;
    std::size_t lost = 0;
    std::size_t waiting = 0; ///< Arrived, and holding no resources.
    std::size_t running = 0; ///< Holding resources.

    bool operator==(const TaskCounts&) const = default;

    [[nodiscard]] std::size_t ended() const { return completed + failed + rejected + cancelled + lost; }
};

/// Percentiles are by nearest rank, so each is a value that occurred.
struct Spread {
    double mean = 0;
    double p50 = 0;
    double p95 = 0;
    double p99 = 0;
    double max = 0;

    bool operator==(const Spread&) const = default;
};

/// Allocated share of capacity, from 0 to 1; empty for a resource that is absent or unlimited.
struct Utilization {
    std::optional<double> cpu;
    std::optional<double> memory; ///< Local memory only.
    std::optional<double> gpu;
    std::optional<double> farMemory;
    std::optional<double> bandwidth;

    bool operator==(const Utilization&) const = default;
};

/// The use of far memory, over all nodes.
struct FarTotals {
    bool measured = false; ///< Else it is the simulator's model.
    double bytesIn = 0;    ///< Brought back to local memory.
    double bytesOut = 0;
    double peakBytes = 0;
    std::uint64_t peakPages = 0;

    bool operator==(const FarTotals&) const = default;
};

/// How the finish times predicted on arrival compare with those of the tasks that completed.
struct EtaScore {
    std::size_t count = 0;
    std::optional<double> meanAbsError;
    std::optional<double> medianAbsError;
    std::optional<double> bias;     ///< Mean of predicted minus actual.
    std::optional<double> coverage; ///< The share that finished inside their 80% interval, of those that had one.
    /// The mean of the interval's width plus ten times the distance by which it missed. Lower is better.
    std::optional<double> intervalScore;

    bool operator==(const EtaScore&) const = default;
};

/// How predicted starts compare with those of the tasks that started.
struct StartScore {
    EtaScore error;
    /// The mean of |ln((predicted wait + 60 s) / (wait + 60 s))|, in which short waits count as much as long ones.
    std::optional<double> logError;

    bool operator==(const StartScore&) const = default;
};

struct StartScores {
    StartScore own; ///< Predicted on arrival.
    // Baselines, over the same tasks.
    StartScore noWait;
    StartScore limits; ///< Running ahead with every task taking its time limit.
    // Over the tasks that had an estimate from both.
    StartScore batchSystem;
    StartScore ownBesideBatchSystem;

    bool operator==(const StartScores&) const = default;
};

struct AttemptCounts {
    std::size_t total = 0;
    std::size_t retries = 0;
    std::size_t backups = 0;
    std::size_t backupsWon = 0;
    std::size_t preemptions = 0;
    std::size_t moves = 0;
    double startupSeconds = 0; ///< Simulated start-ups; or in a live run, restarts as they were measured.
    double probeSeconds = 0;   ///< Spent measuring the speed of training jobs.

    bool operator==(const AttemptCounts&) const = default;
};

/// How a log says that a job ended. Sessions store counts in this order: add to the end, and never reorder.
enum class Ending : std::uint8_t {
    Completed,
    Failed,
    TimedOut,
    OutOfMemory,
    NodeFailed,
    Preempted,
    Requeued,
    Cancelled,
    NeverStarted,
    Unstated, ///< It ran, and the log does not say how it ended.
    Untimed,  ///< The log does not say when it ran.
};
inline constexpr std::size_t endingCount = 11;
inline constexpr std::size_t recordedStateCount = static_cast<std::size_t>(RecordedState::Pending) + 1;

/// What the log says of a recorded run's jobs; all 0 in any other run. TaskCounts::completed is not a count of
/// successes there, but of the jobs that ran to an end.
struct RecordedCounts {
    std::array<std::size_t, recordedStateCount> states{}; ///< By RecordedState, of the jobs that have arrived.
    std::array<std::size_t, endingCount> endings{};       ///< By Ending, of those that have ended.

    bool operator==(const RecordedCounts&) const = default;

    [[nodiscard]] std::size_t operator[](Ending ending) const { return endings[static_cast<std::size_t>(ending)]; }
};

inline constexpr std::array allEtaSources{EtaSource::Forecast, EtaSource::Formula, EtaSource::Requested};

struct Totals {
    TaskCounts tasks;
    AttemptCounts attempts;
    std::optional<double> makespan; ///< Last finish minus first arrival.
    std::size_t deadlineMisses = 0; ///< Tasks with a deadline that completed after it, or ended without completing.
    std::optional<Spread> wait;     ///< First start minus arrival, over completed tasks.
    std::optional<Spread> jct;      ///< Finish minus arrival, over completed tasks.
    std::optional<double> boundedSlowdown; ///< Mean of max(1, JCT / max(time running, 10 s)).
    Utilization utilization;               ///< Over the makespan.
    std::optional<EtaSource> etaSource;    ///< Of the run's own ETAs.
    EtaScore eta;
    std::array<EtaScore, allEtaSources.size()> baselines; ///< By EtaSource; a count of 0 where there was none.
    StartScores starts;
    RecordedCounts recorded;
    std::optional<FarTotals> far; ///< Of the whole run, and so empty in a range.

    bool operator==(const Totals&) const = default;
};

/// A figure of Totals by which runs can be ranked.
enum class Metric : std::uint8_t {
    MeanJct,
    P95Jct,
    MeanWait,
    MaxWait,
    Makespan,
    BoundedSlowdown,
    DeadlineMisses,
    CpuUtilization,
    GpuUtilization,
    EtaError,
};

struct MetricSpec {
    enum class Unit : std::uint8_t { Seconds, Share, Plain };

    Metric metric;
    std::string_view key;   ///< On the command line and in JSON.
    std::string_view title; ///< For people.
    Unit unit;
    bool higherIsBetter;
    std::optional<double> (*of)(const Totals& totals);
};

/// In the order of Metric.
std::span<const MetricSpec> allMetrics();
const MetricSpec& specOf(Metric metric);

} // namespace signalbox
