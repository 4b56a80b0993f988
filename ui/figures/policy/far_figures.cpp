#include "ui/figures/policy/policy_figures.h"
#include "ui/figures/results/run_charts.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

QString bytesText(Bytes bytes) {
    return formatValue(bytes.value(), Unit::Bytes);
}

bool isLive(const Snapshot& run) {
    return run.inputs.mode() != Mode::Simulated;
}

double peakOf(const Snapshot& run, NodeId node, NodeFigure figure) {
    const TimeSeries series = run.nodeSeries(node, figure);
    return series.empty() ? 0 : series.overall().high;
}

/// All rows have one scale: local memory from the left edge, and far memory from `farFrom`.
struct MemoryScale {
    double bytes = 1;
    double farFrom = 0;
};

Board::Row memoryRow(const Snapshot& run, NodeId node, const MemoryScale& scale) {
    const Catalog& catalog = run.inputs.catalog();
    const Resources& whole = catalog[catalog.endpointOf(node)].perNode;
    const NodeRecord& record = run[node];
    const Bytes local = whole.memory.isUnlimited() ? record.held.memory : whole.memory;
    Board::Row row{qs(catalog.nodeName(node)),
                   QString("%1 of %2 CPUs · %3 local · %4 far")
                       .arg(record.held.cpus.value())
                       .arg(whole.cpus.value())
                       .arg(bytesText(record.held.memory), bytesText(record.farMemory)),
                   {{.area = {0, 0, local.value() / scale.bytes, 1}, .fill = Board::Fill::Empty},
                    {.area = {scale.farFrom, 0, 1 - scale.farFrom, 1},
                     .fill = Board::Fill::Empty,
                     .text = record.farMemory > Bytes() ? "" : "far"}}};
    double localEnd = 0;
    double farEnd = scale.farFrom;
    for (const AttemptIndex index : run.attemptsOn(node)) {
        const AttemptRecord& attempt = run[index];
        const Share& share = *std::ranges::find(attempt.allocation.shares, node, &Share::node);
        const FunctionId id = run.inputs.task(attempt.id.task).function;
        const double ratio = attempt.allocation.localRatio();
        QString tip =
            QString("Task %1\n%2 local, %3 far")
                .arg(jobTitle(run, attempt.id.task), bytesText(share.held.memory), bytesText(share.farMemory));
        if (const std::optional<FarProfile>& far = catalog[id].far; far && ratio < 1) {
            tip += QString("\nBy its profile it takes %1 times as long, and keeps at least %2 local.")
                       .arg(far->secondsAt(ratio) / far->secondsAt(1), 0, 'f', 2)
                       .arg(formatValue(far->minRatio, Unit::Share));
        }
        const auto add = [&](double& end, Bytes bytes, Board::Fill fill, const QString& text) {
            if (const double width = bytes.value() / scale.bytes; width > 0) {
                row.pieces.push_back({{end, 0, width, 1}, functionInk(id), fill, text, tip, attempt.id.task});
                end += width;
            }
        };
        add(localEnd, share.held.memory, Board::Fill::Solid,
            qs(catalog[id].name) + (ratio < 1 ? QString(" %1%").arg(std::floor(100 * ratio + 1e-6)) : QString()));
        add(farEnd, share.farMemory, Board::Fill::Hatched, {});
    }
    return row;
}

Board memoryBoard(const Snapshot& run) {
    Board board{.title = isLive(run) ? "Memory allocated on each node" : "Memory of each node",
                .note = "a task that uses far memory shows the share that is local",
                .legend = {{"local", Ink::Neutral}, {"far", Ink::Neutral, Board::Fill::Hatched}}};
    const std::vector<NodeId> nodes = nodesToDraw(run, board);
    double local = 1;
    double far = 0;
    for (const NodeId node : nodes) {
        const Bytes whole = run.inputs.catalog()[run.inputs.catalog().endpointOf(node)].perNode.memory;
        local = std::max(local, (whole.isUnlimited() ? run[node].held.memory : whole).value());
        far = std::max({far, run[node].farMemory.value(), peakOf(run, node, NodeFigure::FarMemory)});
    }
    constexpr double gap = 0.015;
    const double bytes = local * (1 + gap) + std::max(far, local / 4);
    for (const NodeId node : nodes) {
        board.rows.push_back(memoryRow(run, node, {bytes, local * (1 + gap) / bytes}));
    }
    board.rowWidth = nodes.size() > 6 ? 64 : 0;
    return board;
}

Chart nodeChart(const Snapshot& run, NodeFigure figure, QString title, Axis y, double factor = 1) {
    constexpr std::size_t mostLines = 6;
    Chart chart = chartOverTime(run, std::move(title), std::move(y), "This fills in once a task uses far memory.");
    for (std::size_t index = 0; index < std::min(run.nodes.size(), mostLines); ++index) {
        Series series =
            levelSeries(run.nodeSeries(NodeId(index), figure), qs(run.inputs.catalog().nodeName(NodeId(index))),
                        seriesInk(index), Mark::Steps, false);
        std::ranges::for_each(series.points, [&](QPointF& point) { point.ry() *= factor; });
        chart.series.push_back(std::move(series));
    }
    if (run.nodes.size() > mostLines) {
        chart.note = QString("the first %1 of %2").arg(mostLines).arg(counted(run.nodes.size(), "node"));
    }
    return chart;
}

Chart trafficChart(const Snapshot& run, NodeFigure figure, QString title) {
    return nodeChart(run, figure, std::move(title), {.title = "per second", .unit = Unit::Bytes}, 1.0 / 8);
}

std::vector<Chart> modelledFarCharts(const Snapshot& run) {
    return {nodeChart(run, NodeFigure::FarMemory, "Far memory by node", {.unit = Unit::Bytes}),
            nodeChart(run, NodeFigure::LocalMemory, "Local memory by node", {.unit = Unit::Bytes}),
            trafficChart(run, NodeFigure::FarTraffic, "Modelled far traffic, in and out")};
}

std::vector<Chart> liveFarCharts(const Snapshot& run) {
    std::vector<Chart> charts{nodeChart(run, NodeFigure::FarMemory, "Far memory allocated", {.unit = Unit::Bytes})};
    // Nothing is measured under a strategy that does not limit memory.
    if (std::ranges::none_of(run.nodes, [](const NodeRecord& node) { return node.measured && node.measured->far; })) {
        charts.push_back(nodeChart(run, NodeFigure::LocalMemory, "Local memory allocated", {.unit = Unit::Bytes}));
        return charts;
    }
    charts.push_back(nodeChart(run, NodeFigure::MeasuredFarPages, "Far pages, measured", {.unit = Unit::Count}));
    charts.push_back(trafficChart(run, NodeFigure::MeasuredFarOut, "Traffic out to swap, measured"));
    charts.push_back(trafficChart(run, NodeFigure::MeasuredFarIn, "Traffic in from swap, measured"));
    return charts;
}

} // namespace

PolicyFigures farMemoryFigures(const Snapshot& run) {
    const auto usingFarMemory = attemptsPlacedBy(run, Rule::FarFit);
    PolicyFigures figures{"Far memory",
                          {{"Started using far memory", countText(static_cast<std::size_t>(usingFarMemory))},
                           {isLive(run) ? "Mean far memory allocated" : "Mean use of far memory",
                            formatValue(run.totals.utilization.farMemory.value_or(0), Unit::Share)},
                           {"Deadlines missed", countText(run.totals.deadlineMisses)}},
                          memoryBoard(run),
                          isLive(run) ? liveFarCharts(run) : modelledFarCharts(run)};
    if (const std::optional<FarTotals>& far = run.totals.far) {
        const QString source = far->measured ? "measured" : "modelled";
        figures.totals.emplace_back("Traffic out / in, " + source, formatValue(far->bytesOut, Unit::Bytes) + " / " +
                                                                       formatValue(far->bytesIn, Unit::Bytes));
        figures.totals.emplace_back("Most far pages, " + source, countText(far->peakPages));
    }
    return figures;
}

} // namespace signalbox::ui
