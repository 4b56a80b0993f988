// Lists of commands, and GNU parallel's log of having run one.

#include "core/formats/native/task_table.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/logs.h"
#include "core/formats/traces/readers.h"

namespace signalbox::formats {
namespace {

void giveCommand(TaskRow& row, std::string_view command, TaskCollector& collector) {
    row.function = collector.function(programOf(command));
    if (!command.empty()) {
        row.detail = std::make_shared<TaskDetail>(TaskDetail{.command = std::string(command)});
    }
}

bool endsInContinuation(std::string_view line) {
    return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

} // namespace

bool looksLikeCommands(const Source& source) {
    constexpr std::size_t sampledCommands = 100;
    std::ptrdiff_t lead = 0;
    for (const std::string_view line : firstLines(source, sampledCommands)) {
        const std::string_view word = trim(line).substr(0, trim(line).find_first_of(" \t;|&"));
        const bool begins = isLetter(line.front()) || std::string_view("./~$\"'({[_: \t").contains(line.front());
        const bool named = isDigit(line.front()) && std::ranges::any_of(word, isLetter);
        lead += (begins || named) && (!word.contains(',') || word.contains('=')) ? 1 : -1;
    }
    return lead > 0;
}

Contents readCommands(const Reading& reading) {
    TaskCollector collector(reading, TaskCollector::Origin::Written);
    for (Lines lines(reading.input.source()); const std::optional<std::string_view> line = lines.next();) {
        std::string_view command = trim(*line);
        if (command.empty() || command.starts_with('#')) {
            continue;
        }
        const std::size_t first = lines.number();
        while (endsInContinuation(command) && lines.peek()) {
            command = std::string_view(command.begin(), lines.next()->end());
        }
        TaskRow row;
        giveCommand(row, trim(command), collector);
        collector.add(std::move(row), {}, first);
    }
    return {.tasks = collector.finish()};
}

Contents readJoblog(const Reading& reading) {
    constexpr std::string_view columns = "starttime jobruntime";
    Table table = reading.input.table(columns);
    if (TableLayout layout = *reading.input.layout(); layout.dialect.separator == '\t') {
        // The command is last, and its quotes and tabs are the shell's.
        layout.dialect.quoting = false;
        table = Table(reading.input.source(), layout, [width = layout.headings.size()](Records& records) {
            if (std::vector<std::string_view>& cells = records.cells(); cells.size() > width) {
                cells[width - 1] = {cells[width - 1].begin(), cells.back().end()};
                cells.resize(width);
            }
        });
    }
    const Column number = table.find("seq");
    const Column host = table.find("host");
    const Column start = table.find("starttime");
    const Column runtime = table.find("jobruntime");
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
        const Time began = required(timeIn(table, start, collector), table, start);
        const Duration duration = required(table.duration(runtime), table, runtime);
        Job job{table.number(number).value_or(0), std::string(table.text(number)), table.line(),
                recordedRow({}, duration),
                Recording{began, began + duration, std::string(table.text(host) == ":" ? "" : table.text(host))}};
        giveCommand(job.row, table.text(command), collector);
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
