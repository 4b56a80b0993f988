#include "ui/reports/usage_sections.h"

#include "core/model/vocabulary.h"
#include "core/run/guesses.h"
#include "ui/figures/usage/usage_figures.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

void addUsageChart(Document& document, const Snapshot& run, const Usage& usage, Resource resource) {
    if (Chart chart = usageChart(run, usage, resource, idleWhileWaiting(run)); !chart.empty()) {
        document.blocks.emplace_back(block::Figures{{figureOf(std::move(chart), {Document::width, 280})}});
    }
}

void addBullets(Document& document, std::vector<std::string> items) {
    std::erase(items, "");
    if (!items.empty()) {
        document.blocks.emplace_back(block::Bullets{qsList(items)});
    }
}

/// The exit statuses that occur most, as "1 (950), 127 (40), others (17)".
QString commonStatuses(const std::map<int, std::size_t>& jobsByStatus) {
    constexpr std::size_t mostNamed = 3;
    std::vector<std::pair<int, std::size_t>> statuses(jobsByStatus.begin(), jobsByStatus.end());
    std::ranges::stable_sort(statuses, std::greater(), &std::pair<int, std::size_t>::second);
    QStringList parts;
    std::size_t others = 0;
    for (const auto& [status, jobs] : statuses) {
        if (static_cast<std::size_t>(parts.size()) < mostNamed) {
            parts << QString("%1 (%2)").arg(QString::number(status), countText(jobs));
        } else {
            others += jobs;
        }
    }
    return parts.join(", ") + (others > 0 ? QString(", others (%1)").arg(countText(others)) : QString());
}

} // namespace

void addRecordedSummary(Document& document, const Snapshot& run) {
    const Usage usage = usageOf(run, Grouping::User);
    addParagraph(document, qs(usageOverview(run, usage)), block::Paragraph::Weight::Lead);
    block::Tiles tiles;
    for (const auto& [label, value] : usageHeadlines(run, usage)) {
        tiles.tiles.push_back({label, value});
    }
    document.blocks.emplace_back(std::move(tiles));
    addBullets(document, {whoUsedMost(run, usage), whoWaitedLongest(run, usage), whoFailedMost(run, usage)});
    addUsageChart(document, run, usage, usage.main);
    if (const std::vector<std::string> caveats = caveatsAbout(run); !caveats.empty()) {
        document.blocks.emplace_back(block::Heading{"What is guessed or missing"});
        addBullets(document, caveats);
    }
}

void addReplayLimits(Document& document, const RunResult& run) {
    const Scenario& scenario = run.snapshot->inputs.scenario();
    for (const std::string& caveat : caveatsAbout(*run.snapshot)) {
        addParagraph(document, qs(caveat));
    }
    RunInfo info = run.info;
    std::ranges::copy_if(scenario.rules->unmodelled, std::back_inserter(info.ignored),
                         [&](const std::string& rule) { return std::ranges::count(run.info.ignored, rule) == 0; });
    addIgnored(document, info);
}

void addUsage(Document& document, const Snapshot& run) {
    constexpr std::size_t mostRows = 25;
    const Usage byUser = usageOf(run, Grouping::User);
    document.blocks.emplace_back(block::Heading{"Usage"});
    if (!isRecorded(run.inputs)) {
        addBullets(document, {whoUsedMost(run, byUser), whoWaitedLongest(run, byUser)});
        addUsageChart(document, run, byUser, byUser.main);
    }
    addParagraph(document, qs(explainColumns(run, byUser)), block::Paragraph::Weight::Aside);
    for (const Grouping grouping : allGroupings) {
        if (const Usage usage = grouping == Grouping::User ? byUser : usageOf(run, grouping);
            usage.rows.size() > 1 || grouping == Grouping::Size) {
            addTable(document, usageTable(run, usage), mostRows);
        }
    }
    if (byUser.main == Resource::Cpu && byUser.total.gpuHours > 0) {
        addUsageChart(document, run, byUser, Resource::Gpu);
    }
}

void addIdleTime(Document& document, const Snapshot& run) {
    constexpr std::size_t mostPeriods = 5;
    const IdleTime idle = idleWhileWaiting(run);
    document.blocks.emplace_back(block::Heading{"While they waited"});
    addParagraph(document, qs(idleSentence(run, idle, sizeIsGuessed(run.inputs))));
    addTable(document, idleTable(run, largestPeriods(run, idle, mostPeriods)));
    addTable(document, waitCausesTable(run));
}

void addEndings(Document& document, const Snapshot& run) {
    struct Tally {
        double cpuSeconds = 0;
        std::map<int, std::size_t> jobsByStatus;
    };
    std::map<std::string_view, Tally> tallies;
    for (std::size_t index = 0; index < run.tasks.size(); ++index) {
        const TaskRecord& task = run.tasks[index];
        if (task.ended()) {
            Tally& tally = tallies[shownState(run.inputs, TaskId(index), task).word];
            tally.cpuSeconds += run.inputs.task(TaskId(index)).request.cpus.value() * toSeconds(task.ran);
            if (task.exitCode > 0) {
                ++tally.jobsByStatus[*task.exitCode];
            }
        }
    }
    Table table{.columns = {{"In the log", false},
                            {qs(vocabularyOf(run.inputs.scenario()).task.manyTitle)},
                            {"Share"},
                            {"CPU hours, start to end"},
                            {"Exit statuses other than 0", false}}};
    for (const EndingCount& ending : endingCounts(run.totals)) {
        const auto tally = tallies.find(ending.state.word);
        const bool ended = tally != tallies.end();
        table.rows.push_back(
            {{qs(ending.state.word)},
             cellOf(ending.count),
             cellOf(static_cast<double>(ending.count) / static_cast<double>(run.totals.tasks.total), Unit::Share),
             {ended ? qs(formatHours(inHours(tally->second.cpuSeconds))) : QString("–")},
             {ended ? commonStatuses(tally->second.jobsByStatus) : QString()}});
    }
    document.blocks.emplace_back(block::Heading{"How they ended"});
    addTable(document, std::move(table));
}

} // namespace signalbox::ui
