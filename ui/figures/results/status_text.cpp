#include "ui/figures/results/status_text.h"

#include "core/analysis/sentences.h"
#include "core/model/quantities.h"
#include "ui/widgets/text.h"

#include <QDateTime>

namespace signalbox::ui {

QString momentText(Time time, const RunInfo& info) {
    if (info.mode != Mode::Live) {
        return qs(formatClock(time));
    }
    const QDateTime moment = QDateTime::fromMSecsSinceEpoch(info.startedAt + time.time_since_epoch().count() / 1000);
    return moment.toString(moment.date() == QDate::currentDate() ? "HH:mm:ss" : "d MMM HH:mm");
}

QString clockText(Time time) {
    return time == never ? QString() : qs(formatClock(time));
}

QString modeWord(const RunInfo& info) {
    return qs(modeNameOf(info));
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
    if (endpoint.warmth != Warmth::Warm) {
        return {nameOf(endpoint.warmth), badge(endpoint.warmth)};
    }
    if (endpoint.running > 0) {
        return {"busy", badge(Activity::Running)};
    }
    return {endpoint.health == Health::Unknown ? "not heard" : "idle", badge(endpoint.health)};
}

QString blockedText(const Snapshot& run, EndpointId endpoint) {
    QStringList names;
    for (const FunctionId function : run[endpoint].blocked) {
        names << qs(run.inputs.catalog()[function].name);
    }
    return names.join(", ");
}

} // namespace signalbox::ui
