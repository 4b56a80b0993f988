#include "ui/pages/timeline/task_readout.h"

#include "core/analysis/allocated_at.h"
#include "core/analysis/recorded_states.h"
#include "core/analysis/sentences.h"
#include "core/run/guesses.h"
#include "ui/figures/results/pilot_text.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/results/watch_text.h"
#include "ui/figures/timeline/forecast_painter.h"
#include "ui/figures/timeline/pilot_painter.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

Readout attemptReadout(const Snapshot& run, const BarInks& inks, AttemptIndex index) {
    const Catalog& catalog = run.inputs.catalog();
    const AttemptRecord& attempt = run[index];
    const Task task = run.inputs.task(attempt.id.task);
    Readout readout{.heading = qs(wordsOf(run).task.title) + ' ' + qs(run.inputs.taskName(task.id))};
    const auto add = [&](const QString& name, const QString& value, bool coloured = false) {
        if (!value.isEmpty()) {
            readout.rows.push_back(
                {coloured ? std::optional(inks.of(run, task.id)) : std::nullopt, name, firstLine(value, 60)});
        }
    };
    const auto addTime = [&](const char* name, Time from, Time to) {
        if (from < std::min(to, run.now)) {
            add(name, secondsText(toSeconds(std::min(to, run.now) - from)));
        }
    };
    add(qs(wordsOf(run).function.title), qs(catalog[task.function].name), inks.by() == ColourBy::Function);
    add("User", qs(userNameOf(run, task.id)), inks.by() == ColourBy::User);
    add("Account", qs(accountNameOf(run, task.id)), inks.by() == ColourBy::Account);
    add("Partition", qs(partitionNameOf(run, task.id)), inks.by() == ColourBy::Partition);
    add("QOS", qs(qosNameOf(run, task.id)), inks.by() == ColourBy::Qos);
    const auto& shares = attempt.allocation.shares;
    add(guessAbout(run.inputs, task.id).empty() ? "On" : "On (a guess)",
        shares.size() == 1 ? qs(catalog.nodeName(shares.front().node)) : counted(shares.size(), "node"));
    add("Holds", qs(formatResources(attempt.allocation.held())));
    if (attempt.id.isProbe()) {
        add("Probe", QString::number(attempt.id.ordinal()));
    } else if (run[task.id].attempts > 1) {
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
    if (run.calendar) {
        add("Start", clockText(run, attempt.started));
        add("End", clockText(run, attempt.ended));
    }
    add("Expected end", forecastText(run, forecastFor(run, task.id).finish));
    const std::string_view ending = attempt.exit ? nameOf(*attempt.exit) : "running";
    add("State", qs(isRecorded(run.inputs) ? stateNameOf(run, task.id) : ending), inks.by() == ColourBy::State);
    add("Exit code", attempt.exitCode.value_or(0) != 0 ? QString::number(*attempt.exitCode) : QString());
    return readout;
}

Readout waitingReadout(const Snapshot& run, const BarInks& inks, TaskId job) {
    const Task task = run.inputs.task(job);
    const JobForecast forecast = forecastFor(run, job);
    Readout readout{.heading = "Job " + qs(run.inputs.taskName(job)),
                    .rows = {{inks.of(run, job), "State", isHeld(run, job) ? "held" : "waiting"},
                             {{}, "Job name", firstLine(qs(run.inputs.catalog()[task.function].name), 60)},
                             {{}, "User", firstLine(qs(userNameOf(run, job)), 60)},
                             {{}, "Request", qs(formatResources(task.request))},
                             {{}, "Expected start", forecastText(run, forecast.start)},
                             {{}, "Expected end", forecastText(run, forecast.finish)},
                             {{}, "Slurm's start", nearTimeText(run, slurmEstimateFor(run, job))}}};
    std::erase_if(readout.rows, [](const Readout::Row& row) { return row.value.isEmpty(); });
    return readout;
}

Readout forecastReadout(const Snapshot& run, const BarInks& inks, TaskId job) {
    if (!job) {
        return {};
    }
    return run[job].phase == TaskPhase::Running ? attemptReadout(run, inks, run[job].lastAttempt)
                                                : waitingReadout(run, inks, job);
}

Readout pilotReadout(const Snapshot& run, const PilotRecord& pilot) {
    const auto length = [](std::optional<Duration> time) { return time ? secondsText(toSeconds(*time)) : QString(); };
    const bool pending = pilot.phase == PilotPhase::Pending;
    Readout readout{.heading = "Pilot on " + berthText(run, pilot),
                    .rows = {{badgeOf(pilot).ink, "State", qs(stateWordOf(pilot))},
                             {{}, "Slurm job", jobText(pilot)},
                             {{}, "Hosts", firstLine(qs(pilot.hosts), 60)},
                             {{}, "Queued", length(timeQueued(run, pilot))},
                             {{}, "Slurm's start", pending ? clockText(run, pilot.expectedStart) : QString()},
                             {{}, "Ran", length(timeHeld(run, pilot))},
                             {{}, "Time limit at", clockText(run, pilot.until)},
                             {{}, "Tasks", pilot.started == never ? QString() : countText(pilot.attempts)},
                             {{}, pending ? "Slurm's reason" : "Why", firstLine(qs(pilot.message), 80)}}};
    std::erase_if(readout.rows, [](const Readout::Row& row) { return row.value.isEmpty(); });
    return readout;
}

void addClosures(Readout& readout, const TimelinePicture& picture, QPointF pointer) {
    const Strip* strip = picture.stripAt(pointer);
    if (picture.lanes.laneKind() != LaneKind::ByNode || strip == nullptr || !picture.plot.contains(pointer)) {
        return;
    }
    const TimeRange pixel{timeAt(picture.x.value(pointer.x() - 1)), timeAt(picture.x.value(pointer.x() + 1))};
    for (const auto& [closure, nodes] : picture.run.inputs.catalog().closures()) {
        if (!pixel.meets(closure->from, closure->to) || !std::ranges::binary_search(nodes, NodeId(strip->lane))) {
            continue;
        }
        const bool reserved = closure->kind == NodeClosure::Kind::Reservation;
        readout.heading = readout.heading.isEmpty() ? picture.laneName(strip->lane) : readout.heading;
        readout.rows.push_back({reserved ? Ink::Accent : Ink::Bad, reserved ? "Reserved" : "Down or drained",
                                firstLine(qs(closure->name), 60)});
        readout.rows.push_back({{}, "From", clockText(picture.run, closure->from)});
        readout.rows.push_back(
            {{}, "Until", closure->to == never ? "no end is known" : clockText(picture.run, closure->to)});
    }
}

} // namespace

Readout readoutAt(const TimelinePicture& picture, const BarInks& inks, QPointF pointer) {
    const std::optional<Bar> bar = picture.barAt(pointer);
    const PilotRecord* pilot = pilotAt(picture, pointer);
    Readout readout = bar                ? attemptReadout(picture.run, inks, bar->attempt)
                      : pilot != nullptr ? pilotReadout(picture.run, *pilot)
                                         : forecastReadout(picture.run, inks, forecastAt(picture, pointer));
    addClosures(readout, picture, pointer);
    return readout;
}

} // namespace signalbox::ui
