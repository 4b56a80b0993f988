#pragma once

#include "core/analysis/breakdown.h"
#include "core/compare/change.h"
#include "core/compare/job_outcomes.h"
#include "core/run/as_recorded.h"

#include <set>
#include <stop_token>

namespace signalbox {

/// A setting, or an endpoint's field such as endpoints.lab.nodes, and the values to try. If one is relative, such as
/// +8, the scenario as it is joins them as the baseline.
struct Variation {
    std::string key;
    std::vector<std::string> values;
};

/// Reads "KEY=X,Y,...". Throws InputError.
Variation parseVariation(std::string_view text);

/// Among RunInfo::ignored if no file described the nodes, so that a saved run still tells of it.
inline constexpr std::string_view guessedHardware = "The real nodes: no file describes them, so they are guessed";

/// Every strategy under every combination of the variations, each with `seeds` seeds from the scenario's own.
struct ComparisonPlan {
    Scenario scenario;
    /// The first is the baseline. Empty means all that can run the scenario, or with a relative variation its own.
    std::vector<std::string> strategies;
    std::vector<Variation> variations;
    std::size_t seeds = 1;
    Metric rankBy = Metric::MeanJct;
    std::filesystem::path session;    ///< If given, every run is saved there.
    std::string command;              ///< See RunInfo::command.
    std::vector<std::string> ignored; ///< See RunInfo::ignored.
    /// Of the snapshot kept for each contender's first seed. Breakdowns need Depth::Tasks.
    Depth depth = Depth::Full;
    std::size_t threads = 0; ///< 0 means one for each core.
    /// If not, no forecasts are made, unless the runs are saved or ranked by them. No other figure depends on this.
    bool showsEtas = true;
};

/// A mean over seeds.
struct MeanInterval {
    double mean = 0;
    std::optional<double> margin; ///< Half the width of its 95% confidence interval; empty for one seed.
};

/// Empty if there are no values.
std::optional<MeanInterval> meanInterval(const std::vector<double>& values);

/// One strategy under one combination of the variations; or what the trace recorded.
struct Contender {
    std::string label; ///< "easy", "easy, endpoints.lab.nodes=8" or "as recorded".
    std::vector<std::pair<std::string, std::string>> varied;
    bool knowsDurations = false; ///< Its strategy is given true durations. Say so wherever it is shown.
    std::vector<SavedRun> runs;  ///< One for each seed. Their numbers are 0 without a session.
    /// Of the first seed. Its inputs have the scenario to race or launch.
    SnapshotPtr snapshot;
    std::optional<ReplayDistance> distance;
    /// Its place in the comparison, if some contenders share a strategy, which then cannot give them their colours.
    std::optional<std::size_t> variant;

    // Only with Comparison::today.
    std::string title; ///< The label in plain words: "8 more nodes like n1-n4".
    std::vector<Change> changes;
    std::shared_ptr<const JobOutcomes> outcomes; ///< Of today's jobs, under the first seed. Null for the recording.

    [[nodiscard]] bool recorded() const { return runs.front().info.recorded; }
    [[nodiscard]] double meanCompleted() const;
    [[nodiscard]] std::optional<MeanInterval> figure(Metric metric) const;
    /// This minus the other, paired by seed, since equal seeds give equal random draws.
    [[nodiscard]] std::optional<MeanInterval> difference(const Contender& other, Metric metric) const;
};

struct Comparison {
    std::vector<Contender> contenders; ///< In the plan's order, then "as recorded" if the trace has a recording.
    std::size_t baseline = 0;
    Metric rankBy = Metric::MeanJct;
    bool stopped = false;     ///< Some contenders of the plan may be missing.
    bool etasSkipped = false; ///< See ComparisonPlan::showsEtas and withEtas().
    /// The scenario before any variation, if it is a log or the variations start from it. See answerOf().
    std::optional<Scenario> today;
    /// Today's scenario, if every contender changes it. It is run only to learn how far a replay is from the log.
    std::optional<Contender> replay;

    /// Indexes of contenders, best first: by tasks completed, and then by the metric.
    [[nodiscard]] std::vector<std::size_t> ranking(Metric metric) const;
};

/// Gets the share of the work that is done, from any of the threads but one at a time.
using ComparisonProgress = std::function<void(double)>;

/// Blocks until all runs are done; the result does not depend on the number of threads. Throws InputError, before any
/// starts, if one cannot run. If stopped, it returns the contenders that were complete.
Comparison runComparison(const ComparisonPlan& plan, const ComparisonProgress& progress = {},
                         const std::stop_token& stop = {});

/// Runs the contenders of `comparison`, which came from `plan`, again with the forecasts that were skipped. If stopped,
/// it returns the comparison as it was.
Comparison withEtas(Comparison comparison, ComparisonPlan plan, const ComparisonProgress& progress = {},
                    const std::stop_token& stop = {});

/// Of settings that make some contender's results misleading.
std::set<std::string> settingWarnings(const Comparison& comparison);

/// For a simulation whose ETAs nobody will see.
Scenario withoutEtas(Scenario scenario);

/// Whether runComparison() made the two as seeds of one contender.
bool isFurtherSeed(const RunInfo& run, const RunInfo& other);

/// Runs that exist already, each as a contender or a further seed of one; the first is the baseline.
Comparison comparisonOf(std::span<const RunResult> runs, Metric rankBy = Metric::MeanJct);

/// One slice of a contender beside the same slice of the baseline.
struct SliceDifference {
    Slice baseline;
    Slice contender;
};

/// For the values that both have. Needs Depth::Tasks.
std::vector<SliceDifference> differencesBy(const Contender& baseline, const Contender& contender, Dimension dimension);

} // namespace signalbox
