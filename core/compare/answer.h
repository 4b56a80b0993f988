#pragma once

// What a comparison says about a change to a cluster, and how far that can be trusted.

#include "core/compare/comparison.h"

namespace signalbox {

/// How a figure compares with another.
enum class Finding : std::uint8_t {
    Same,
    WithinError, ///< The difference is no larger than the replay's error.
    Chance,      ///< It is within the 95% interval over seeds.
    Better,
    Worse,
};

/// In JSON.
std::string_view keyOf(Finding finding);
/// For people.
std::string_view phraseOf(Finding finding);

/// How far a replay of today's cluster is from the log, in the figure that is compared.
struct ReplayError {
    std::string strategy;
    std::size_t jobs = 0;
    double replayed = 0;
    double recorded = 0;
    /// Of a mean: half the width of the 95% interval of single jobs' errors. Two means may agree only because those
    /// cancel, and this keeps such luck from passing for precision.
    double scatter = 0;
    std::optional<ReplayDistance> distance;

    [[nodiscard]] double gap() const { return std::abs(replayed - recorded); }
    [[nodiscard]] double amount() const { return std::max(gap(), scatter); }
};

/// A simulated contender, beside the baseline.
struct Alternative {
    std::size_t contender = 0;
    std::optional<double> value;
    std::optional<double> margin; ///< Of its difference from the baseline, over seeds.
    std::optional<double> longestWait;
    Finding finding = Finding::Same;
    std::size_t jobsLost = 0; ///< They complete in the baseline, and not here.
    std::size_t jobsGained = 0;
};

/// The mean wait of a user's or an account's jobs, in the baseline and in the alternative that is asked about.
struct GroupChange {
    std::string name;
    std::size_t jobs = 0; ///< Those that complete in both.
    std::size_t jobsLost = 0;
    std::optional<double> before;
    std::optional<double> after;
    std::optional<double> error; ///< The replay's, for these jobs.
    Finding finding = Finding::Same;
};

struct Answer {
    /// The comparison's, but the mean wait in place of the mean JCT if jobs take the same time in every run.
    Metric metric = Metric::MeanWait;
    std::vector<Alternative> alternatives; ///< In the comparison's order.
    // Indexes of alternatives.
    std::size_t baseline = 0;
    std::size_t asked = 0;          ///< Under one strategy the first change; else the best but for the baseline.
    std::vector<std::size_t> order; ///< Best first: by the jobs that complete, and then by the metric.
    Finding lead = Finding::Same;   ///< Of the best over the next.
    bool oneStrategy = true;

    std::optional<ReplayError> error;
    /// Set if the runs do not complete the same jobs. The figures are then of the jobs that complete in all, under the
    /// first seed, since a run that rejects the hardest jobs would otherwise look the best.
    std::optional<std::size_t> commonJobs;
    std::size_t unreplayed = 0; ///< Jobs that ran in the log, and do not complete in the replay.
    /// The largest gain first, and the largest loss last.
    std::vector<GroupChange> users;
    std::vector<GroupChange> accounts;

    /// None unless the best is clearly ahead of all others.
    [[nodiscard]] std::optional<std::size_t> winner() const;
};

/// None unless the comparison has Comparison::today. It takes a few passes over the jobs of each contender.
std::optional<Answer> answerOf(const Comparison& comparison);

/// An answer in sentences without configuration keys. They quote users' names, so never show them as markup.
struct AnswerText {
    std::string period;
    std::string question;
    std::string detail; ///< What the question means exactly. It may be empty.
    std::string answer;
    std::string whoGains; ///< Empty if the jobs have no users or accounts.
    std::string accuracy;
    std::vector<std::string> cautions;
    std::vector<std::string> unmodelled;
};

AnswerText textOf(const Answer& answer, const Comparison& comparison);

/// For a table: "baseline", "better", "within the error; 3 would not complete".
std::string findingInWords(const Answer& answer, const Alternative& alternative);

/// A metric inside a sentence: "mean wait".
std::string_view plainNameOf(Metric metric);

} // namespace signalbox
