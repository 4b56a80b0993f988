#include "ui/pages/timeline/task_readout.h"

#include "core/analysis/allocated_at.h"
#include "core/analysis/sentences.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {

Readout readoutAt(const TimelinePicture& picture, const BarInks& inks, QPointF pointer) {
    const auto bar = picture.barAt(pointer);
    if (!bar) {
        return {};
    }
    const Snapshot& run = picture.run;
    const Catalog& catalog = run.inputs.catalog();
    const AttemptRecord& attempt = run[bar->attempt];
    const Task task = run.inputs.task(attempt.id.task);
    Readout readout{.heading = "Task " + qs(run.inputs.taskName(task.id))};
    if (bar->count > 1) {
        readout.heading += QStringLiteral(", and %1 more: zoom in").arg(countText(bar->count - 1));
    }
    const auto add = [&](const char* name, const QString& value, bool coloured = false) {
        readout.rows.push_back(
            {coloured ? std::optional(inks.of(run, task.id)) : std::nullopt, name, firstLine(value, 60)});
    };
    const auto addTime = [&](const char* name, Time from, Time to) {
        if (from < std::min(to, run.now)) {
            add(name, secondsText(toSeconds(std::min(to, run.now) - from)));
        }
    };
    add("Function", qs(catalog[task.function].name), inks.by() == ColourBy::Function);
    if (task.user) {
        add("User", qs(catalog.users()[task.user]), inks.by() == ColourBy::User);
    }
    const auto& shares = attempt.allocation.shares;
    add("On", shares.size() == 1 ? qs(catalog.nodeName(shares.front().node)) : counted(shares.size(), "node"));
    add("Holds", qs(formatResources(attempt.allocation.held())));
    if (run[task.id].attempts > 1) {
        add("Attempt", QStringLiteral("%1 of %2, %3")
                           .arg(attempt.id.number)
                           .arg(run[task.id].attempts)
                           .arg(qs(nameOf(attempt.kind))));
    }
    addTime(attempt.previous ? "After arrival" : "Wait", run[task.id].arrival, allocatedAt(attempt));
    if (attempt.staged != never) {
        addTime("Transfer", attempt.bound, attempt.staged);
    }
    const Time working = std::min(after(attempt.started, attempt.startup), attempt.ended);
    addTime("Cold start", allocatedAt(attempt), working);
    addTime("Run", working, attempt.ended);
    add("State", attempt.exit ? qs(nameOf(*attempt.exit)) : QString("running"));
    return readout;
}

} // namespace signalbox::ui
