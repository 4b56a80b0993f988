// `signalbox each`: a live run of one command over many values, written as for GNU parallel.

#include "app/commands.h"
#include "app/each/destination.h"
#include "app/each/shell_functions.h"
#include "app/each/sources.h"
#include "app/inputs.h"
#include "app/live/follow.h"
#include "app/live/launch.h"
#include "app/live/live_process.h"
#include "app/outputs.h"
#include "core/formats/text/strings.h"
#include "core/run/live_settings.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <iostream>

namespace signalbox::app {
namespace {

/// Prints what each task printed, as it ends or else in the order of the tasks.
class SweepPrinter {
public:
    SweepPrinter(bool keepOrder, Bytes outputCap) : keepOrder_(keepOrder), outputCap_(outputCap) {}

    void add(const EndedTask& task) {
        // A task that is retried by hand ends a second time.
        if (!keepOrder_ || task.id.index() < next_) {
            return print(task);
        }
        held_.insert_or_assign(task.id.index(), task);
        for (; !held_.empty() && held_.begin()->first == next_; ++next_) {
            print(held_.extract(held_.begin()).mapped());
        }
    }

private:
    void print(const EndedTask& task) const {
        printOutputOf(task);
        const auto fillsCap = [&](const std::filesystem::path& file) {
            std::error_code none;
            const std::uintmax_t size = std::filesystem::file_size(file, none);
            return !none && std::cmp_greater_equal(size, outputCap_.steps());
        };
        if (fillsCap(task.out) || fillsCap(task.err)) {
            printMessage("warning", fmt::format("The output of task {} reached max_output, so part may be left out.",
                                                task.id.index() + 1));
        }
    }

    bool keepOrder_;
    Bytes outputCap_;
    std::size_t next_ = 0;
    std::map<std::size_t, EndedTask> held_;
};

/// Whether standard output is a pipe whose other end is closed, as by `| head`.
bool readerHasLeft() {
    pollfd output{.fd = STDOUT_FILENO, .events = POLLOUT, .revents = 0};
    return ::poll(&output, 1, 0) > 0 && (output.revents & POLLERR) != 0;
}

/// Empty for "never". GNU parallel's "soon,fail=N" is N.
std::string haltCountFrom(const Arguments& arguments) {
    constexpr std::string_view soon = "soon,fail=";
    const std::string text = arguments.text("--halt");
    std::string count = text.substr(text.starts_with(soon) ? soon.size() : 0);
    if (arguments.has("--halt") && text != "never" && !formats::allDigits(count)) {
        throw InputError(fmt::format("'{}' is not a valid value of --halt", text),
                         "Give the number of failures after which nothing more starts; running tasks always finish.");
    }
    return text == "never" ? "" : count;
}

Settings sweepSettingsFrom(const Arguments& arguments) {
    // The tasks' output is the command's result, so by default none of it is left out.
    Settings settings{{"max_output", "1000000000"}};
    if (const std::optional<std::uint64_t> retries = arguments.whole("--retries")) {
        settings["retries"] = std::to_string(*retries);
    }
    if (const std::string count = haltCountFrom(arguments); !count.empty()) {
        settings["halt_after"] = count;
    }
    return settings;
}

Options eachOptions() {
    const Options own{
        Option::flag("--keep-order", "Print the tasks' output in the order of the values").alsoCalled("-k"),
        Option::flag("--dry-run", "Print the commands, and run nothing").alsoCalled("--dryrun"),
        {.name = "--retries", .valueName = "N", .help = "How many times a failed task is tried again"},
        {.name = "--halt", .valueName = "N", .help = "Start nothing more after N failures"},
        Option::repeated("--set", "KEY=VALUE", "A setting, or a field such as 'endpoints.*.setup'; repeatable"),
        Option::flag("--stay-open", "Wait for submissions until the run is closed")};
    return sweepOptions() + destinationOptions() + own + launchOptions();
}

ExitStatus runEach(const Arguments& arguments) {
    const JobLimit jobs(arguments);
    Scenario base{.settings = sweepSettingsFrom(arguments), .endpoints = endpointsFrom(arguments)};
    base = loadFrom(arguments, Mode::Live, std::move(base)).scenario;
    const Sweep sweep = sweepFrom(arguments);
    Scenario scenario = sweepScenario(sweep, std::move(base));
    for (const std::string& warning : sweepWarnings(sweep)) {
        printMessage("warning", warning);
    }
    if (arguments.has("--dry-run")) {
        for (const TaskRow& row : scenario.workload->rows()) {
            std::cout << row.command->text << '\n';
        }
        return ExitStatus::Success;
    }
    if (scenario.workload->size() == 0 && !arguments.has("--stay-open")) {
        printMessage("note", "A list of values is empty, so nothing was run.");
        return arguments.has("--json")
                   ? writeOutputs(arguments, {{.mode = Mode::Live},
                                              Analysis(RunInputs(std::move(scenario), Mode::Live)).snapshot()})
                   : ExitStatus::Success;
    }
    const LiveProcess process;
    jobs.applyTo(scenario);
    addExportedFunctions(scenario);
    SweepPrinter printer(arguments.has("--keep-order"), LiveSettings(scenario.settings).outputCap);
    const ExitStatus status =
        launchTyped(arguments, std::move(scenario), typedCommand("each", eachOptions(), arguments),
                    [&](const EndedTask& task) { printer.add(task); });
    if (readerHasLeft()) {
        std::cout.clear(); // Unlike a full disk, that is no error.
    }
    return status;
}

/// The options of GNU parallel whose work is done in another way.
std::map<std::string, std::string, std::less<>> adviceOnParallelsOptions() {
    constexpr std::pair<std::string_view, std::string_view> advice[] = {
        {"--bar --eta --progress", "A terminal always shows the progress and the predicted end."},
        {"--joblog --results --tag", "Every run is saved: 'signalbox results' gives each task's values and output."},
        {"--resume --resume-failed --retry-failed", "Use 'signalbox resume' or 'signalbox rerun' on the session."},
        {"--transfer --transferfile --tf --basefile --bf --return --trc", "Use --files and --outputs."},
        {"--workdir --wd", "Use --set 'endpoints.*.workdir=FOLDER'."},
        {"--env", "Use --set 'endpoints.*.env=NAME=VALUE'."},
        {"--sshloginfile --slf", "Use --ssh HOST,... or --endpoints FILE."},
        {"--link --xapply", "Begin each list but the first with :::+ or ::::+."},
        {"--colsep -C --header", "Run a table with 'signalbox run --live --trace FILE', or link lists with ::::+."},
        {"-u --ungroup --line-buffer --lb", "Output is printed whole; 'signalbox logs -f TASK' follows one task."},
        {"-n -N -m -X -L --max-args --xargs --pipe", "Each task takes one value from each list."},
        {"-I --replace", "The value stands where {} does."},
        {"--memfree", "Use --memory."},
        {"--bg", "Use --background."},
        {"--will-cite --no-notice --group --gnu", "Leave it out: it is not needed."},
    };
    std::map<std::string, std::string, std::less<>> byName;
    for (const auto& [names, remedy] : advice) {
        for (const std::string_view name : formats::split(names, " ")) {
            byName.emplace(name, remedy);
        }
    }
    return byName;
}

} // namespace

CommandSpec eachCommand() {
    return {"each", "Run a command for each value, as GNU parallel does: here, on SSH hosts or on Slurm", eachOptions(),
            runEach, adviceOnParallelsOptions()};
}

} // namespace signalbox::app
