#include "ui/reports/sections.h"

#include "core/analysis/recorded_states.h"
#include "core/analysis/sentences.h"
#include "core/backends/scripts/command_template.h"
#include "core/compare/variant_words.h"
#include "core/model/quantities.h"
#include "core/run/guesses.h"
#include "ui/figures/results/pilot_text.h"
#include "ui/figures/results/status_text.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

Table endpointTable(const Snapshot& run) {
    Table table{.columns = {{qs(wordsOf(run).endpoint.title), false},
                            {"Nodes"},
                            {"Each node has", false},
                            {"Also", false},
                            {"Succeeded"}}};
    for (const EndpointId id : run.endpoints.ids()) {
        const Endpoint& endpoint = run.inputs.catalog()[id];
        QStringList also;
        if (const double speed = run.inputs.truth(id).speed; speed != 1 && run.inputs.mode() == Mode::Simulated) {
            also << "speed " + formatValue(speed, Unit::Number);
        }
        if (endpoint.access.pilot) {
            also << "pilots: " + pilotSpecText(*endpoint.access.pilot);
        }
        if (endpoint.launchTime > Duration()) {
            also << "starts in " + qs(formatDuration(endpoint.launchTime));
        }
        if (const Bytes far = endpoint.farMemory + endpoint.farMemoryPerNode * endpoint.nodes; far > Bytes()) {
            also << qs(formatBytes(far)) + " far memory";
        }
        if (sizeIsGuessed(run.inputs, id)) {
            also << "its size is guessed";
        }
        if (!endpoint.site.empty()) {
            also << "at " + qs(endpoint.site);
        }
        table.rows.push_back({{qs(endpoint.name)},
                              cellOf(std::size_t{endpoint.nodes}),
                              {qs(formatResources(endpoint.perNode))},
                              {also.join(", ")},
                              cellOf(std::size_t{run[id].succeeded})});
    }
    if (std::ranges::all_of(table.rows, [](const std::vector<Cell>& row) { return row[3].text.isEmpty(); })) {
        table.columns.erase(table.columns.begin() + 3);
        std::ranges::for_each(table.rows, [](std::vector<Cell>& row) { row.erase(row.begin() + 3); });
    }
    return table;
}

} // namespace

void addParagraph(Document& document, const QString& text, block::Paragraph::Weight weight) {
    if (!text.isEmpty()) {
        document.blocks.emplace_back(block::Paragraph{text, weight});
    }
}

void addTable(Document& document, Table table, std::size_t mostRows) {
    const std::size_t rows = table.rows.size();
    table.rows.resize(std::min(rows, mostRows));
    if (rows > 0) {
        document.blocks.emplace_back(std::move(table));
    }
    if (rows > mostRows) {
        addParagraph(document, QStringLiteral("The first %1 of %2 rows.").arg(mostRows).arg(countText(rows)),
                     block::Paragraph::Weight::Aside);
    }
}

bool worthListing(const Table& slices, const Totals& totals) {
    return slices.rows.size() > 1 && slices.rows.size() <= std::max(totals.tasks.total / 2, seriesInkCount);
}

void addCharts(Document& document, std::vector<Chart> charts) {
    std::erase_if(charts, [](const Chart& chart) { return chart.empty(); });
    for (std::size_t first = 0; first < charts.size(); first += 2) {
        const auto pair = std::span(charts).subspan(first, std::min<std::size_t>(charts.size() - first, 2));
        int height = 0;
        for (const Chart& chart : pair) {
            const auto bars = static_cast<int>(std::min<qsizetype>(chart.y.categories.size(), 36));
            height = std::max(height, bars > 0 ? 64 + 22 * bars : 230);
        }
        block::Figures row;
        for (Chart& chart : pair) {
            row.figures.push_back(
                figureOf(std::move(chart), {Document::width / static_cast<int>(pair.size()), height}));
        }
        document.blocks.emplace_back(std::move(row));
    }
}

void addIgnored(Document& document, const RunInfo& info) {
    if (!info.ignored.empty()) {
        addParagraph(document, "The replay ignores these parts of the cluster's description:");
        document.blocks.emplace_back(block::Bullets{qsList(info.ignored)});
    }
}

void addNotes(Document& document, const QString& notes) {
    if (!notes.trimmed().isEmpty()) {
        document.blocks.emplace_back(block::Heading{"Notes"});
        addParagraph(document, notes.trimmed());
    }
}

void addInputs(Document& document, const Snapshot& run, const std::vector<std::pair<QString, QString>>& facts) {
    const Catalog& catalog = run.inputs.catalog();
    Table table{.columns = {{"Input", false}, {"Value", false}}};
    const auto add = [&](const QString& name, const QString& value) { table.rows.push_back({{name}, {value}}); };
    for (const auto& [name, value] : facts) {
        add(name, value);
    }
    const Vocabulary& words = wordsOf(run);
    const QString sources =
        " of " + countOf(catalog.functions().size(), words.function) +
        (catalog.users().size() > 0 ? " from " + counted(catalog.users().size(), "user") : QString());
    add("Workload",
        countOf(run.totals.tasks.total, words.task) + (run.range ? " that waited or ran in the period" : sources));
    if (run.begin != never && (run.calendar || run.range)) {
        add("Period", qs(rangeText({run.begin, run.now}, run.calendar.get())) +
                          (run.calendar ? ", in " + qs(zoneText(*run.calendar)) : QString()));
    }
    add(usesPilots(run) ? "Machine, at most" : "Machine",
        counted(catalog.nodeCount(), "node") + " in " + countOf(catalog.endpoints().size(), words.endpoint) + ": " +
            qs(formatResources(catalog.totalResources())) + (sizeIsGuessed(run.inputs) ? " (guessed)" : ""));
    QStringList settings;
    for (const auto& [name, value] : run.inputs.scenario().settings) {
        add(qs(keyInWords(name)), qs(value));
        settings << qs(name) + '=' + qs(value);
    }
    if (settings.isEmpty()) {
        add("Settings", "the defaults");
    }
    document.blocks.emplace_back(block::Heading{"Inputs and settings"});
    document.blocks.emplace_back(std::move(table));
    addParagraph(document, settings.isEmpty() ? QString() : "The settings by name: " + settings.join(", ") + '.',
                 block::Paragraph::Weight::Aside);
    addTable(document, endpointTable(run), 20);
}

void addFailureTable(Document& document, Table failures, std::size_t mostRows) {
    document.blocks.emplace_back(block::Heading{"Failures"});
    addParagraph(document, failures.rows.empty() ? "None failed, or was rejected, cancelled or lost." : "");
    addTable(document, std::move(failures), mostRows);
}

Table failureTable(const Snapshot& run) {
    struct Kind {
        std::size_t count = 0;
        TaskId example;
    };
    std::map<std::tuple<TaskPhase, std::string_view, EndCause, std::optional<Exit>, std::optional<int>>, Kind> kinds;
    for (std::size_t index = 0; index < run.tasks.size(); ++index) {
        const TaskRecord& task = run.tasks[index];
        const ShownState state = shownState(run.inputs, TaskId(index), task);
        if (task.ended() && state.phase != TaskPhase::Completed) {
            const bool tried = task.lastAttempt && task.lastAttempt.index() < run.attempts.size();
            Kind& kind = kinds[{state.phase, state.word, task.endReason.cause,
                                tried ? run[task.lastAttempt].exit : std::nullopt, task.exitCode}];
            kind.example = kind.count++ == 0 ? TaskId(index) : kind.example;
        }
    }
    Table table{
        .columns = {{"Outcome", false}, {qs(wordsOf(run).task.manyTitle)}, {"For example", false}, {"Why", false}}};
    for (const auto& [key, kind] : kinds) {
        table.rows.push_back({{qs(std::get<std::string_view>(key))},
                              cellOf(kind.count),
                              {firstLine(qs(run.inputs.taskName(kind.example)))},
                              {firstLine(qs(whyEnded(run, kind.example)), 400)}});
    }
    std::ranges::stable_sort(table.rows, std::greater(), [](const std::vector<Cell>& row) { return row[1].number; });
    return table;
}

void addReproduction(Document& document, const std::vector<const RunInfo*>& runs,
                     const std::filesystem::path& session) {
    QStringList commands;
    for (const RunInfo* run : runs) {
        if (!run->command.empty()) {
            commands << qs(run->command);
        } else if (run->number > 0 && !session.empty() && !run->recorded) {
            commands << QStringLiteral("signalbox rerun %1 --run %2")
                            .arg(pathText(shellQuote(session.string())), QString::number(run->number));
        }
    }
    commands.removeDuplicates();
    document.blocks.emplace_back(block::Heading{"To reproduce it"});
    if (commands.isEmpty()) {
        addParagraph(document,
                     "This was set up in the window and is not in a session. Save the set-up as a scenario, and "
                     "give that file to signalbox run or signalbox compare.");
    } else {
        document.blocks.emplace_back(block::Code{commands.join('\n')});
    }
}

} // namespace signalbox::ui
