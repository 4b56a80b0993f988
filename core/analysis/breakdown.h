#pragma once

// Figures that take one pass over a snapshot's tasks (Depth::Tasks).

#include "core/analysis/snapshot.h"
#include "core/model/vocabulary.h"

namespace signalbox {

/// Width is the number of GPUs asked for if every task asks for one, else of CPUs, in powers of two.
enum class Dimension : std::uint8_t { Function, Endpoint, User, Partition, Width };

inline constexpr std::array allDimensions{Dimension::Function, Dimension::Endpoint, Dimension::User,
                                          Dimension::Partition, Dimension::Width};

std::string_view nameOf(Dimension dimension);
/// For people, in the run's own words: "job name", "size".
std::string_view wordFor(Dimension dimension, const Vocabulary& words);

/// The tasks that share one value of a dimension. Means are in seconds, over those that completed.
struct Slice {
    std::string name; ///< Empty for tasks without a value.
    std::size_t tasks = 0;
    std::size_t completed = 0;
    std::size_t deadlineMisses = 0;
    std::optional<double> meanWait;
    std::optional<double> maxWait;
    std::optional<double> meanJct;
    std::optional<double> meanRun;
    std::optional<double> boundedSlowdown;
    EtaScore eta;
    std::array<EtaScore, allEtaSources.size()> baselines;
    StartScores starts;
};

/// In order of id, or of width. Values that no task has are left out.
std::vector<Slice> breakdown(const Snapshot& snapshot, Dimension dimension);

enum class TaskFigure : std::uint8_t { Wait, Jct };

/// Seconds at `steps` + 1 evenly spaced ranks of the completed tasks, from least to most. Empty if there are none.
std::vector<double> quantiles(const Snapshot& snapshot, TaskFigure figure, std::size_t steps = 200);

} // namespace signalbox
