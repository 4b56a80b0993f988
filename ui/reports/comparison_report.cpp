#include "ui/figures/results/comparison_figures.h"
#include "ui/figures/results/eta_figures.h"
#include "ui/figures/timeline/timeline_picture.h"
#include "ui/reports/sections.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

std::vector<std::pair<QString, QString>> factsOf(const Comparison& comparison) {
    QStringList strategies;
    QStringList seeds;
    std::map<QString, QStringList> varied;
    for (const Contender& contender : comparison.contenders) {
        for (const SavedRun& run : contender.runs) {
            if (!run.info.recorded) {
                strategies << qs(run.info.strategy);
                seeds << QString::number(run.info.seed);
            }
        }
        for (const auto& [key, value] : contender.varied) {
            varied[qs(key)] << qs(value);
        }
    }
    const auto distinct = [](QStringList words) {
        words.removeDuplicates();
        return words.join(", ");
    };
    std::vector<std::pair<QString, QString>> facts{{"Strategies", distinct(strategies)},
                                                   {"Baseline", labelOf(comparison.contenders[comparison.baseline])},
                                                   {"Seeds", distinct(seeds)}};
    for (const auto& [key, values] : varied) {
        facts.emplace_back("Varied", key + '=' + distinct(values));
    }
    return facts;
}

void addDifferences(Document& document, const Comparison& comparison, std::size_t challenger) {
    std::vector<Table> tables;
    for (const Dimension dimension : {Dimension::Width, Dimension::Partition, Dimension::User, Dimension::Function}) {
        if (Table table = differencesTable(comparison, challenger, dimension);
            worthListing(table, comparison.contenders[challenger].snapshot->totals)) {
            tables.push_back(std::move(table));
        }
    }
    if (!tables.empty()) {
        document.blocks.emplace_back(block::Heading{"Who gains under " + labelOf(comparison.contenders[challenger])});
        for (Table& table : tables) {
            addTable(document, std::move(table), 12);
        }
    }
}

void addEtaScores(Document& document, const Comparison& comparison, std::span<const std::size_t> ranking) {
    Table all;
    for (const std::size_t index : ranking) {
        const Contender& contender = comparison.contenders[index];
        const Totals& totals = contender.runs.front().totals;
        Table own = etaScoreTable(totals);
        all.columns = own.columns;
        for (std::vector<Cell>& row : own.rows) {
            const bool first = &row == &own.rows.front();
            row.front().strong = false;
            row.insert(row.begin(), first ? Cell{.text = labelOf(contender), .swatch = inkOf(contender)} : Cell());
            if (totals.eta.count > 0) {
                all.rows.push_back(row);
            }
        }
    }
    if (!all.rows.empty()) {
        all.columns.insert(all.columns.begin(), {"Strategy", false});
        document.blocks.emplace_back(block::Heading{"ETA accuracy"});
        addTable(document, std::move(all), 24);
        addParagraph(document, etaScoreExplanation(), block::Paragraph::Weight::Aside);
    }
}

/// On one time axis, so that their lengths compare.
void addTimelines(Document& document, const Contender& baseline, const Contender& challenger) {
    const Range times = TimelinePicture::wholeRun(*baseline.snapshot, challenger.snapshot.get());
    for (const Contender* contender : {&baseline, &challenger}) {
        if (!contender->snapshot->attempts.empty()) {
            document.blocks.emplace_back(block::Heading{"Timeline of " + labelOf(*contender)});
            document.blocks.emplace_back(
                block::Figures{{timelineFigure(contender->snapshot, {Document::width, 300}, times)}});
        }
    }
}

void addFailuresByContender(Document& document, const Comparison& comparison, std::span<const std::size_t> ranking) {
    Table all;
    for (const std::size_t index : ranking) {
        const Contender& contender = comparison.contenders[index];
        Table own = failureTable(*contender.snapshot);
        all.columns = own.columns;
        for (std::vector<Cell>& row : own.rows) {
            row.insert(row.begin(), {.text = labelOf(contender), .swatch = inkOf(contender)});
            all.rows.push_back(std::move(row));
        }
    }
    all.columns.insert(all.columns.begin(), {"Strategy", false});
    addFailureTable(document, std::move(all), 24);
}

} // namespace

Document comparisonReport(const Comparison& comparison, const ReportOptions& options) {
    const std::vector<std::size_t> ranking = comparison.ranking(comparison.rankBy);
    const Contender& baseline = comparison.contenders[comparison.baseline];
    const QString scenario = qs(baseline.snapshot->inputs.scenario().name);
    std::vector<const RunInfo*> runs;
    for (const Contender& contender : comparison.contenders) {
        std::ranges::transform(contender.runs, std::back_inserter(runs), [](const SavedRun& run) { return &run.info; });
    }
    const auto live = static_cast<std::size_t>(std::ranges::count(runs, Mode::Live, &RunInfo::mode));
    Document document{.title = options.title,
                      .subtitle = "Comparison of " + counted(runs.size(), "run") +
                                  (live == 0 ? QString(" · simulated") : " · " + countText(live) + " live")};
    if (document.title.isEmpty()) {
        document.title = (scenario.isEmpty() ? counted(baseline.snapshot->totals.tasks.total, "task") : scenario) +
                         ": strategies compared";
    }

    constexpr auto lead = block::Paragraph::Weight::Lead;
    const auto replay = std::ranges::find_if(comparison.contenders,
                                             [](const Contender& one) { return one.distance && !one.recorded(); });
    if (replay != comparison.contenders.end()) {
        addParagraph(document, distanceSentence(labelOf(*replay), *replay->distance), lead);
    }
    addParagraph(document, verdictOf(comparison), lead);
    addTable(document, rankingTable(comparison), ranking.size());
    addParagraph(
        document,
        "Ranked by tasks completed, then by the fourth column. JCT is the time from a task's arrival to its finish. " +
            rankingFootnote(comparison),
        block::Paragraph::Weight::Aside);
    addCharts(document, {rankingChart(comparison)});
    addIgnored(document, baseline.runs.front().info);
    addNotes(document, options.notes);
    addInputs(document, *baseline.snapshot, factsOf(comparison));

    document.blocks.emplace_back(block::Heading{"Utilization and waits"});
    addCharts(document, {overlaidCurves(comparison, mainUseCurve(comparison))});
    addCharts(document, {overlaidCurves(comparison, Curve::Completed), overlaidCurves(comparison, Curve::Queued),
                         overlaidDistributions(comparison, TaskFigure::Wait),
                         overlaidDistributions(comparison, TaskFigure::Jct)});
    const std::size_t challenger = challengerOf(comparison);
    if (challenger != comparison.baseline) {
        addDifferences(document, comparison, challenger);
    }
    addEtaScores(document, comparison, ranking);
    if (challenger != comparison.baseline) {
        addTimelines(document, baseline, comparison.contenders[challenger]);
    }
    addFailuresByContender(document, comparison, ranking);
    addReproduction(document, runs, options.session);
    return document;
}

} // namespace signalbox::ui
