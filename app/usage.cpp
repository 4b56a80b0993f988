#include "app/commands.h"
#include "app/inputs.h"
#include "app/outputs.h"
#include "core/analysis/usage_text.h"
#include "core/export/usage_json.h"
#include "core/formats/overrides.h"
#include "core/model/quantities.h"
#include "core/model/vocabulary.h"
#include "core/run/as_recorded.h"
#include "core/run/dated.h"
#include "core/run/guesses.h"
#include "core/run/sessions.h"

#include <fmt/format.h>

#include <iostream>

namespace signalbox::app {
namespace {

Grouping groupingFrom(const Arguments& arguments) {
    const std::string given = arguments.has("--by") ? arguments.text("--by") : "user";
    for (const Grouping grouping : allGroupings) {
        if (given == nameOf(grouping) || given == wordFor(grouping)) {
            return grouping;
        }
    }
    throw InputError(fmt::format("usage cannot be added up by '{}'", given),
                     "Use user, account, partition, qos or size.");
}

/// A saved run is shown as it went, so nothing but its time zone can be changed.
RunResult savedRunForUsage(const std::string& session, const Arguments& arguments) {
    const auto refuse = [](std::string_view option) {
        throw InputError(fmt::format("{} does not apply to a saved run", option),
                         "Leave it out. Of the settings, only time_zone can be set here.");
    };
    for (const Option& option : inputOptions()) {
        if (option.name != "--set" && arguments.has(option.name)) {
            refuse(option.name);
        }
    }
    std::string zone;
    for (const std::string& text : arguments.all("--set")) {
        const auto [key, value] = splitOverride(text);
        if (key != "time_zone") {
            refuse(fmt::format("--set {}", key));
        }
        timeZoneNamed(zone = value);
    }
    RunResult run = loadSavedRun(session, runNumberFrom(arguments));
    return {run.info, dated(run.snapshot, run.info, zone)};
}

RunResult runForUsage(const Arguments& arguments) {
    const std::string source = arguments.text("SCENARIO");
    if (arguments.has("--session") && !source.empty()) {
        throw InputError("both --session and another source are given", "Give one of them.");
    }
    if (arguments.has("--session") || (!source.empty() && looksLikeSession(source))) {
        return savedRunForUsage(source.empty() ? arguments.text("--session") : source, arguments);
    }
    if (source.empty() && !arguments.has("--trace")) {
        throw InputError("there is nothing to add up", "Give a cluster export, a log or a session.");
    }
    Scenario log = loadLog(arguments);
    if (!hasRecording(log)) {
        throw InputError("the trace does not say when its tasks ran",
                         "Export it with start times, or simulate it with 'signalbox run --session FILE' and give that "
                         "session.");
    }
    return runAsRecorded(std::move(log));
}

void printUsageTable(const Snapshot& run, const Usage& usage) {
    const std::vector<UsageColumn> columns = usageColumns(run, usage);
    std::vector<std::vector<std::string>> rows{{std::string(titleOf(usage.by))}};
    for (const UsageColumn& column : columns) {
        rows.back().emplace_back(column.title);
    }
    const auto addRow = [&](const std::string& name, const UsageRow& row) {
        rows.push_back({name});
        for (const UsageColumn& column : columns) {
            rows.back().push_back(column.text(usage, row));
        }
    };
    for (const UsageRow& row : usage.rows) {
        addRow(labelOf(row), row);
    }
    addRow("Total", usage.total);
    printTable(fmt::format("l{}", std::string(columns.size(), 'r')), rows);
}

void printWaitCauses(const Snapshot& run) {
    std::vector<std::vector<std::string>> rows{{"Cause of waiting, as simulated", "Hours waited"}};
    for (const WaitShare& share : waitsByCause(run)) {
        rows.push_back({std::string(titleOf(share.cause)), formatHours(inHours(share.seconds))});
    }
    if (rows.size() > 1) {
        std::cout << '\n';
        printTable("lr", rows);
    }
}

void printUsage(const RunInfo& info, const Snapshot& run, const Usage& usage) {
    printTable("ll",
               {{"Run", info.recorded ? info.strategy : fmt::format("{}, under {}", modeNameOf(info), info.strategy)},
                {"Period", periodText(run)},
                {std::string(vocabularyOf(run.inputs.scenario()).task.manyTitle), outcomesText(run)}});
    std::cout << '\n';
    printUsageTable(run, usage);
    printWaitCauses(run);
    std::cout << '\n';
    for (const std::string& text :
         {whoUsedMost(run, usage), whoWaitedLongest(run, usage),
          idleSentence(run, idleWhileWaiting(run), sizeIsGuessed(run.inputs)), explainColumns(run, usage)}) {
        printParagraph(text);
    }
    printCaveats(run);
}

ExitStatus showUsage(const Arguments& arguments) {
    const Grouping by = groupingFrom(arguments);
    const auto [info, whole] = runForUsage(arguments);
    const SnapshotPtr run =
        usagePeriod(whole, parseTimeRange(arguments.text("--from"), arguments.text("--to"), whole->calendar.get()));
    const Usage usage = usageOf(*run, by);
    if (usage.rows.empty()) {
        printMessage("warning",
                     fmt::format("Nothing waited or ran in that period. The run covers {}.", periodText(*whole)));
    } else if (!usage.hasNames()) {
        printMessage("warning", fmt::format("The input gives no {} for any of its {}.", wordFor(by),
                                            vocabularyOf(run->inputs.scenario()).task.many));
    }
    if (arguments.has("--json")) {
        writeUsageJson(std::cout, info, *run, usage);
    } else if (!usage.rows.empty()) {
        printUsage(info, *run, usage);
    }
    return ExitStatus::Success;
}

} // namespace

CommandSpec usageCommand() {
    return {
        "usage", "Show who used a cluster and who waited, from its log or a saved run",
        Options{{.name = "SCENARIO", .help = "A cluster export, a log or a session"},
                {.name = "--by", .valueName = "WHAT", .help = "user (the default), account, partition, qos or size"},
                {.name = "--from",
                 .valueName = "DATE",
                 .help = "The start of the period, as 2026-03-01 or 2026-03-01T14:30"},
                {.name = "--to", .valueName = "DATE", .help = "Its end; a day without a time is included whole"},
                Option::flag("--json", "Print the result as JSON"),
                {.name = "--session", .valueName = "FILE", .help = "The session, in place of the argument"},
                {.name = "--run", .valueName = "N", .help = "Which run of a session; by default the latest"}} +
            inputOptions(),
        showUsage};
}

} // namespace signalbox::app
