#include "ui/figures/policy/policy_figures.h"

#include "core/analysis/allocated_at.h"
#include "core/strategy/strategies.h"
#include "ui/figures/results/run_charts.h"
#include "ui/widgets/text.h"

#include <set>

namespace signalbox::ui {
namespace {

Chart blockingChart(const Snapshot& run) {
    Chart chart = chartOverTime(run, "Blocking index", {}, "This fills in once a task of known length has to wait.");
    chart.note = "time waited over time left, for waiting tasks";
    if (const TimeSeries& index = run.curve(Curve::BlockingIndex); !index.empty() && index.overall().high > 0) {
        chart.series.push_back(levelSeries(index, {}, Ink::Vermilion, Mark::Steps, false));
    }
    return chart;
}

void addFunctionKeys(const Snapshot& run, Board& board) {
    std::set<FunctionId> shown;
    for (const Board::Row& row : board.rows) {
        for (const Board::Piece& piece : row.pieces) {
            if (piece.task) {
                shown.insert(run.inputs.task(piece.task).function);
            }
        }
    }
    for (const FunctionId function : shown) {
        board.legend.push_back({qs(run.inputs.catalog()[function].name), functionInk(function)});
    }
}

} // namespace

std::optional<PolicyKind> policyKindOf(const Snapshot& run) {
    const auto row = std::ranges::find(allStrategies(), run.strategy, &StrategyRow::name);
    Needs needs = row == allStrategies().end() ? Needs() : row->needs;
    if (!needs.farMemory && !needs.training && !needs.gpus && run.inputs.taskCount() > 0) {
        const Task first = run.inputs.task(TaskId(0));
        const Function& function = run.inputs.catalog()[first.function];
        needs = {.farMemory = function.far && run.inputs.catalog().totalFarMemory() > Bytes(),
                 .training = function.training.has_value(),
                 .gpus = stagesOf(first, function) != nullptr};
    }
    if (needs.training || needs.gpus) {
        return needs.training ? PolicyKind::Training : PolicyKind::GpuSharing;
    }
    return needs.farMemory ? std::optional(PolicyKind::FarMemory) : std::nullopt;
}

PolicyFigures policyFigures(const Snapshot& run, PolicyKind kind, TaskId focus) {
    PolicyFigures figures = kind == PolicyKind::FarMemory
                                ? farMemoryFigures(run)
                                : (kind == PolicyKind::Training ? trainingFigures(run, focus) : gpuSharingFigures(run));
    const auto addMean = [&](const char* name, Curve curve) {
        if (const TimeSeries& series = run.curve(curve); !series.empty()) {
            figures.totals.emplace_back(name, formatValue(std::round(100 * series.overall().mean) / 100, Unit::Number));
        }
    };
    addMean("Mean queue", Curve::Queued);
    // The blocking index needs each task's length, which a training job does not have, and a live task need not.
    if (kind != PolicyKind::Training &&
        (run.inputs.mode() == Mode::Simulated || run.curve(Curve::BlockingIndex).overall().high > 0)) {
        addMean("Mean blocking index", Curve::BlockingIndex);
        figures.charts.push_back(blockingChart(run));
    }
    addFunctionKeys(run, figures.board);
    // Not by the count of running tasks, in which a job that is being probed waits.
    if (std::ranges::none_of(run.endpoints, &EndpointRecord::running)) {
        figures.board.rows.clear();
        figures.board.legend.clear();
    }
    figures.board.emptyText = run.totals.tasks.ended() == run.totals.tasks.total
                                  ? "The run is over. Click a moment in a chart to see what was running then."
                                  : "Nothing is running at this moment.";
    return figures;
}

std::vector<NodeId> nodesToDraw(const Snapshot& run, Board& board) {
    const bool all = run.nodes.size() <= Board::mostRows;
    std::vector<NodeId> nodes;
    for (std::size_t node = 0; node < run.nodes.size() && nodes.size() < Board::mostRows; ++node) {
        if (all || run.nodes[node].held != Resources()) {
            nodes.emplace_back(node);
        }
    }
    if (!all) {
        board.note =
            QString("the first %1 in use, of %2").arg(countText(nodes.size()), counted(run.nodes.size(), "node"));
    }
    return nodes;
}

QString jobTitle(const Snapshot& run, TaskId task) {
    return qs(run.inputs.taskName(task)) + " (" + qs(run.inputs.catalog()[run.inputs.task(task).function].name) + ')';
}

std::ptrdiff_t attemptsPlacedBy(const Snapshot& run, Rule rule) {
    return std::ranges::count_if(run.attempts,
                                 [&](const AttemptRecord& it) { return it.rule == rule && run.includes(it.id.task); });
}

bool startingUp(const Snapshot& run, const AttemptRecord& attempt) {
    return after(attempt.started, attempt.startup) > run.now;
}

void StackBuilder::add(const AttemptRecord& attempt, std::size_t layer, double amount) {
    if (allocatedAt(attempt) < attempt.ended) {
        changes_.emplace_back(allocatedAt(attempt), layer, amount);
        changes_.emplace_back(attempt.ended, layer, -amount);
    }
}

void StackBuilder::fill(const Snapshot& run, std::vector<Series>& layers) {
    constexpr int mostMoments = 600;
    std::ranges::sort(changes_);
    const Duration grain = (run.now - run.begin) / mostMoments;
    std::vector<double> levels(layers.size());
    std::vector<bool> used(layers.size());
    const auto mark = [&](Time time) {
        for (std::size_t layer = 0; layer < layers.size(); ++layer) {
            layers[layer].points.emplace_back(toSeconds(time), std::max(levels[layer], 0.0));
        }
    };
    for (auto change = changes_.begin(); change != changes_.end() && std::get<Time>(*change) <= run.now;) {
        const Time first = std::get<Time>(*change);
        for (; change != changes_.end() && std::get<Time>(*change) <= std::min(first + grain, run.now); ++change) {
            const auto [time, layer, amount] = *change;
            levels[layer] += amount;
            used[layer] = true;
        }
        mark(first);
    }
    mark(run.now);
    std::vector<Series> kept;
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
        if (used[layer]) {
            kept.push_back(std::move(layers[layer]));
            kept.back().mark = Mark::Area;
        }
    }
    layers = std::move(kept);
}

} // namespace signalbox::ui
