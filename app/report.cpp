#include "app/commands.h"
#include "app/inputs.h"
#include "app/terminal.h"
#include "core/formats/text/strings.h"
#include "core/model/errors.h"
#include "core/run/dated.h"
#include "core/run/sessions.h"
#include "ui/reports/export.h"
#include "ui/widgets/text.h"

#include <QApplication>
#include <QTemporaryDir>

#include <fmt/ranges.h>

#include <charconv>

namespace signalbox::app {
namespace {

RunNumber reportedRunNumber(const std::string& text) {
    RunNumber number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size() || number < 1) {
        throw InputError("--run takes the number of a run, not '" + text + "'", "'signalbox runs SESSION' lists them.");
    }
    return number;
}

/// By default the latest run. If `compare` made that one, a report or chart shows the whole comparison.
std::vector<RunNumber> runsToReport(const Arguments& arguments, const ui::FormatSpec& format) {
    std::vector<RunNumber> numbers;
    for (const std::string& text : arguments.list("--run")) {
        if (const RunNumber number = reportedRunNumber(text); std::ranges::count(numbers, number) == 0) {
            numbers.push_back(number);
        }
    }
    if (!numbers.empty()) {
        if (arguments.has("--all")) {
            throw InputError("--all and --run contradict each other", "Give one of them.");
        }
        return numbers;
    }
    const SessionReader reader(arguments.text("SESSION"));
    const RunInfo latest = reader.run(0).info;
    const bool compared = format.drawn && latest.command.starts_with("signalbox compare ");
    const std::vector<SavedRun> runs = reader.runs();
    std::vector<std::pair<std::string, std::uint64_t>> taken;
    for (const SavedRun& run : runs | std::views::reverse) {
        // The same command, given twice, repeats its names and seeds.
        const std::pair key{run.info.name, run.info.seed};
        const bool belongs = compared && run.info.command == latest.command && std::ranges::count(taken, key) == 0;
        if (!belongs && !arguments.has("--all") && !numbers.empty()) {
            break;
        }
        taken.push_back(key);
        numbers.insert(numbers.begin(), run.info.number);
    }
    if (numbers.size() < runs.size()) {
        const std::string last = std::to_string(numbers.back());
        printMessage("note",
                     (numbers.size() == 1 ? "this is run " + last
                                          : "these are runs " + std::to_string(numbers.front()) + " to " + last) +
                         ", the latest; --run and --all choose others");
    }
    return numbers;
}

ui::ReportSubject loadSubject(const std::string& session, const std::vector<RunNumber>& numbers, Depth depth,
                              Metric rankBy) {
    const ProgressLine progress;
    const SessionReader reader(session);
    std::vector<RunResult> runs;
    for (const RunNumber number : numbers) {
        progress.show("Reading run " + std::to_string(number));
        // Of a contender's further seeds, only the totals are shown.
        const RunInfo info = reader.run(number).info;
        const bool further =
            std::ranges::any_of(runs, [&](const RunResult& run) { return isFurtherSeed(info, run.info); });
        runs.push_back(loadSavedRun(session, number, further ? Depth::Totals : depth));
    }
    return runs.size() == 1 ? ui::ReportSubject(runs.front()) : ui::ReportSubject(comparisonOf(runs, rankBy));
}

/// Gives the run the zone of --time-zone, and returns the range of --from and --to, if either is given.
std::optional<TimeRange> applyDateOptions(const Arguments& arguments, ui::ReportSubject& subject) {
    auto* run = std::get_if<RunResult>(&subject);
    if (run == nullptr) {
        throw InputError("--from, --to and --time-zone apply to one run, not to a comparison",
                         "Choose one with --run.");
    }
    if (arguments.has("--time-zone")) {
        timeZoneNamed(arguments.text("--time-zone"));
    }
    run->snapshot = dated(run->snapshot, run->info, arguments.text("--time-zone"));
    const TimeRange range =
        parseTimeRange(arguments.text("--from"), arguments.text("--to"), run->snapshot->calendar.get());
    return range == TimeRange() ? std::nullopt : std::optional(range);
}

ExitStatus writeReport(const Arguments& arguments) {
    const std::string session = arguments.text("SESSION");
    const std::string paper = ui::qs(arguments.text("--paper")).toLower().toStdString();
    if (!paper.empty() && paper != "a4" && paper != "letter") {
        throw InputError("there is no paper size '" + arguments.text("--paper") + "'", "Use a4 or letter.");
    }
    ui::ExportRequest request{.file = arguments.text("--output"),
                              .report = {ui::qs(arguments.text("--title")), ui::qs(arguments.text("--notes")), session},
                              .paper = paper == "letter" ? ui::Paper::Letter : ui::Paper::A4,
                              .chart = arguments.text("--chart")};
    const ui::FormatSpec& format = ui::formatOf(request.file);
    if (arguments.has("--chart") && format.format != ui::ExportFormat::Svg && format.format != ui::ExportFormat::Png) {
        throw InputError("--chart saves one chart as a picture", "End the name of --output with .svg or .png.");
    }
    if (std::error_code error; std::filesystem::equivalent(session, request.file, error)) {
        throw InputError("the output would replace the session", "Choose another name.", {session});
    }
    const bool cut = arguments.has("--from") || arguments.has("--to");
    ui::ReportSubject subject =
        loadSubject(session, runsToReport(arguments, format), cut ? Depth::Full : format.depth, rankByFrom(arguments));
    if (cut || arguments.has("--time-zone")) {
        request.range = applyDateOptions(arguments, subject);
    }

    std::string program = "signalbox";
    std::array<char*, 2> words{program.data(), nullptr};
    int count = 1;
    std::optional<QTemporaryDir> runtimeFolder;
    std::optional<QApplication> application;
    if (format.drawn) {
        // Whatever desktop there is must not change the result.
        qputenv("QT_QPA_PLATFORM", "offscreen");
        qunsetenv("QT_QPA_PLATFORMTHEME");
        qunsetenv("QT_SCALE_FACTOR");
        // Qt complains where there is no such folder, as under cron, though it puts nothing there.
        if (qEnvironmentVariableIsEmpty("XDG_RUNTIME_DIR")) {
            qputenv("XDG_RUNTIME_DIR", runtimeFolder.emplace().path().toLocal8Bit());
        }
        application.emplace(count, words.data());
    }
    ui::prepareExport(subject, request)();
    return ExitStatus::Success;
}

std::string chartKeys(const auto& figures) {
    return fmt::format("{}", fmt::join(formats::textsOf(figures, [](const auto& figure) { return figure.key; }), ", "));
}

} // namespace

CommandSpec reportCommand() {
    return {
        "report",
        "Write a report, data or a chart of saved runs; needs no display",
        {{.name = "SESSION", .help = "The session file", .required = true},
         {.name = "--output",
          .valueName = "FILE",
          .help =
              "Its ending says what to write: .html .pdf .csv .attempts.csv .json .series.json .trace.json .svg .png",
          .required = true},
         Option::repeated("--run", "N",
                          "The run (default: the latest). Several are compared, with the first as baseline"),
         Option::flag("--all", "Compare all runs of the session"),
         rankByOption(),
         {.name = "--from", .valueName = "DATE", .help = "Cover only the part of the run from this day or time"},
         {.name = "--to", .valueName = "DATE", .help = "And up to this one; a day is included whole"},
         {.name = "--time-zone", .valueName = "ZONE", .help = "Show dates in this zone, such as Europe/Berlin"},
         {.name = "--title", .valueName = "TEXT", .help = "The report's title"},
         {.name = "--notes", .valueName = "TEXT", .help = "Put below the conclusion (default: the run's notes)"},
         {.name = "--paper", .valueName = "SIZE", .help = "For PDF: a4 (default) or letter"},
         {.name = "--chart",
          .valueName = "NAME",
          .help = "For SVG and PNG. Of a run: " + chartKeys(ui::runFigures()) +
                  ". Of a comparison: " + chartKeys(ui::comparisonFigures())}},
        writeReport};
}

} // namespace signalbox::app
