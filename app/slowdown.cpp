#include "core/live/slowdown.h"

#include "app/commands.h"
#include "app/live/live_process.h"
#include "app/terminal.h"
#include "core/backends/scripts/command_template.h"
#include "core/export/json_writer.h"
#include "core/live/sweep.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"

#include <fmt/ranges.h>

#include <iostream>

namespace signalbox::app {
namespace {

std::string commandToMeasure(const Arguments& arguments) {
    std::vector<std::string> words = arguments.all("COMMAND");
    if (words.empty() || words.front().empty()) {
        throw InputError("there is no command to measure", "Give it after the options.");
    }
    if (words.size() > 1) {
        std::ranges::transform(words, words.begin(), shellQuote);
    }
    return fmt::format("{}", fmt::join(words, " "));
}

std::vector<double> ratiosToMeasure(const Arguments& arguments) {
    if (!arguments.has("--ratios")) {
        return {0.9, 0.8, 0.7, 0.6, 0.5};
    }
    std::vector<double> ratios;
    for (const std::string& text : arguments.list("--ratios")) {
        const double ratio = parseNumber(text).value_or(0);
        if (ratio <= 0 || ratio > 1) {
            throw InputError(fmt::format("'{}' is no ratio", text), "Give numbers above 0 and at most 1, such as 0.8.");
        }
        ratios.push_back(ratio);
    }
    if (std::ranges::none_of(ratios, [](double ratio) { return ratio < 1; })) {
        throw InputError("--ratios has none below 1", "Give some, such as 0.9,0.8,0.7.");
    }
    return ratios;
}

std::optional<Bytes> memoryToMeasure(const Arguments& arguments) {
    if (!arguments.has("--memory")) {
        return std::nullopt;
    }
    const std::optional<Bytes> memory = parseBytes(arguments.text("--memory"), mebibytes(1));
    if (!memory || *memory < mebibytes(1) || memory->isUnlimited()) {
        throw InputError(fmt::format("--memory cannot be '{}'", arguments.text("--memory")),
                         "Give a size of 1M or more, such as 4G.");
    }
    return memory;
}

Endpoint endpointToMeasureOn(const Arguments& arguments) {
    const std::vector<EndpointEntry> endpoints =
        endpointsAt({.ssh = {arguments.has("--ssh") ? arguments.text("--ssh") : ":"}});
    if (endpoints.size() != 1) {
        throw InputError("--ssh names several hosts", "A curve belongs to one machine: name that.");
    }
    Endpoint endpoint = endpoints.front().declared;
    if (!endpoint.access.hosts.empty()) {
        endpoint.access.workdir = "~";
        endpoint.access.sshConfig = arguments.text("--ssh-config");
        endpoint.access.env["SIGNALBOX_CGROUP"] = qgetenv("SIGNALBOX_CGROUP").toStdString();
    }
    return endpoint;
}

Slowdown measureGiven(const Arguments& arguments) {
    const std::optional<Duration> timeLimit = arguments.duration("--time");
    if (timeLimit == Duration()) {
        throw InputError("--time is 0", "Give each run some time, such as 10m.");
    }
    const LiveProcess process;
    const ProgressLine line;
    const Interruption interruption;
    SlowdownRequest request{
        .command = commandToMeasure(arguments), .startFolder = std::filesystem::current_path(), .timeLimit = timeLimit};
    request.memory = memoryToMeasure(arguments);
    request.ratios = ratiosToMeasure(arguments);
    request.repeats = arguments.whole("--repeat", 1, 1000).value_or(1);
    request.endpoint = endpointToMeasureOn(arguments);
    request.progress = [&](const std::string& doing) {
        line.show(doing);
        return !interruption.requested();
    };
    return measureSlowdown(request);
}

void printSlowdownSteps(const Slowdown& slowdown) {
    std::vector<std::vector<std::string>> rows{
        {"Ratio", "Local", "Time", "Slowdown", "Fitted", "Most far", "Out", "In", ""}};
    const auto seconds = [](double time) { return fmt::format("{:.2f} s", time); };
    const double whole = toSeconds(slowdown.steps.front().run.exited.runTime);
    for (const SlowdownStep& step : slowdown.steps) {
        const LimitedRun& run = step.run;
        const double time = toSeconds(run.exited.runTime);
        const std::string range =
            step.shortest == step.longest
                ? ""
                : fmt::format("from {} to {}", seconds(toSeconds(step.shortest)), seconds(toSeconds(step.longest)));
        rows.push_back({fmt::to_string(step.ratio), formatBytes(step.limit), seconds(time),
                        step.succeeded() ? fmt::format("{:.2f}x", time / whole) : "",
                        step.succeeded() && slowdown.fit ? seconds(slowdown.fit->profile.secondsAt(step.ratio)) : "",
                        formatBytes(run.peakFar), formatBytes(run.out), formatBytes(run.in),
                        step.succeeded() ? range : outcomeOf(run)});
    }
    printTable("lrrrrrrrl", rows);
}

void printSlowdown(const Slowdown& slowdown) {
    if (!slowdown.steps.empty()) {
        printSlowdownSteps(slowdown);
    }
    if (const std::optional<SlowdownFit>& fit = slowdown.fit) {
        fmt::print("\n# For the command's function. The fit is {}within {:.0f}% of each measured time.\n"
                   "memory: {}MiB\nfar: {{min_ratio: {}, duration_polynomial: [{}]}}\n",
                   fit->poor() ? "poor: " : "", std::ceil(100 * fit->worstError),
                   slowdown.memory.value() / mebibytes(1).value(), fit->profile.minRatio,
                   fmt::join(fit->profile.polynomial, ", "));
    }
}

void printSlowdownJson(const Slowdown& slowdown) {
    JsonWriter json(std::cout, 2);
    json.beginObject().field("memory_bytes", slowdown.memory.steps()).key("measurements").beginArray();
    for (const SlowdownStep& step : slowdown.steps) {
        const LimitedRun& run = step.run;
        json.beginObject().field("ratio", step.ratio).field("limit_bytes", step.limit.steps());
        json.field("succeeded", step.succeeded()).field("outcome", outcomeOf(run));
        json.field("run_s", toSeconds(run.exited.runTime)).field("shortest_s", toSeconds(step.shortest));
        json.field("longest_s", toSeconds(step.longest)).field("peak_far_bytes", run.peakFar.steps());
        json.field("bytes_out", run.out.steps()).field("bytes_in", run.in.steps()).end();
    }
    json.end();
    if (const std::optional<SlowdownFit>& fit = slowdown.fit) {
        json.key("far").beginObject().field("min_ratio", fit->profile.minRatio).key("duration_polynomial").beginArray();
        std::ranges::for_each(fit->profile.polynomial, [&](double coefficient) { json.value(coefficient); });
        json.end().end().field("fit_error", fit->worstError).field("poor_fit", fit->poor());
    } else {
        json.field("far", std::nullopt);
    }
    json.field("warnings", slowdown.warnings).end();
}

ExitStatus measureAndTell(const Arguments& arguments) {
    const Slowdown slowdown = measureGiven(arguments);
    arguments.has("--json") ? printSlowdownJson(slowdown) : printSlowdown(slowdown);
    std::cout.flush();
    for (const std::string& warning : slowdown.warnings) {
        printMessage("warning", warning);
    }
    if (slowdown.stopped) {
        printMessage("warning", "Stopped before all ratios were measured.");
    } else if (!slowdown.fit) {
        printMessage("error", "There is no profile, since the command did not succeed at two ratios.");
    }
    return slowdown.fit && !slowdown.stopped ? ExitStatus::Success : ExitStatus::TasksIncomplete;
}

} // namespace

CommandSpec slowdownCommand() {
    return {"slowdown",
            "Measure how a command slows as its memory moves to swap, and print its far-memory profile",
            {{.name = "COMMAND",
              .kind = Option::Kind::Rest,
              .help = "A program and its arguments, or one line for the shell. It is run many times"},
             Option::repeated("--ratios", "R,...",
                              "The shares of its memory to keep local; by default 1,0.9,0.8,0.7,0.6,0.5"),
             {.name = "--memory",
              .valueName = "SIZE",
              .help = "All its memory, such as 4G; by default the most that it holds with no limit"},
             {.name = "--repeat", .valueName = "N", .help = "Runs at each ratio, of which the median counts"},
             {.name = "--time",
              .valueName = "TIME",
              .help = "The limit for each run; by default 20 times its time with all its memory, and 30s or more"},
             {.name = "--ssh", .valueName = "HOST", .help = "Measure on this host, in your home folder there"},
             {.name = "--ssh-config", .valueName = "FILE", .help = "An SSH configuration file for that host"},
             Option::flag("--json", "Print the measurements and the profile as JSON")},
            measureAndTell};
}

} // namespace signalbox::app
