#include "core/model/advice.h"

#include <algorithm>

namespace signalbox {
namespace {

struct AdviceRow {
    Advice advice;
    std::string_view terminal;
    std::string_view window;
};

constexpr AdviceRow adviceRows[] = {
    {Advice::GiveEndpoints, "List some in the scenario, or give --endpoints FILE.",
     "Add some on the Set-up page, or open a file of them."},
    {Advice::NameOwnEndpoints, "Name yours with --endpoints.", "Open or edit the endpoints to use your own."},
    {Advice::ExportAsEndpoints, "give the folder with --endpoints beside another trace",
     "open its slurm.conf or nodes.txt as the endpoints of another trace"},
    {Advice::OnlyAsEndpoints, "the export can only be given as --endpoints",
     "the export describes only the cluster's nodes and rules"},
    {Advice::OpenAsEndpoints, "Give it with --endpoints.", "Use File > Open Endpoints."},
    {Advice::OpenAsFunctions, "Give it with --functions.", "Use File > Open Functions."},
    {Advice::OpenAsTrace, "Give it with --trace.", "Use File > Open Trace."},
    {Advice::NameModel, "Name it with --set transfer_model=FILE or import_model=FILE.",
     "Choose it in the settings, under Measured times."},
    {Advice::NameFormat, "name the format with --format", "open a scenario that names the file and its `format`"},
    {Advice::CheckFormat, "or check --format", "or check the scenario's `format`"},
    {Advice::ReadAsTable, "add --format table", "give the scenario `format: table`"},
    {Advice::MapColumns,
     "Say which is which, as in --set columns.duration=HEADING, or open the file in the window to choose.",
     "Open the table itself to choose its columns."},
    {Advice::CorrectColumns, "Correct a guess with --set columns.FIELD=HEADING or units.FIELD=UNIT.",
     "To correct a guess, open the table itself and choose its columns."},
    {Advice::OrderOfDates, "add --set units.arrival=dmy (or mdy)",
     "open the table itself and choose the order as the arrival's unit"},
    {Advice::ArrivalsInDays, "add --set units.arrival=d", "open the table itself and choose days as their unit"},
    {Advice::SetTimeZone, "with --set time_zone=NAME", "as Time zone in the settings, and open the file again"},
    {Advice::ChooseCluster, "Choose one with --set cluster=NAME.",
     "Name one as Cluster in the settings, and open the file again."},
    {Advice::TakePart, "Take a part, as with --set window.to=10m.",
     "Take a part, by opening a scenario that names this trace and has `window: {to: 10m}`."},
    {Advice::SetAndCompare, "Give it with --set, and compare",
     "Change it in the settings, reopen the log, and compare"},
    {Advice::OnlyWithSet, "can be set with --set only", "belong in a scenario file"},
    {Advice::CollectLimits, "which 'signalbox collect' makes", "which File > Collect from a Cluster makes"},
    {Advice::LaunchInstead, "run its command with --live", "use Launch to run its command"},
    {Advice::GiveTasks, "Give a scenario or a trace, or --stay-open to submit them later.",
     "Open a scenario or a trace, or paste some commands."},
    {Advice::StartLiveRun, "Start one with `signalbox run --live`.", "Start one with Launch."},
    {Advice::Rerun, "`signalbox rerun` runs", "Run > Rerun Failed Tasks runs"},
    {Advice::AgreeToCommands, "agree to them: `signalbox resume --live`", "agree to them: Run > Resume Live Run"},
    {Advice::ResumeWhenFixed, "`signalbox resume` collects", "Run > Resume Live Run collects"},
    {Advice::ReadWholeOutput, "which `signalbox logs` prints", "which are in the task's output file"},
    {Advice::StartWatch, "Start one with `signalbox watch`.", "Start one with File > Watch a Cluster."},
    {Advice::StopWatch, "`signalbox watch --stop` ends", "Run > Stop Watching ends"},
    {Advice::AgreeToWatch, "`signalbox resume SESSION` shows both", "Run > Carry On Watching shows both"},
    {Advice::SessionForCluster, "a session of its own, with --session",
     "a session of its own, with File > Watch a Cluster"},
};

static_assert(std::ranges::none_of(adviceRows, [](const AdviceRow& row) {
    return row.window.contains("--") || row.window.contains("signalbox ");
}));

} // namespace

std::string advise(Advice advice) {
    return std::string(std::ranges::find(adviceRows, advice, &AdviceRow::advice)->terminal);
}

std::string withWindowAdvice(std::string_view message) {
    std::string text(message);
    if (!text.contains(" --") && !text.contains("signalbox ")) {
        return text;
    }
    for (const AdviceRow& row : adviceRows) {
        for (std::size_t at = text.find(row.terminal); at != std::string::npos;
             at = text.find(row.terminal, at + row.window.size())) {
            text.replace(at, row.terminal.size(), row.window);
        }
    }
    return text;
}

} // namespace signalbox
