#include "ui/figures/results/watch_text.h"

#include "core/analysis/task_selection.h"
#include "ui/figures/results/status_text.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

const QueueEntry* queueEntryFor(const Snapshot& run, TaskId job) {
    return run.cluster ? run.cluster->entryOf(job) : nullptr;
}

std::int64_t daysBetween(const Calendar& calendar, Time from, Time to) {
    return absl::CivilDay(calendar.civil(to)) - absl::CivilDay(calendar.civil(from));
}

QString dayPrefix(const RunSummary& run, Time time) {
    const std::int64_t days = daysBetween(*run.calendar, run.now, time);
    return qs(run.calendar->text(time, days >= 0 && days < 7 ? "%a " : "%-d %b "));
}

} // namespace

Time submissionOf(const Snapshot& run, TaskId job) {
    const Recording* recording = run.inputs.recording(job);
    return run.inputs.arrival(job) - (recording != nullptr ? recording->held : Duration());
}

bool isMine(const Snapshot& run, TaskId job) {
    return run.cluster && userNameOf(run, job) == run.cluster->user;
}

bool isHeld(const Snapshot& run, TaskId job) {
    const QueueEntry* entry = queueEntryFor(run, job);
    return entry != nullptr && entry->hold == QueueEntry::Hold::Held;
}

JobForecast forecastFor(const Snapshot& run, TaskId job) {
    const QueueForecast* forecast = run.cluster ? run.cluster->forecastOf(job) : nullptr;
    return forecast != nullptr && !isHeld(run, job) ? forecast->times : JobForecast();
}

Time slurmEstimateFor(const Snapshot& run, TaskId job) {
    const QueueEntry* entry = queueEntryFor(run, job);
    return entry != nullptr && !isHeld(run, job) ? entry->batchEstimate : never;
}

QString nearTimeText(const RunSummary& run, Time time) {
    if (!run.calendar || time == never) {
        return clockText(run, time);
    }
    const bool today = daysBetween(*run.calendar, run.now, time) == 0;
    return (today ? QString() : dayPrefix(run, time)) + qs(run.calendar->text(time, "%H:%M"));
}

QString forecastText(const RunSummary& run, const Estimate& estimate) {
    const auto& [expected, low, high] = estimate;
    if (expected == never) {
        return {};
    }
    if (low == never || high == never) {
        return "≈ " + nearTimeText(run, expected);
    }
    if (!run.calendar) {
        return QString("≈ %1 (%2 – %3)").arg(clockText(run, expected), clockText(run, low), clockText(run, high));
    }
    const Calendar& calendar = *run.calendar;
    const bool today = daysBetween(calendar, run.now, expected) == 0;
    const auto text = [&](Time time, bool withDay) {
        return (withDay ? dayPrefix(run, time) : QString()) + qs(calendar.text(time, "%H:%M"));
    };
    const auto bound = [&](Time time) { return text(time, daysBetween(calendar, expected, time) != 0); };
    return QString("≈ %1 (%2 – %3)").arg(text(expected, !today), bound(low), bound(high));
}

const NodeStatus* statusOf(const Snapshot& run, NodeId node) {
    if (!knowsNodeStates(run)) {
        return nullptr;
    }
    // They are in the catalog's order, but for the nodes that have gone. So it is at its own position, or just before.
    const std::vector<NodeStatus>& nodes = run.cluster->nodes;
    const std::string name = run.inputs.catalog().nodeName(node);
    const std::size_t first = std::min<std::size_t>(node.index(), nodes.size() - 1);
    for (std::size_t back = 0; back < nodes.size(); ++back) {
        if (const NodeStatus& status = nodes[(first + nodes.size() - back) % nodes.size()]; status.name == name) {
            return &status;
        }
    }
    return nullptr;
}

NodeStatus::State nodeStateOf(const Snapshot& run, NodeId node) {
    const NodeStatus* status = statusOf(run, node);
    return status != nullptr ? status->state : NodeStatus::State::Unknown;
}

std::string_view wordFor(NodeStatus::State state) {
    static constexpr std::string_view words[] = {"unknown", "idle", "partly used", "full",        "draining",
                                                 "drained", "down", "reserved",    "powered down"};
    return words[static_cast<std::size_t>(state)];
}

Badge badgeOf(NodeStatus::State state) {
    static constexpr std::pair<Ink, char16_t> marks[] = {
        {Ink::Neutral, u'?'}, {Ink::Good, u'○'}, {Ink::Sky, u'◐'},    {Ink::Blue, u'●'},   {Ink::Orange, u'▽'},
        {Ink::Wine, u'⊘'},    {Ink::Bad, u'✗'},  {Ink::Indigo, u'◆'}, {Ink::Neutral, u'−'}};
    const auto [ink, glyph] = marks[static_cast<std::size_t>(state)];
    return {ink, QString(QChar(glyph))};
}

bool isOutOfService(NodeStatus::State state) {
    using enum NodeStatus::State;
    return state == Draining || state == Drained || state == Down;
}

void markGaps(Chart& chart, const Snapshot& run) {
    if (!run.cluster || run.cluster->gaps.empty()) {
        return;
    }
    Shading& shading = chart.shadings.emplace_back(Shading{.name = "Not watched"});
    for (const WatchGap& gap : run.cluster->gaps) {
        shading.periods.push_back({toSeconds(gap.from), toSeconds(gap.to)});
    }
}

} // namespace signalbox::ui
