#include "app/commands.h"
#include "app/live/live_process.h"
#include "app/live/watch.h"
#include "app/live/watch_status.h"
#include "app/terminal.h"
#include "core/backends/json_text.h"
#include "core/live/watch/shared_watch.h"
#include "core/live/watch/watch_protocol.h"
#include "core/live/watch/watch_record.h"
#include "core/model/quantities.h"
#include "core/watch/answer_text.h"

#include <fmt/format.h>

#include <iostream>
#include <sstream>

namespace signalbox::app {
namespace {

/// What is left out takes Slurm's default.
JobRequest askedJob(const Arguments& arguments) {
    constexpr std::uint64_t mostCount = 100'000'000;
    const auto count = [&](const char* name, std::uint64_t least) {
        return static_cast<std::uint32_t>(arguments.whole(name, least, mostCount).value_or(0));
    };
    const std::optional<Bytes> memory =
        arguments.has("--memory") ? parseBytes(arguments.text("--memory"), mebibytes(1)) : Bytes();
    if (!memory) {
        throw InputError(fmt::format("'{}' is not a valid value of --memory", arguments.text("--memory")),
                         "Give a size such as 512M or 16G.");
    }
    const Duration limit = arguments.duration("--time").value_or(forever);
    if (limit <= Duration{}) {
        throw InputError("a job's --time cannot be 0", "Give a time such as 30m, 2h or 1-00:00:00.");
    }
    return {
        .partition = arguments.text("--partition"),
        .options = {.account = arguments.text("--account"),
                    .qos = arguments.text("--qos"),
                    .constraint = arguments.text("--constraint"),
                    .exclusive = arguments.has("--exclusive")},
        .resources = {.cpus = Cpus::of(count("--cpus", 1)), .memory = *memory, .gpus = Gpus::of(count("--gpus", 0))},
        .nodes = count("--nodes", 1),
        .timeLimit = limit};
}

/// Empty unless a watch of this cluster is going.
std::optional<QJsonObject> askGoingWatch(const Arguments& arguments, const WatchOptions& options,
                                         const JobRequest& job) {
    const std::optional<WatchRecord> watch =
        looksLikeSession(options.session) ? WatchRecord::find(options.session) : std::nullopt;
    if (!watch || (options.demo && !watch->demo) ||
        (arguments.has("--login") && (watch->demo || watch->access.login != options.access.login))) {
        return std::nullopt;
    }
    QJsonObject request = jobRequestObject(job);
    request["op"] = "when";
    return askRun(*watch, request, std::chrono::minutes(2));
}

QJsonObject askOnce(WatchOptions options, const JobRequest& job, bool sessionNamed) {
    const LiveProcess process;
    const Interruption interruption;
    const ProgressLine progress;
    progress.show("Reading the cluster; with `signalbox watch --background` the answer comes at once");
    const auto ask = [&] {
        const StartAnswer answer = askClusterOnce(options, job, [&] { return interruption.requested(); });
        return whenObject(answer.options, answer.cluster, {.age = Duration{}});
    };
    try {
        return ask();
    } catch (const OtherCluster&) {
        if (sessionNamed) {
            throw;
        }
    }
    options.session.clear();
    return ask();
}

void printStartOptions(const QJsonObject& answer) {
    printParagraph(fmt::format("{}:", clusterText(answer["cluster"])));
    if (const Freshness freshness = freshnessFrom(answer); freshness.stale) {
        printParagraph(staleSentence(freshness, true));
    }
    std::istringstream lines(whenText(startOptionsFrom(answer)));
    for (std::string line; std::getline(lines, line);) {
        std::cout << printable(line) << '\n';
    }
    printBlindSpots(answer["cluster"]);
}

ExitStatus sayWhen(const Arguments& arguments) {
    const JobRequest job = askedJob(arguments);
    WatchOptions options = watchedClusterFrom(arguments);
    const bool named = !options.session.empty();
    options.session = named ? WatchRecord::read(options.session).session : impliedWatchSession(arguments, options);
    std::optional<QJsonObject> answer = askGoingWatch(arguments, options, job);
    if (!answer) {
        answer = askOnce(withSavedAccess(arguments, options), job, named);
    }
    if (parseNumber(arguments.text("--time"))) {
        printMessage("note", fmt::format("--time {0} is {0} seconds here; for sbatch's {0} minutes, write {0}m.",
                                         arguments.text("--time")));
    }
    if (arguments.has("--json")) {
        std::cout << textOf(*answer) << '\n';
    } else {
        printStartOptions(*answer);
    }
    return ExitStatus::Success;
}

} // namespace

CommandSpec whenCommand() {
    return {"when", "Say when a job would start in each partition of a Slurm cluster; nothing is submitted",
            Options{{.name = "--time",
                     .valueName = "TIME",
                     .help = "Its time limit, such as 2h or 1-00:00:00",
                     .required = true},
                    {.name = "--cpus", .valueName = "N", .help = "Its CPUs, over all its nodes"},
                    {.name = "--nodes", .valueName = "N", .help = "Its nodes; by default as few as fit"},
                    {.name = "--gpus", .valueName = "N", .help = "Its GPUs, over all its nodes"},
                    {.name = "--memory", .valueName = "SIZE", .help = "Its memory, over all its nodes, such as 16G"},
                    {.name = "--partition", .valueName = "NAME", .help = "Only this partition"},
                    {.name = "--account", .valueName = "NAME", .help = "Its account; by default your own"},
                    {.name = "--qos", .valueName = "NAME", .help = "Its QOS"},
                    {.name = "--constraint", .valueName = "TEXT", .help = "The features that its nodes must have"},
                    Option::flag("--exclusive", "It has its nodes to itself"),
                    Option::flag("--json", "Print the answer as JSON")} +
                watchedClusterOptions("the latest watch started in this folder"),
            sayWhen};
}

} // namespace signalbox::app
