#include "ui/figures/usage/usage_figures.h"

#include "core/analysis/sentences.h"
#include "core/model/vocabulary.h"
#include "core/run/guesses.h"
#include "ui/figures/results/pilot_text.h"
#include "ui/figures/results/run_charts.h"
#include "ui/figures/results/watch_text.h"
#include "ui/widgets/text.h"

#include <numeric>

namespace signalbox::ui {
namespace {

constexpr std::size_t mostStacked = 8;

/// The colour that the Timeline gives to the group's tasks. None if it does not colour by such groups.
std::optional<Ink> timelineInkOf(const Snapshot& run, const TaskSelection& group) {
    for (const TaskFacet& facet : taskFacets()) {
        if (const std::optional<std::string>& name = group.*facet.choice) {
            const std::vector<std::string> names = facet.names(run);
            if (const auto found = std::ranges::find(names, *name); found != names.end()) {
                return seriesInk(static_cast<std::size_t>(found - names.begin()));
            }
        }
    }
    return std::nullopt;
}

/// By row. Those with the most hours get a colour each, and the rest are Ink::Neutral. It is the Timeline's colour,
/// unless that repeats the colour of a larger one.
std::vector<Ink> inksOf(const Snapshot& run, const Usage& usage, Resource resource) {
    const auto hours = [&](std::size_t row) {
        return resource == Resource::Gpu ? usage.rows[row].gpuHours : usage.rows[row].cpuHours;
    };
    std::vector<std::size_t> order(usage.rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), hours);
    std::vector<Ink> inks(order.size(), Ink::Neutral);
    order.resize(std::min(order.size(), mostStacked));
    std::erase_if(order, [&](std::size_t row) { return hours(row) <= 0; });
    const auto offer = [&](std::size_t row, Ink ink) {
        if (inks[row] == Ink::Neutral && std::ranges::count(inks, ink) == 0) {
            inks[row] = ink;
        }
    };
    for (const std::size_t row : order) {
        offer(row, timelineInkOf(run, usage.rows[row].group.selection).value_or(Ink::Neutral));
    }
    for (const std::size_t row : order) {
        for (std::size_t index = 0; index < seriesInkCount; ++index) {
            offer(row, seriesInk(index));
        }
    }
    return inks;
}

Series stackedSeries(const Usage& usage, const std::vector<double>& means, QString name, Ink ink) {
    Series series{.name = std::move(name), .mark = Mark::Area, .ink = ink};
    const double step = toSeconds(usage.to - usage.from) / Usage::steps;
    for (std::size_t index = 0; index <= means.size(); ++index) {
        series.points.emplace_back(toSeconds(usage.from) + step * static_cast<double>(index),
                                   means[std::min(index, means.size() - 1)]);
    }
    return series;
}

Shading idleShading(const Snapshot& run, const IdleTime& idle) {
    std::vector<IdlePeriod> periods = largestPeriods(run, idle, idle.periods.size());
    std::ranges::sort(periods, {}, &IdlePeriod::from);
    Shading shading{.name = QString("CPUs idle while %1 waited%2")
                                .arg(qs(vocabularyOf(run.inputs.scenario()).task.many),
                                     sizeIsGuessed(run.inputs) ? " (guessed)" : ""),
                    .ink = Ink::Warning};
    for (const IdlePeriod& period : periods) {
        shading.periods.push_back({toSeconds(period.from), toSeconds(period.to)});
    }
    return shading;
}

Cell hoursCell(double seconds) {
    return {qs(formatHours(inHours(seconds))), seconds};
}

} // namespace

Table usageTable(const Snapshot& run, const Usage& usage, std::optional<Resource> charted) {
    const std::vector<UsageColumn> columns = usageColumns(run, usage);
    const std::vector<Ink> inks = inksOf(run, usage, charted.value_or(usage.main));
    Table table{.columns = {{qs(titleOf(usage.by)), false}}};
    for (const UsageColumn& column : columns) {
        table.columns.push_back({qs(column.title)});
    }
    for (const UsageRow& row : usage.rows) {
        const std::optional<SizeClass>& size = row.group.selection.size;
        std::vector<Cell> cells{{.text = firstLine(qs(labelOf(row))),
                                 .number = size ? std::optional(size->most) : std::nullopt,
                                 .swatch = charted ? std::optional(inks[table.rows.size()]) : std::nullopt}};
        for (const UsageColumn& column : columns) {
            const std::optional<double> value = column.of(usage, row);
            cells.push_back(value ? Cell{qs(column.text(usage, row)), value} : cellOf(value, Unit::Number));
        }
        table.rows.push_back(std::move(cells));
    }
    return table;
}

Chart usageChart(const Snapshot& run, const Usage& usage, Resource resource, const IdleTime& idle) {
    const QString unit = resource == Resource::Gpu ? "GPUs" : "CPUs";
    Chart chart = chartOverTime(run, QString("%1 allocated, by %2").arg(unit, qs(wordFor(usage.by))), {.title = unit},
                                QString("No %1 were allocated in this period.").arg(unit));
    chart.stacked = true;
    const std::vector<Ink> inks = inksOf(run, usage, resource);
    std::vector<double> rest(Usage::steps);
    std::size_t others = 0;
    for (std::size_t index = 0; index < usage.rows.size(); ++index) {
        const UsageRow& row = usage.rows[index];
        const std::vector<double>& means = resource == Resource::Gpu ? row.gpus : row.cpus;
        if (inks[index] != Ink::Neutral) {
            chart.series.push_back(stackedSeries(usage, means, firstLine(qs(labelOf(row)), 24), inks[index]));
        } else if (!means.empty()) {
            std::ranges::transform(rest, means, rest.begin(), std::plus());
            ++others;
        }
    }
    if (others > 0) {
        chart.series.push_back(stackedSeries(usage, rest, counted(others, "other"), Ink::Neutral));
    }
    if (chart.series.empty()) {
        return chart;
    }
    chart.note = "means over " + secondsText(toSeconds(usage.to - usage.from) / Usage::steps);
    const char* whole = sizeIsGuessed(run.inputs) ? "all %1 (guessed)"
                        : usesPilots(run)         ? "all %1, with every pilot running"
                                                  : "all %1";
    chart.guides = {
        {Guide::Kind::Horizontal, run.inputs.catalog().totalResources()[resource], QString(whole).arg(unit)}};
    if (Shading shading = idleShading(run, idle); resource == Resource::Cpu && !shading.periods.empty()) {
        chart.shadings = {std::move(shading)};
    }
    markGaps(chart, run);
    return chart;
}

Chart usageByUserChart(const Snapshot& run) {
    const Usage usage = usageOf(run, Grouping::User);
    return usageChart(run, usage, usage.main, idleWhileWaiting(run));
}

std::vector<IdlePeriod> largestPeriods(const Snapshot& run, const IdleTime& idle, std::size_t most) {
    constexpr int pixels = 1000;
    std::vector<IdlePeriod> periods;
    std::ranges::copy_if(idle.periods, std::back_inserter(periods), [&](const IdlePeriod& period) {
        return period.to - period.from >= (run.now - run.begin) / pixels;
    });
    std::ranges::stable_sort(periods, std::greater(), &IdlePeriod::cpuSeconds);
    periods.resize(std::min(most, periods.size()));
    return periods;
}

Table idleTable(const Snapshot& run, std::span<const IdlePeriod> periods) {
    const QString mark = sizeIsGuessed(run.inputs) ? " (guessed)" : "";
    Table table{.columns = {{"Largest idle periods" + mark, false},
                            {"Lasting"},
                            {"Mean idle CPUs"},
                            {"CPU hours"},
                            {QString("Most %1 waiting").arg(qs(vocabularyOf(run.inputs.scenario()).task.many))}}};
    for (const IdlePeriod& period : periods) {
        const double length = toSeconds(period.to - period.from);
        table.rows.push_back({{"from " + qs(dateOrClock(run, period.from)), toSeconds(period.from)},
                              cellOf(length, Unit::Seconds),
                              cellOf(period.cpuSeconds / length, Unit::Number),
                              hoursCell(period.cpuSeconds),
                              cellOf(period.mostWaiting)});
    }
    return table;
}

Table waitCausesTable(const Snapshot& run) {
    const std::vector<WaitShare> shares = waitsByCause(run);
    const double all = std::transform_reduce(shares.begin(), shares.end(), 0.0, std::plus(),
                                             [](const WaitShare& share) { return share.seconds; });
    Table table{.columns = {{"Cause of waiting, as simulated", false}, {"Hours waited"}, {"Share"}}};
    for (const WaitShare& share : shares) {
        table.rows.push_back(
            {{qs(titleOf(share.cause))}, hoursCell(share.seconds), cellOf(share.seconds / all, Unit::Share)});
    }
    return table;
}

std::vector<std::pair<QString, QString>> usageHeadlines(const Snapshot& run, const Usage& usage) {
    std::vector<std::pair<QString, QString>> headlines;
    for (const UsageColumn& column : usageColumns(run, usage)) {
        if (column.headline) {
            headlines.emplace_back(qs(column.title), qs(column.text(usage, usage.total)));
        }
    }
    return headlines;
}

} // namespace signalbox::ui
