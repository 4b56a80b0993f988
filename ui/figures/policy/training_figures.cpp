#include "core/model/policy_samples.h"
#include "core/model/training_curves.h"
#include "ui/figures/policy/policy_figures.h"
#include "ui/figures/results/run_charts.h"
#include "ui/widgets/text.h"

#include <set>

namespace signalbox::ui {
namespace {

Board::Row trainingRow(const Snapshot& run, NodeId node) {
    const Catalog& catalog = run.inputs.catalog();
    const Resources& whole = catalog[catalog.endpointOf(node)].perNode;
    const Resources& held = run[node].held;
    Board::Row row{qs(catalog.nodeName(node)),
                   QString("%1 of %2 CPUs").arg(held.cpus.value()).arg(whole.cpus.value()),
                   {{.area = {0, 0, 1, 1}, .fill = Board::Fill::Empty}}};
    if (whole.gpus > Gpus()) {
        row.figure += QString(" · %1 of %2 GPUs").arg(held.gpus.value()).arg(whole.gpus.value());
    }
    double end = 0;
    for (const AttemptIndex index : run.attemptsOn(node)) {
        const AttemptRecord& attempt = run[index];
        const TaskId task = attempt.id.task;
        const FunctionId function = run.inputs.task(task).function;
        if (!catalog[function].training) {
            continue;
        }
        const bool probe = attempt.id.isProbe();
        const bool restoring = startingUp(run, attempt);
        const QString tip =
            QString("Job %1\n%2, %3%4")
                .arg(jobTitle(run, task), counted(static_cast<std::size_t>(attempt.allocation.servers()), "server"),
                     counted(static_cast<std::size_t>(attempt.allocation.workers()), "worker"),
                     probe ? "\nThis is a probe, which measures its speed at this size."
                           : (restoring ? "\nIt is restoring its checkpoint." : ""));
        const auto add = [&](int count, const Resources& each, Board::Fill fill, const QString& role) {
            const double width = std::max(each.cpus.value(), 0.1) / std::max(whole.cpus.value(), 0.1);
            for (; count > 0 && end + width < 1.001; --count, end += width) {
                row.pieces.push_back({{end, 0, width, 1},
                                      functionInk(function),
                                      restoring || probe ? Board::Fill::Faint : fill,
                                      (probe ? "probe" : role) + ' ' + qs(run.inputs.taskName(task)),
                                      tip,
                                      task});
            }
        };
        const Share& share = *std::ranges::find(attempt.allocation.shares, node, &Share::node);
        add(share.workers, catalog[function].training->worker, Board::Fill::Solid, "worker");
        add(share.servers, catalog[function].training->server, Board::Fill::Hatched, "server");
    }
    return row;
}

Board trainingBoard(const Snapshot& run) {
    Board board{.title = "Servers and workers on each node",
                .note = "click one to see its job's curves",
                .legend = {{"worker"},
                           {"server", Ink::Neutral, Board::Fill::Hatched},
                           {"probing or restarting", Ink::Neutral, Board::Fill::Faint}},
                .rowWidth = 34};
    for (const NodeId node : nodesToDraw(run, board)) {
        board.rows.push_back(trainingRow(run, node));
    }
    return board;
}

/// The oldest job that is running, else the one that ran last.
TaskId jobToShow(const Snapshot& run) {
    TaskId oldest;
    TaskId last;
    for (const AttemptRecord& attempt : run.attempts) {
        if (attempt.allocation.workers() > 0) {
            last = attempt.id.task;
            oldest = !attempt.exit && (!oldest || run[last].arrival < run[oldest].arrival) ? last : oldest;
        }
    }
    return oldest ? oldest : last;
}

Chart workersChart(const Snapshot& run) {
    Chart chart = chartOverTime(run, "Workers by model", {.unit = Unit::Count}, "This fills in once a job starts.");
    chart.stacked = true;
    const Catalog& catalog = run.inputs.catalog();
    const std::size_t named = std::min(catalog.functions().size(), seriesInkCount);
    for (std::size_t function = 0; function < named; ++function) {
        chart.series.push_back(
            {.name = qs(catalog[FunctionId(function)].name), .ink = functionInk(FunctionId(function))});
    }
    chart.series.push_back({.name = "others", .ink = Ink::Neutral});
    StackBuilder stack;
    for (const AttemptRecord& attempt : run.attempts) {
        stack.add(attempt, std::min<std::size_t>(run.inputs.task(attempt.id.task).function.index(), named),
                  attempt.allocation.workers());
    }
    stack.fill(run, chart.series);
    return chart;
}

/// What the samples say of one job and its function.
struct Fits {
    std::optional<StepCurve> speed;
    std::map<int, std::vector<QPointF>> probes; ///< By servers: workers and steps a second.
    std::map<double, double> losses;            ///< By epoch, as one may be reported twice.
    std::optional<LossCurve> loss;
    double epochs = 0;

    Fits(const Snapshot& run, TaskId job) {
        const FunctionId function = run.inputs.task(job).function;
        for (const auto& [time, sample] : run.policySamples) {
            const std::vector<double>& values = sample.values;
            if (sample.task == job && sample.name == samples::losses) {
                for (std::size_t i = 0; i + 1 < values.size(); i += 2) {
                    losses[values[i]] = values[i + 1];
                }
            } else if (sample.task == job && sample.name == samples::lossFit && values.size() >= 5) {
                loss = {{values[0], values[1], values[2]}, static_cast<int>(values[3])};
                epochs = values[4];
            } else if (sample.name == samples::speedFit && values.size() >= 5 &&
                       run.inputs.task(sample.task).function == function) {
                speed = {{values[0], values[1], values[2], values[3], values[4]},
                         run.inputs.catalog()[function].training->mode};
            } else if (sample.name == samples::probe && values.size() >= 4 && values[3] > 0 &&
                       run.inputs.task(sample.task).function == function) {
                probes[static_cast<int>(std::min(values[0], 1e6))].emplace_back(values[1], values[3]);
            }
        }
    }
};

Series speedLine(const StepCurve& speed, int servers, int mostWorkers) {
    Series line;
    for (int workers = 1; workers <= mostWorkers; ++workers) {
        line.points.emplace_back(workers, 1 / speed.seconds(servers, workers));
    }
    return line;
}

/// A line for each number of servers that was probed or is allocated, with its probes as dots of the same colour.
Chart speedChart(const Fits& fits, const Allocation& latest) {
    Chart chart{.title =
                    !fits.speed ? "Probed speed" : (fits.probes.empty() ? "Fitted speed" : "Fitted speed, and probes"),
                .x = {.title = "workers", .unit = Unit::Count},
                .y = {.title = "steps a second"},
                .emptyText = "This fills in as the job's function is measured at several sizes."};
    std::set<int> serverCounts{std::max(latest.servers(), 1)};
    std::ranges::copy(std::views::keys(fits.probes), std::inserter(serverCounts, serverCounts.end()));
    for (std::size_t shown = 0; const int servers : serverCounts) {
        const Ink ink = seriesInk(shown++);
        QString name = counted(static_cast<std::size_t>(servers), "server");
        if (fits.speed) {
            Series& line =
                chart.series.emplace_back(speedLine(*fits.speed, servers, std::max(latest.workers() + 2, 12)));
            line.name = std::exchange(name, {});
            line.ink = ink;
            line.stroke = servers == latest.servers() ? Qt::SolidLine : Qt::DashLine;
        }
        if (const auto probed = fits.probes.find(servers); probed != fits.probes.end()) {
            chart.series.push_back({.name = name, .mark = Mark::Scatter, .ink = ink, .points = probed->second});
        }
    }
    if (latest.workers() > 0 && !chart.series.empty()) {
        chart.guides.push_back({Guide::Kind::Vertical, 1.0 * latest.workers(), "allocated"});
    }
    return chart;
}

Chart lossChart(const Fits& fits) {
    constexpr int segments = 100;
    Chart chart{.title = "Loss",
                .x = {.title = "epoch", .unit = Unit::Count},
                .series = {{.name = "reported", .mark = Mark::Scatter, .ink = Ink::Orange}},
                .emptyText = "This fills in as the job reports the loss of each epoch."};
    std::ranges::transform(fits.losses, std::back_inserter(chart.series[0].points),
                           [](const auto& reported) { return QPointF(reported.first, reported.second); });
    if (fits.loss) {
        Series line{.name = "fitted"};
        const double first = fits.loss->origin + 1;
        for (int segment = 0; segment <= segments; ++segment) {
            const double epoch = first + std::max(fits.epochs - first, 0.0) * segment / segments;
            line.points.emplace_back(epoch, fits.loss->at(epoch));
        }
        chart.series.insert(chart.series.begin(), std::move(line));
        chart.guides.push_back({Guide::Kind::Vertical, fits.epochs, "expected end"});
        chart.x.max = 1.05 * fits.epochs;
    }
    return chart;
}

Chart sizeChart(const Snapshot& run, TaskId job) {
    Chart chart{.title = "Size",
                .x = {.unit = Unit::Seconds, .calendar = run.calendar},
                .y = {.unit = Unit::Count},
                .overTime = true,
                .emptyText = "This fills in once the job starts."};
    Series workers{.name = "workers", .mark = Mark::Steps};
    Series servers{.name = "servers", .mark = Mark::Steps, .ink = Ink::Orange, .stroke = Qt::DashLine};
    const auto mark = [&](Time time, const Allocation& allocation) {
        if (!workers.points.empty() && workers.points.back().x() == toSeconds(time)) {
            workers.points.pop_back();
            servers.points.pop_back();
        }
        workers.points.emplace_back(toSeconds(time), allocation.workers());
        servers.points.emplace_back(toSeconds(time), allocation.servers());
    };
    for (const AttemptIndex index : run.attemptsOf(job)) {
        if (const AttemptRecord& attempt = run[index]; attempt.sent != never && !attempt.id.isProbe()) {
            mark(attempt.sent, attempt.allocation);
            mark(std::min(attempt.ended, run.now), attempt.exit ? Allocation() : attempt.allocation);
        }
    }
    chart.series = {std::move(workers), std::move(servers)};
    return chart;
}

} // namespace

PolicyFigures trainingFigures(const Snapshot& run, TaskId focus) {
    const AttemptCounts& attempts = run.totals.attempts;
    const bool live = run.inputs.mode() == Mode::Live;
    const auto stragglers = attemptsPlacedBy(run, Rule::StragglerReplaced);
    PolicyFigures figures{"Elastic training",
                          {{"Probing", secondsText(attempts.probeSeconds)},
                           {live ? "Rescaling (measured)" : "Rescaling", secondsText(attempts.startupSeconds)},
                           {"Restarts", countText(attempts.preemptions)},
                           {"Stragglers replaced", countText(static_cast<std::size_t>(stragglers))}},
                          trainingBoard(run)};
    const bool suits =
        focus && focus.index() < run.tasks.size() && run.inputs.catalog()[run.inputs.task(focus).function].training;
    if (const TaskId job = suits ? focus : jobToShow(run)) {
        const Fits fits(run, job);
        const AttemptIndex latest = run[job].lastAttempt;
        const bool allocated = latest && !run[latest].id.isProbe();
        figures.charts = {speedChart(fits, allocated ? run[latest].allocation : Allocation()), lossChart(fits),
                          sizeChart(run, job)};
        for (Chart& chart : figures.charts) {
            chart.note = "job " + jobTitle(run, job);
        }
    }
    figures.charts.push_back(workersChart(run));
    return figures;
}

} // namespace signalbox::ui
