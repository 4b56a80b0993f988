#pragma once

// The words and badges in which every part of the window gives the state of a run, a task or an endpoint.

#include "core/analysis/snapshot.h"
#include "core/model/vocabulary.h"
#include "core/store/session.h"
#include "ui/theme/theme.h"

namespace signalbox::ui {

inline const Vocabulary& wordsOf(const Snapshot& run) {
    return run.inputs.mode() == Mode::Watched ? clusterWords : vocabularyOf(run.inputs.scenario());
}

/// "1 job", "1,240 jobs".
QString countOf(std::size_t count, const Noun& noun);

/// The counts as people should see them: in a recorded run, by how the log ends each job.
TaskCounts shownCounts(const Totals& totals);

/// "2016-12-30 07:03:30" if the run has dates, else a time on its axis. Empty for `never`.
QString clockText(const RunSummary& run, Time time);

/// Shorter, for a headline: "30 Dec 07:03", or only the time of day if the date is today.
QString momentText(const RunSummary& run, Time time);

/// "simulated", "live", "recorded" or "watched".
QString modeWord(const RunInfo& info);
/// The same, but "simulated watch" for the demo's cluster.
QString modeWord(const RunInfo& info, const Snapshot& run);
/// "#3 ", or nothing for a run that is not saved.
QString numberPrefix(const RunInfo& info);

/// "198 completed, 2 failed", leaving out the outcomes that no task had.
QString outcomesText(const TaskCounts& counts);

Badge badgeOf(TaskPhase phase);

constexpr bool canBeRetried(TaskPhase phase) {
    return phase == TaskPhase::Failed || phase == TaskPhase::Cancelled || phase == TaskPhase::Lost;
}

/// The one word that matters most about an endpoint, such as "dead", "draining", "cold", "busy" or "idle".
struct EndpointState {
    std::string_view word;
    Badge badge;
};

EndpointState stateOf(const EndpointRecord& endpoint);

/// The names of the functions that are kept away from the endpoint.
QString blockedText(const Snapshot& run, EndpointId endpoint);

} // namespace signalbox::ui
