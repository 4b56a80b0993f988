#include "ui/figures/results/status_text.h"

#include "core/analysis/recorded_states.h"
#include "core/analysis/sentences.h"
#include "core/analysis/tally.h"
#include "core/model/quantities.h"
#include "core/model/watch_log.h"
#include "ui/widgets/text.h"

#include <absl/time/clock.h>

namespace signalbox::ui {

QString countOf(std::size_t count, const Noun& noun) {
    return countText(count) + ' ' + qs(noun.forCount(count));
}

TaskCounts shownCounts(const Totals& totals) {
    if (totals.recorded == RecordedCounts()) {
        return totals.tasks;
    }
    TaskCounts counts{.total = totals.tasks.total};
    for (const EndingCount& entry : endingCounts(totals)) {
        *taskCounterOf(counts, entry.state.phase) += entry.count;
    }
    return counts;
}

QString clockText(const RunSummary& run, Time time) {
    return time == never ? QString() : qs(dateOrClock(run, time));
}

QString momentText(const RunSummary& run, Time time) {
    if (!run.calendar || time == never) {
        return clockText(run, time);
    }
    const bool today = absl::CivilDay(run.calendar->civil(time)) == absl::ToCivilDay(absl::Now(), run.calendar->zone());
    return qs(run.calendar->text(time, today ? "%H:%M:%S" : "%-d %b %H:%M"));
}

QString modeWord(const RunInfo& info) {
    return qs(modeNameOf(info));
}

QString modeWord(const RunInfo& info, const Snapshot& run) {
    return run.cluster && run.cluster->simulated ? "simulated watch" : modeWord(info);
}

QString numberPrefix(const RunInfo& info) {
    return info.number > 0 ? QString("#%1 ").arg(info.number) : QString();
}

QString outcomesText(const TaskCounts& counts) {
    QString text = countText(counts.completed) + " completed";
    for (const auto& [count, word] : {std::pair{counts.failed, "failed"},
                                      {counts.rejected, "rejected"},
                                      {counts.cancelled, "cancelled"},
                                      {counts.lost, "lost"}}) {
        if (count > 0) {
            text += ", " + countText(count) + ' ' + word;
        }
    }
    return text;
}

Badge badgeOf(TaskPhase phase) {
    switch (phase) {
    case TaskPhase::Future:
        return badge(Activity::NotArrived);
    case TaskPhase::Waiting:
        return badge(Activity::Waiting);
    case TaskPhase::Running:
        return badge(Activity::Running);
    default:
        return badge(static_cast<Outcome>(static_cast<int>(phase) - static_cast<int>(TaskPhase::Completed)));
    }
}

EndpointState stateOf(const EndpointRecord& endpoint) {
    if (!endpoint.present) {
        return {"not joined", badge(Activity::NotArrived)};
    }
    if (endpoint.health == Health::Dead && endpoint.service != Service::Removed) {
        return {nameOf(endpoint.health), badge(endpoint.health)};
    }
    if (endpoint.service != Service::Open) {
        return {nameOf(endpoint.service), badge(endpoint.service)};
    }
    if (endpoint.pilotsPending > 0 && endpoint.pilotsRunning == 0) {
        return {"pending", badge(Activity::Waiting)};
    }
    if (endpoint.warmth != Warmth::Warm) {
        return {nameOf(endpoint.warmth), badge(endpoint.warmth)};
    }
    if (endpoint.running > 0) {
        return {"busy", badge(Activity::Running)};
    }
    return {endpoint.health == Health::Unknown ? "no reply yet" : "idle", badge(endpoint.health)};
}

QString blockedText(const Snapshot& run, EndpointId endpoint) {
    QStringList names;
    for (const FunctionId function : run[endpoint].blocked) {
        names << qs(run.inputs.catalog()[function].name);
    }
    return names.join(", ");
}

} // namespace signalbox::ui
