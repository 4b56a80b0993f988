#include "app/outputs.h"

#include "app/terminal.h"
#include "core/analysis/sentences.h"
#include "core/analysis/usage_text.h"
#include "core/export/exports.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"
#include "core/model/vocabulary.h"
#include "core/run/as_recorded.h"
#include "core/run/dated.h"
#include "core/run/guesses.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>

namespace signalbox::app {
namespace {

struct FileOutput {
    const char* option;
    const char* help;
    Depth depth;
    void (*write)(std::ostream&, const Snapshot&);
};

constexpr std::array<FileOutput, 3> fileOutputs{{
    {"--tasks-csv", "Write a row for each task", Depth::Tasks, writeTasksCsv},
    {"--attempts-csv", "Write the execution log: a row for each attempt", Depth::Full, writeAttemptsCsv},
    {"--series-json", "Write the time series of the run and its nodes", Depth::Full, writeSeriesJson},
}};

/// Applies unless --log-level is given. A trace may have a million failures, and the summary counts them.
constexpr std::size_t mostWarnings = 20;

LogLevel logLevelFrom(const Arguments& arguments) {
    const std::string given = arguments.has("--log-level") ? arguments.text("--log-level") : "warning";
    std::vector<std::string> names;
    for (const LogLevel level : {LogLevel::Debug, LogLevel::Info, LogLevel::Warning, LogLevel::Error}) {
        if (names.emplace_back(nameOf(level)) == given) {
            return level;
        }
    }
    throw InputError(fmt::format("there is no log level named '{}'", given), suggestNames(given, names));
}

void refuseOverwriting(const Arguments& arguments, const std::string& option) {
    const std::filesystem::path output = arguments.text(option);
    for (const std::string other : {"SCENARIO", "SESSION", "--session", "--trace", "--endpoints", "--functions",
                                    "--tasks-csv", "--attempts-csv"}) {
        std::error_code error;
        const bool device = std::filesystem::exists(output, error) && !std::filesystem::is_regular_file(output, error);
        if (other != option && arguments.has(other) && !device &&
            (output == arguments.text(other) || std::filesystem::equivalent(output, arguments.text(other), error))) {
            throw InputError(fmt::format("{} would overwrite the file given as {}", option, other),
                             "Choose another name.", {output.string()});
        }
    }
}

std::string readable(double seconds) {
    return formatDuration(fromSeconds(seconds));
}

std::string readable(const Spread& spread) {
    return fmt::format("mean {}, median {}, 95th percentile {}, longest {}", readable(spread.mean),
                       readable(spread.p50), readable(spread.p95), readable(spread.max));
}

/// ", 3 failed, 1 lost", leaving out what is 0.
std::string nonZero(std::initializer_list<std::pair<std::string_view, std::size_t>> counts) {
    std::string text;
    for (const auto& [word, count] : counts) {
        text += count == 0 ? "" : fmt::format(", {} {}", withCommas(count), word);
    }
    return text;
}

std::string readable(const Utilization& use) {
    std::vector<std::string> parts;
    for (const auto& [name, share] :
         {std::pair{"CPU", use.cpu}, {"memory", use.memory}, {"GPU", use.gpu}, {"far memory", use.farMemory}}) {
        if (share) {
            parts.push_back(fmt::format("{} {:.1f}%", name, *share * 100));
        }
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string readable(const FarTotals& far) {
    return fmt::format("{} out, {} in; at most {} pages ({})", formatBytes(Bytes::of(far.bytesOut)),
                       formatBytes(Bytes::of(far.bytesIn)), withCommas(far.peakPages),
                       formatBytes(Bytes::of(far.peakBytes)));
}

std::string readable(const EtaScore& score) {
    if (!score.meanAbsError || !score.medianAbsError) {
        return {};
    }
    return fmt::format("mean error {}, median {}{}", readable(*score.meanAbsError), readable(*score.medianAbsError),
                       score.coverage ? fmt::format(", {:.0f}% inside the 80% interval", *score.coverage * 100) : "");
}

/// Slurm estimates only some jobs, so its error is set beside the run's own over those.
std::string besideSlurm(const StartScores& starts) {
    const EtaScore& own = starts.ownBesideBatchSystem.error;
    return own.meanAbsError
               ? fmt::format("{}; Signalbox's mean error for the same {} was {}", readable(starts.batchSystem.error),
                             own.count == 1 ? "job" : withCommas(own.count) + " jobs", readable(*own.meanAbsError))
               : "";
}

std::string progressText(const TaskCounts& counts) {
    return fmt::format("{} of {} tasks done, {} running, {} waiting", withCommas(counts.ended()),
                       withCommas(counts.total), withCommas(counts.running), withCommas(counts.waiting));
}

/// Only `slurm` is meant to match a log. Under another strategy, a difference is no error.
std::optional<ReplayDistance> slurmReplayDistance(const RunResult& result) {
    return result.info.strategy == "slurm" ? distanceFromRecording(*result.snapshot) : std::nullopt;
}

std::string distanceText(const std::optional<ReplayDistance>& distance) {
    return distance ? fmt::format("mean wait {} against {} recorded; a start is {} off on average",
                                  readable(distance->replayedMeanWait), readable(distance->recordedMeanWait),
                                  readable(distance->meanAbsStartError))
                    : "";
}

void printSummary(const RunResult& result) {
    const Snapshot& run = *result.snapshot;
    const Totals& totals = run.totals;
    const AttemptCounts& attempts = totals.attempts;
    const bool recorded = result.info.recorded;
    std::vector<std::vector<std::string>> rows{
        {"Strategy",
         recorded ? "none: this is what the log recorded"
                  : fmt::format("{} ({}, seed {})", result.info.strategy, modeNameOf(result.info), result.info.seed)},
        {"Period", run.inputs.scenario().workload->origin ? periodText(run) : ""},
        {std::string(vocabularyOf(run.inputs.scenario()).task.manyTitle), outcomesText(run)},
        {"Makespan", totals.makespan ? readable(*totals.makespan) : ""},
        {"Wait", totals.wait ? readable(*totals.wait) : ""},
        {"From the record", distanceText(slurmReplayDistance(result))},
        {"Completion time", totals.jct ? readable(*totals.jct) : ""},
        {"Bounded slowdown", totals.boundedSlowdown ? fmt::format("{:.2f}", *totals.boundedSlowdown) : ""},
        {"Deadline misses", totals.deadlineMisses > 0 ? withCommas(totals.deadlineMisses) : ""},
        {sizeIsGuessed(run.inputs) ? "Utilization (guessed)" : "Utilization", readable(totals.utilization)},
        {totals.far && totals.far->measured ? "Far memory (measured)" : "Far memory (modelled)",
         totals.far ? readable(*totals.far) : ""},
        {fmt::format("ETA ({})", totals.etaSource ? nameOf(*totals.etaSource) : ""), readable(totals.eta)},
    };
    for (const EtaSource source : allEtaSources) {
        rows.push_back({fmt::format("  against {}", nameOf(source)),
                        readable(totals.baselines.at(static_cast<std::size_t>(source)))});
    }
    rows.push_back({"Predicted start", readable(totals.starts.own.error)});
    rows.push_back({"  against no wait", readable(totals.starts.noWait.error)});
    rows.push_back({"  against requested", readable(totals.starts.limits.error)});
    rows.push_back({"  against Slurm", besideSlurm(totals.starts)});
    const std::string extra = nonZero({{"retried", attempts.retries},
                                       {"backed up", attempts.backups},
                                       {"preempted", attempts.preemptions},
                                       {"moved", attempts.moves}});
    rows.push_back({"Attempts", extra.empty() || recorded ? "" : withCommas(attempts.total) + extra});
    rows.push_back({"Spent probing", attempts.probeSeconds > 0 ? readable(attempts.probeSeconds) : ""});
    rows.push_back({result.info.mode == Mode::Live ? "Spent restarting, as measured" : "Spent restarting",
                    attempts.startupSeconds > 0 ? readable(attempts.startupSeconds) : ""});
    rows.push_back(
        {"Saved as", result.info.number > 0 ? fmt::format("run {} of its session", result.info.number) : ""});
    std::erase_if(rows, [](const std::vector<std::string>& row) { return row.back().empty(); });
    printTable("ll", rows);
    if (recorded) {
        printCaveats(run);
    }
}

} // namespace

std::string outcomesText(const Snapshot& run) {
    const TaskCounts& tasks = run.totals.tasks;
    if (isRecorded(run.inputs) && tasks.total > 0) {
        return fmt::format("{}: {}", withCommas(tasks.total), endingsText(run.totals));
    }
    return fmt::format("{} of {} completed{}", withCommas(tasks.completed), withCommas(tasks.total),
                       nonZero({{"failed", tasks.failed},
                                {"rejected", tasks.rejected},
                                {"cancelled", tasks.cancelled},
                                {"lost", tasks.lost},
                                {"unfinished", tasks.total - tasks.ended()}}));
}

bool completesWhatItCan(const TaskCounts& counts, const Workload& tasks) {
    const auto withdrawn = [](const TaskRow& row) { return row.truth.withdrawn; };
    return counts.completed + counts.cancelled == counts.total &&
           (counts.cancelled == 0 ||
            std::cmp_less_equal(counts.cancelled, std::ranges::count_if(tasks.rows(), withdrawn)));
}

void printCaveats(const Snapshot& run) {
    if (const std::vector<std::string> caveats = caveatsAbout(run); !caveats.empty()) {
        std::cout << '\n';
        std::ranges::for_each(caveats, printParagraph);
    }
}

Options outputOptions() {
    Options options{Option::flag("--json", "Print the result as JSON")};
    for (const FileOutput& output : fileOutputs) {
        options.push_back({.name = output.option, .valueName = "FILE", .help = output.help});
    }
    options.push_back({.name = "--log-level",
                       .valueName = "LEVEL",
                       .help = "Log to standard error from debug, info, warning (the default) or error up"});
    return options;
}

RecordOptions recordOptionsFrom(const Arguments& arguments) {
    RecordOptions options{
        .session = arguments.text("--session"), .depth = Depth::Totals, .logLevel = logLevelFrom(arguments)};
    for (const FileOutput& output : fileOutputs) {
        if (arguments.has(output.option)) {
            refuseOverwriting(arguments, output.option);
            checkWritable(arguments.text(output.option));
            options.depth = std::max(options.depth, output.depth);
        }
    }
    options.log = [limited = !arguments.has("--log-level"), lines = std::size_t{0}](Time at, LogLevel level,
                                                                                    const std::string& text) mutable {
        if (!limited || level == LogLevel::Error || ++lines <= mostWarnings) {
            printMessage(nameOf(level), fmt::format("[{}] {}", formatClock(at), text));
        } else if (lines == mostWarnings + 1) {
            printMessage("warning", "No more are shown; --log-level warning shows them all.");
        }
    };
    return options;
}

RunResult simulateWithProgress(Scenario scenario, RecordOptions options) {
    const Interruption interruption;
    const ProgressLine progress;
    return simulateToEnd(std::move(scenario), std::move(options), [&](const TaskCounts& counts) {
        progress.show(progressText(counts));
        return !interruption.requested();
    });
}

ExitStatus writeOutputs(const Arguments& arguments, const RunResult& result) {
    if (arguments.has("--json")) {
        writeRunJson(std::cout, result.info, result.snapshot->totals, slurmReplayDistance(result));
    } else {
        printSummary(result);
    }
    return writeOutputFiles(arguments, result);
}

ExitStatus writeOutputFiles(const Arguments& arguments, const RunResult& result) {
    const SnapshotPtr withDates = dated(result.snapshot, result.info);
    const Snapshot& snapshot = *withDates;
    std::cout.flush();
    for (const FileOutput& output : fileOutputs) {
        if (arguments.has(output.option)) {
            writeFile(arguments.text(output.option), [&](std::ostream& out) { output.write(out, snapshot); });
        }
    }
    const bool complete =
        result.info.recorded || completesWhatItCan(snapshot.totals.tasks, *snapshot.inputs.scenario().workload);
    return complete ? ExitStatus::Success : ExitStatus::TasksIncomplete;
}

} // namespace signalbox::app
