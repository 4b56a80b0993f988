#include "app/inputs.h"

#include "core/backends/scripts/command_template.h"
#include "core/formats/demos.h"
#include "core/formats/overrides.h"
#include "core/formats/text/strings.h"
#include "core/run/preparation.h"
#include "core/run/sessions.h"
#include "core/strategy/strategies.h"

#include <fmt/format.h>

namespace signalbox::app {
namespace {

constexpr std::string_view demoPrefix = "demo:";
/// `inspect` lists the rest.
constexpr std::size_t problemsShown = 5;

LoadRequest requestFrom(const Arguments& arguments, Mode mode) {
    LoadRequest request{.scenario = arguments.text("SCENARIO"),
                        .endpoints = arguments.text("--endpoints"),
                        .trace = arguments.text("--trace"),
                        .functions = arguments.text("--functions"),
                        .format = arguments.text("--format"),
                        .seed = arguments.whole("--seed"),
                        .overrides = arguments.all("--set"),
                        .mode = mode};
    if (const std::string name = request.scenario.string(); name.starts_with(demoPrefix)) {
        const Demo& demo = findDemo(name.substr(demoPrefix.size()));
        request.scenario = demo.name + ".yaml";
        request.scenarioText = demo.text;
    }
    return request;
}

/// A live run becomes a trace of what it measured; any other gives its inputs.
Scenario savedScenario(const std::filesystem::path& session, RunNumber number, Mode mode) {
    if (mode == Mode::Live) {
        throw InputError("this is a session, not a scenario", "'signalbox rerun' launches a saved run again.",
                         {session.string()});
    }
    const SessionReader reader(session);
    const RunInfo info = reader.run(number).info;
    std::vector<std::string> fits;
    Scenario scenario = info.mode == Mode::Live ? replayScenario(*loadSavedRun(session, info.number).snapshot, &fits)
                                                : scenarioOf(reader.inputs(info.number));
    for (const std::string& fit : fits) {
        printMessage("note", fit);
    }
    if (info.recorded) {
        scenario.strategy = info.mode == Mode::Watched ? "slurm" : ""; // A watch replays as a cluster export does.
    }
    return scenario;
}

/// The base with each part that the request names replaced.
LoadedScenario loadOver(Scenario base, LoadRequest request) {
    const std::vector<std::string> overrides = std::exchange(request.overrides, {});
    LoadedScenario loaded;
    if (!request.endpoints.empty() || !request.trace.empty() || !request.functions.empty()) {
        request.knownFunctions = base.functions;
        loaded = loadScenario(request);
        base.functions = loaded.scenario.functions;
    }
    for (const SourceFile& source : loaded.scenario.sources) {
        std::erase_if(base.sources, [&](const SourceFile& old) { return old.path == source.path; });
        base.sources.push_back(source);
    }
    if (!request.endpoints.empty()) {
        base.endpoints = loaded.scenario.endpoints;
        base.rules = loaded.scenario.rules;
        base.links = loaded.scenario.links.empty() ? base.links : loaded.scenario.links;
    }
    if (!request.trace.empty()) {
        base.workload = loaded.scenario.workload;
    } else if (loaded.scenario.workload->recoded) {
        const auto marked = std::make_shared<Workload>(*base.workload);
        marked->recoded = loaded.scenario.workload->recoded;
        base.workload = marked;
    }
    base.seed = request.seed.value_or(base.seed);
    for (const std::string& text : overrides) {
        const auto [key, value] = splitOverride(text);
        applyOverride(base, key, value);
    }
    loaded.scenario = std::move(base);
    return loaded;
}

/// Checks the names of the strategy and settings, which the readers do not know, here so that an error can say which
/// line they came from.
void checkNames(const LoadedScenario& loaded) {
    Location where = loaded.strategyLocation;
    try {
        findStrategy(loaded.scenario.strategy);
        for (const auto& setting : loaded.scenario.settings) {
            const auto found = loaded.settingLocations.find(setting.first);
            where = found == loaded.settingLocations.end() ? Location() : found->second;
            validateSettings({setting}, knownSettings());
        }
    } catch (const InputError& error) {
        throw InputError(error.cause(), error.remedy(), where);
    }
}

void printNotes(const LoadNotes& notes) {
    for (const std::string& warning : notes.warnings) {
        printMessage("warning", warning);
    }
    for (const Problem& problem : notes.problems | std::views::take(problemsShown)) {
        printMessage("warning", problem.text());
    }
    if (notes.problems.size() > problemsShown) {
        printMessage("warning", "'signalbox inspect FILE' lists the other problems.");
    }
    for (const std::string& ignored : notes.ignored) {
        printMessage("not modelled", ignored);
    }
}

LoadedScenario loadSilently(const Arguments& arguments, Mode mode, std::optional<Scenario> base, bool wholeLog) {
    const ProgressLine progress;
    LoadRequest request = requestFrom(arguments, mode);
    if (!base && mode == Mode::Simulated && request.scenario.empty() && request.trace.empty() &&
        request.overrides.empty()) {
        throw InputError("there is nothing to run",
                         "Give a scenario, --trace FILE or demo:NAME; 'signalbox demo' lists the demos.");
    }
    request.wholeLog = wholeLog || formats::lower(arguments.text("--strategy")) == "slurm";
    request.progress = showLoading(progress);
    // To look into a pipe would take its first bytes.
    if (std::error_code absent;
        std::filesystem::is_regular_file(request.trace, absent) && looksLikeSession(request.trace)) {
        if (!request.scenario.empty() || base) {
            throw InputError("this is a session, whose tasks come with their own functions",
                             "Give it in place of the scenario; --endpoints and --set still apply to it.",
                             {request.trace.string()});
        }
        std::swap(request.scenario, request.trace);
    }
    if (!request.scenario.empty() && request.scenarioText.empty() && looksLikeSession(request.scenario)) {
        base = savedScenario(std::exchange(request.scenario, {}), runNumberFrom(arguments), mode);
    } else if (!base && arguments.has("--run")) {
        throw InputError("--run chooses a run of a session, and no session is given",
                         "Give one in place of the scenario.");
    }
    LoadedScenario loaded = base ? loadOver(std::move(*base), request) : loadScenario(request);
    if (arguments.has("--strategy")) {
        loaded.scenario.strategy = arguments.text("--strategy");
        loaded.strategyLocation = {};
    }
    checkNames(loaded);
    return loaded;
}

/// As shellQuote(), but KEY=VALUE stays bare, which is safe in an argument.
std::string shellWord(const std::string& word) {
    std::string rest = word;
    std::erase(rest, '=');
    return shellQuote(rest) == rest ? word : shellQuote(word);
}

} // namespace

Options scenarioOptions() {
    return {{.name = "SCENARIO",
             .help = "A scenario file, a cluster export, demo:NAME, or a session to simulate a run of again"},
            {.name = "--run", .valueName = "N", .help = "Which run, if SCENARIO is a session; by default the latest"}};
}

Options inputOptions() {
    return {
        {.name = "--endpoints", .valueName = "FILE", .help = "Endpoints: YAML, a table or a cluster's description"},
        {.name = "--trace", .valueName = "FILE", .help = "Tasks: a task table, a log or a list of commands"},
        {.name = "--functions", .valueName = "FILE", .help = "Functions: YAML or a table"},
        {.name = "--format", .valueName = "NAME", .help = "The trace's format, instead of recognising it"},
        {.name = "--seed", .valueName = "N", .help = "The seed of all random draws"},
        Option::repeated("--set", "KEY=VALUE", "A setting, or a field such as endpoints.lab.nodes; repeatable"),
    };
}

LoadProgress showLoading(const ProgressLine& line) {
    return [&line](double fraction) {
        line.show(fmt::format("Reading: {:.0f}%", fraction * 100));
        return true;
    };
}

LoadedScenario loadFrom(const Arguments& arguments, Mode mode, std::optional<Scenario> base, bool wholeLog) {
    LoadedScenario loaded = loadSilently(arguments, mode, std::move(base), wholeLog);
    printNotes(loaded.notes);
    return loaded;
}

Scenario loadLog(const Arguments& arguments) {
    LoadedScenario loaded = loadSilently(arguments, Mode::Simulated, {}, true);
    loaded.notes.ignored.clear();
    // A recorded run makes its own machine, and says what of it is guessed.
    std::erase_if(loaded.notes.warnings,
                  [](const std::string& text) { return text.starts_with("No endpoints were given"); });
    printNotes(loaded.notes);
    return std::move(loaded.scenario);
}

RunNumber runNumberFrom(const Arguments& arguments) {
    return static_cast<RunNumber>(arguments.whole("--run", 1, std::numeric_limits<RunNumber>::max()).value_or(0));
}

std::string reproducingCommand(std::string_view command, const Arguments& arguments) {
    std::string text = fmt::format("signalbox {}", command);
    for (const std::string_view name :
         {"SCENARIO", "SESSION", "--run", "--only", "--endpoints", "--trace", "--functions", "--format", "--seed",
          "--set", "--strategy", "--strategies", "--vary", "--seeds", "--rank-by"}) {
        for (const std::string& value : arguments.all(name)) {
            text += fmt::format("{} {}", name.starts_with('-') ? fmt::format(" {}", name) : "", shellWord(value));
        }
    }
    for (const std::string_view flag : {"--live", "--as-recorded"}) {
        text += arguments.has(flag) ? fmt::format(" {}", flag) : "";
    }
    return text;
}

std::string typedCommand(std::string_view command, const Options& options, const Arguments& arguments) {
    std::string named = fmt::format("signalbox {}", command);
    std::string positional;
    for (const Option& option : options) {
        for (const std::string& value : arguments.all(option.name)) {
            if (!option.name.starts_with('-')) {
                positional += ' ' + shellWord(value);
            } else {
                named += ' ' + option.name;
                named += option.kind == Option::Kind::Flag ? "" : ' ' + shellWord(value);
            }
        }
    }
    return named + positional;
}

} // namespace signalbox::app
