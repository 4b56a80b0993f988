#include "core/compare/variant_words.h"
#include "core/model/vocabulary.h"
#include "ui/figures/results/answer_figures.h"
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
        facts.emplace_back(qs(keyInWords(key.toStdString())) + ", varied", distinct(values));
    }
    return facts;
}

bool namesSetting(const QString& phrase) {
    return phrase.contains('=');
}

/// The first page: all that someone who reads no further needs.
void addAnswer(Document& document, const Answer& answer, const Comparison& comparison) {
    using enum block::Paragraph::Weight;
    constexpr std::size_t mostAlternatives = 8;
    constexpr int curveHeight = 215;
    const AnswerText text = textOf(answer, comparison);
    addParagraph(document, "Period: " + qs(text.period));
    document.blocks.emplace_back(block::Heading{qs(text.question)});
    addParagraph(document, qs(text.answer), Lead);
    addParagraph(document, (QStringList{qs(text.detail)} + qsList(text.cautions)).join(' ').trimmed());
    if (Chart curve = sizeCurve(answer, comparison); !curve.empty()) {
        document.blocks.emplace_back(block::Figures{{figureOf(std::move(curve), {Document::width, curveHeight})}});
    }
    addTable(document, alternativesTable(answer, comparison), mostAlternatives);
    if (!text.whoGains.empty()) {
        document.blocks.emplace_back(block::Heading{"Who gains and who loses"});
        addParagraph(document, qs(text.whoGains));
    }
    document.blocks.emplace_back(block::Heading{"How far the replay is from the record"});
    addParagraph(document, qs(text.accuracy));
    addParagraph(document, "The replay does not model these:");
    QStringList plain = qsList(text.unmodelled);
    if (plain.removeIf(namesSetting) > 0) {
        plain.prepend("Some of the cluster's settings, which are listed further on");
    }
    document.blocks.emplace_back(block::Bullets{plain});
}

void addUnmodelledSettings(Document& document, const Answer& answer, const Comparison& comparison) {
    QStringList settings = qsList(textOf(answer, comparison).unmodelled);
    if (settings.removeIf(std::not_fn(namesSetting)); !settings.isEmpty()) {
        document.blocks.emplace_back(block::Heading{"Settings that the replay does not model"});
        document.blocks.emplace_back(block::Bullets{settings});
    }
}

/// Of a long list, those who gain most and those who lose most.
void addGroups(Document& document, std::vector<GroupChange> groups, const QString& noun, const Answer& answer,
               const Comparison& comparison) {
    constexpr std::ptrdiff_t atEachEnd = 10;
    if (groups.empty()) {
        return;
    }
    const Contender& asked = comparison.contenders[answer.alternatives[answer.asked].contender];
    document.blocks.emplace_back(block::Heading{QString("Waits by %1: %2").arg(noun, labelOf(asked))});
    if (std::ssize(groups) > 2 * atEachEnd) {
        addParagraph(document,
                     QString("Of %1, the %2 who fare best and the %2 who fare worst.")
                         .arg(counted(groups.size(), noun))
                         .arg(atEachEnd),
                     block::Paragraph::Weight::Aside);
        groups.erase(groups.begin() + atEachEnd, groups.end() - atEachEnd);
    }
    addTable(document, groupsTable(groups, capitalised(noun), comparison), groups.size());
}

/// Only the baseline and what was asked about, since the other sizes would crowd a chart.
Comparison narrowedTo(const Answer& answer, Comparison comparison) {
    if (answer.oneStrategy && answer.asked != answer.baseline) {
        comparison.contenders = {comparison.contenders[answer.alternatives[answer.baseline].contender],
                                 comparison.contenders[answer.alternatives[answer.asked].contender]};
        comparison.baseline = 0;
    }
    return comparison;
}

void addVerdict(Document& document, const Comparison& comparison) {
    constexpr auto lead = block::Paragraph::Weight::Lead;
    const auto replay = std::ranges::find_if(comparison.contenders,
                                             [](const Contender& one) { return one.distance && !one.recorded(); });
    if (replay != comparison.contenders.end()) {
        addParagraph(document,
                     distanceSentence(labelOf(*replay), *replay->distance,
                                      vocabularyOf(replay->snapshot->inputs.scenario()).task),
                     lead);
    }
    addParagraph(document, verdictOf(comparison), lead);
}

void addDifferences(Document& document, const Comparison& comparison, std::size_t challenger) {
    std::vector<Table> tables;
    for (const Dimension dimension : {Dimension::Width, Dimension::Partition, Dimension::User, Dimension::Function}) {
        if (dimension == Dimension::User && comparison.today) {
            continue; // The answer has them.
        }
        if (Table table = differencesTable(comparison, challenger, dimension);
            worthListing(table, comparison.contenders[challenger].snapshot->totals)) {
            tables.push_back(std::move(table));
        }
    }
    if (!tables.empty()) {
        document.blocks.emplace_back(
            block::Heading{(comparison.today ? "Waits by kind of work: " : "Who gains under ") +
                           labelOf(comparison.contenders[challenger])});
        for (Table& table : tables) {
            addTable(document, std::move(table), 12);
        }
    }
}

/// The contenders' own tables as one, after a column for the strategy: on each row, or only on each one's first.
Table stackedTable(const Comparison& comparison, bool nameEveryRow, Table (*tableOf)(const Contender&)) {
    Table all;
    for (const std::size_t index : comparison.ranking(comparison.rankBy)) {
        const Contender& contender = comparison.contenders[index];
        Table own = tableOf(contender);
        all.columns = own.columns;
        for (std::vector<Cell>& row : own.rows) {
            const bool named = nameEveryRow || &row == &own.rows.front();
            row.front().strong = false;
            row.insert(row.begin(), named ? Cell{.text = labelOf(contender), .swatch = inkOf(contender)} : Cell());
            all.rows.push_back(std::move(row));
        }
    }
    all.columns.insert(all.columns.begin(), {contenderHeading(comparison), false});
    return all;
}

void addEtaScores(Document& document, const Comparison& comparison) {
    Table all = stackedTable(comparison, false, [](const Contender& contender) {
        const Totals& totals = contender.runs.front().totals;
        Table scores = etaScoreTable(totals, vocabularyOf(contender.snapshot->inputs.scenario()).task);
        scores.rows.resize(totals.eta.count > 0 ? scores.rows.size() : 0);
        return scores;
    });
    if (!all.rows.empty()) {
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

} // namespace

Document comparisonReport(const Comparison& comparison, const ReportOptions& options) {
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
    const Noun& task = vocabularyOf(baseline.snapshot->inputs.scenario()).task;
    const std::optional<Answer> answer = answerOf(comparison);
    if (document.title.isEmpty()) {
        document.title =
            (scenario.isEmpty() ? counted(baseline.snapshot->totals.tasks.total, qs(task.one)) : scenario) +
            (answer && answer->oneStrategy ? ": what if?" : ": strategies compared");
    }

    if (answer) {
        addAnswer(document, *answer, comparison);
        addNotes(document, options.notes);
        addGroups(document, answer->users, "user", *answer, comparison);
        addGroups(document, answer->accounts, "account", *answer, comparison);
        addUnmodelledSettings(document, *answer, comparison);
        document.blocks.emplace_back(block::Heading{"All runs"});
    } else {
        addVerdict(document, comparison);
    }
    addTable(document, rankingTable(comparison), comparison.contenders.size());
    addParagraph(document,
                 QString("Ranked by %1 completed, then by the %2. JCT, or job completion time, is the time from a %3's "
                         "arrival to its finish. ")
                         .arg(qs(task.many), qs(plainNameOf(comparison.rankBy)), qs(task.one)) +
                     rankingFootnote(comparison),
                 block::Paragraph::Weight::Aside);
    if (!answer) {
        addCharts(document, {rankingChart(comparison)});
        addIgnored(document, baseline.runs.front().info);
        addNotes(document, options.notes);
        addInputs(document, *baseline.snapshot, factsOf(comparison));
    }

    const Comparison shown = answer ? narrowedTo(*answer, comparison) : comparison;
    document.blocks.emplace_back(block::Heading{"Utilization and waits"});
    addCharts(document, {overlaidCurves(shown, mainUseCurve(shown))});
    addCharts(document,
              {overlaidCurves(shown, Curve::Completed), overlaidCurves(shown, Curve::Queued),
               overlaidDistributions(shown, TaskFigure::Wait), overlaidDistributions(shown, TaskFigure::Jct)});
    const std::size_t challenger = challengerOf(comparison);
    if (challenger != comparison.baseline) {
        addDifferences(document, comparison, challenger);
    }
    addEtaScores(document, comparison);
    if (challenger != comparison.baseline) {
        addTimelines(document, baseline, comparison.contenders[challenger]);
    }
    const auto failuresOf = [](const Contender& contender) { return failureTable(*contender.snapshot); };
    // A replay runs a job that failed in its log to its end, so "none failed" would mislead.
    if (Table failures = stackedTable(shown, true, failuresOf); !answer || !failures.rows.empty()) {
        addFailureTable(document, std::move(failures), 24);
    }
    if (answer) {
        addInputs(document, *baseline.snapshot, factsOf(comparison));
    }
    addReproduction(document, runs, options.session);
    return document;
}

} // namespace signalbox::ui
