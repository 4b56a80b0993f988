// GNU parallel's --joblog.

#include "core/formats/recorded_states.h"
#include "core/formats/traces/commands.h"
#include "core/formats/traces/readers.h"
#include "core/model/quantities.h"

namespace signalbox::formats {
namespace {

constexpr std::string_view joblogHeadings = "Seq Host Starttime JobRuntime Send Receive Exitval Signal Command";

Table joblogTable(Input& input) {
    input.readAsWritten(true);
    TableLayout layout{.dialect = {'\t'}, .headings = textsOf(split(joblogHeadings, " "))};
    if (!isBareJoblog(input, FileKind::Trace)) {
        Table table = input.table("starttime jobruntime");
        layout = *input.layout();
        if (layout.dialect.separator != '\t') {
            return table;
        }
    }
    // The command is last, and its quotes and tabs are the shell's.
    layout.dialect.quoting = false;
    return {input.source(), layout, [width = layout.headings.size()](Records& records) {
                if (std::vector<std::string_view>& cells = records.cells(); cells.size() >= width) {
                    cells[width - 1] = withoutFinalBlanks({cells[width - 1].begin(), records.raw().end()});
                    cells.resize(width);
                }
            }};
}

} // namespace

/// `--joblog +FILE` writes no header.
bool isBareJoblog(Input& input, FileKind /*expected*/) {
    constexpr std::size_t beforeCommand = 8;
    const std::vector<std::string_view> lines = firstLines(input.source(), 1);
    const std::vector<std::string_view> cells = split(lines.empty() ? "" : lines.front(), "\t");
    const auto isNumber = [](std::string_view cell) { return parseNumber(cell).has_value(); };
    return cells.size() > beforeCommand && allDigits(cells[0]) && !isNumber(cells[1]) && cells[2].contains('.') &&
           std::all_of(cells.begin() + 2, cells.begin() + beforeCommand, isNumber) && !isNumber(cells[beforeCommand]);
}

Contents readJoblog(const Reading& reading) {
    Table table = joblogTable(reading.input);
    const Column number = table.find("seq");
    const Column host = table.find("host");
    const Column start = table.find("starttime");
    const Column runtime = table.find("jobruntime");
    const Column exitValue = table.find("exitval");
    const Column signal = table.find("signal");
    const Column command = table.find("command");

    struct Job {
        double number;
        std::string name;
        std::size_t line;
        TaskRow row;
        Recording recording;
    };
    std::vector<Job> jobs;
    TaskCollector collector(reading);
    Time first = never;
    collector.forEachRow(table, [&] {
        const Time began = required(collector.time(table, start), table, start);
        const Duration duration = required(table.duration(runtime), table, runtime);
        Job job{table.number(number).value_or(0), std::string(table.text(number)), table.line(),
                recordedRow({}, duration),
                Recording{began, began + duration, std::string(table.text(host) == ":" ? "" : table.text(host))}};
        if (const std::optional<double> code = parseNumber(table.text(exitValue))) {
            job.recording.exitCode = exitCodeOf(code, parseNumber(table.text(signal)));
            job.recording.state = job.recording.exitCode == 0 ? RecordedState::Completed : RecordedState::Failed;
        }
        std::string text(table.text(command));
        std::ranges::replace(text, '\0', '\n'); // So the log writes a line break.
        giveCommand(job.row, text, collector);
        first = std::min(first, began);
        jobs.push_back(std::move(job));
    });
    // The log is in order of completion, and has no submit times: all jobs were there from the start, in Seq's order.
    std::ranges::stable_sort(jobs, {}, &Job::number);
    for (Job& job : jobs) {
        job.row.arrival = first;
        collector.add(std::move(job.row), job.name, job.line, std::move(job.recording));
    }
    collector.startAtFirstArrival();
    return {.tasks = collector.finish()};
}

} // namespace signalbox::formats
