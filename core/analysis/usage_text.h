#pragma once

// Usage as people read it: the same columns and sentences in the terminal, the window and reports.

#include "core/analysis/usage_summary.h"
#include "core/analysis/waiting.h"

namespace signalbox {

struct UsageColumn {
    enum class Unit : std::uint8_t { Count, Hours, Seconds, Share };

    std::string_view title;
    Unit unit = Unit::Count;
    std::optional<double> (*of)(const Usage& usage, const UsageRow& row) = nullptr;
    bool headline = false; ///< Its total is worth showing by itself.

    /// A dash where there is no value.
    [[nodiscard]] std::string text(const Usage& usage, const UsageRow& row) const;
};

/// Those after the name that have something to show.
std::vector<UsageColumn> usageColumns(const Snapshot& run, const Usage& usage);
/// What the less obvious of those columns mean.
std::string explainColumns(const Snapshot& run, const Usage& usage);

/// The group's name, or "(none)".
std::string labelOf(const UsageRow& row);
/// "12,345", "12.3", "0.04".
std::string formatHours(double hours);
/// The snapshot's first and last moment, with the time zone if they are dates.
std::string periodText(const Snapshot& run);

// Each of these is a sentence or two, or empty if there is nothing to say.

/// The period, how many tasks it has, and in a recorded run how they ended.
std::string usageOverview(const Snapshot& run, const Usage& usage);
std::string whoUsedMost(const Snapshot& run, const Usage& usage);
std::string whoWaitedLongest(const Snapshot& run, const Usage& usage);
std::string whoFailedMost(const Snapshot& run, const Usage& usage);
/// `guessed` says that the machine's size is a guess.
std::string idleSentence(const Snapshot& run, const IdleTime& idle, bool guessed);
/// See incompleteBefore().
std::string incompleteLogSentence(const Snapshot& run);

} // namespace signalbox
