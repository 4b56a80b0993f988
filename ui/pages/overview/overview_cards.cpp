#include "ui/pages/overview/overview_cards.h"

#include "core/analysis/recorded_states.h"
#include "ui/figures/results/comparison_figures.h"
#include "ui/figures/results/run_charts.h"
#include "ui/figures/results/slice_figures.h"
#include "ui/figures/usage/usage_figures.h"

namespace signalbox::ui {
namespace {

bool hasFarMemory(const Snapshot& run) {
    return run.inputs.catalog().totalFarMemory() > Bytes();
}

template <Chart (*Make)(const Snapshot&)>
Chart onceRead(const Snapshot& run) {
    return run.depth == Depth::Full ? Make(run) : Chart{.emptyText = "Reading the run…"};
}

} // namespace

std::span<const OverviewCard> overviewCards() {
    using Run = const Snapshot&;
    static constexpr OverviewCard cards[] = {
        {"utilization", [](Run run) { return hasFarMemory(run) ? processorChart(run) : utilizationChart(run); }},
        {"queue", queueChart},
        {"memory", memoryChart},
        {"progress", progressChart},
        {"users", onceRead<usageByUserChart>},
        {"sizes", onceRead<waitBySizeChart>},
        {"endpoints", nullptr},
        {"accuracy", [](Run run) { return predictedVsActualChart(run, 5'000); }},
        {"end", [](Run run) { return predictedEndChart(run); }},
        {"error", [](Run run) { return etaErrorChart(run); }},
        {"times", onceRead<completionTimesChart>},
    };
    return cards;
}

std::vector<std::size_t> cardsSuiting(const Snapshot& run, bool over) {
    const Catalog& catalog = run.inputs.catalog();
    const Totals& totals = run.totals;
    const bool live = run.inputs.mode() == Mode::Live;
    const bool log = isRecorded(run.inputs) || isClusterLog(run.inputs.scenario());
    const bool waited = totals.wait && totals.wait->max > 0;
    const std::pair<std::string_view, bool> choices[] = {
        {"utilization", true},
        {"queue", true},
        {"memory", hasFarMemory(run)},
        {"progress", live},
        {"users", log && catalog.users().size() > 1},
        {"endpoints", !over || catalog.nodeCount() > 1},
        {"sizes", waited && (log || gpuBound(totals))},
        {"accuracy", totals.eta.count > 0},
        {"end", !run.curve(Curve::PredictedEnd).empty()},
        {"error", totals.eta.count > 1},
        {"times", totals.tasks.completed > 1},
        {"progress", !live},
    };
    std::vector<std::size_t> places;
    for (const auto& [name, suits] : choices) {
        if (suits) {
            const auto card = std::ranges::find(overviewCards(), name, &OverviewCard::name);
            places.push_back(static_cast<std::size_t>(card - overviewCards().begin()));
        }
    }
    return places;
}

} // namespace signalbox::ui
