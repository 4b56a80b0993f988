#include "app/commands.h"
#include "app/parser.h"
#include "app/terminal.h"
#include "core/model/errors.h"

#include <csignal>
#include <filesystem>
#include <iostream>

namespace signalbox::app {
namespace {

/// In the order of the help.
std::vector<CommandSpec> allCommands() {
    return {
        eachCommand(),
        runCommand(),
        compareCommand(),
        inspectCommand(),
        usageCommand(),
        watchCommand(),
        whenCommand(),
        resumeCommand(),
        rerunCommand(),
        reportCommand(),
        runsCommand(),
        collectCommand(),
        strategiesCommand(),
        slowdownCommand(),
        demoCommand(),
        submitCommand(),
        statusCommand(),
        waitCommand(),
        logsCommand(),
        resultCommand(),
        resultsCommand(),
        sessionsCommand(),
        cancelCommand(),
        blockingCommand("block", "Keep a function off an endpoint of a live run"),
        blockingCommand("unblock", "Let a function onto an endpoint again"),
        steerCommand(),
        snakemakeCommand(),
        serveCommand(),
    };
}

/// Called through the link signalbox-snakemake-ACTION, the program is `signalbox snakemake ACTION`. Snakemake runs the
/// command that cancels without a shell, so that one must be a single word.
std::vector<std::string> wordsOfCall(std::span<char*> call) {
    constexpr std::string_view link = "signalbox-snakemake-";
    std::vector<std::string> words(call.begin() + 1, call.end());
    if (const std::string name = std::filesystem::path(call.front()).filename(); name.starts_with(link)) {
        words.insert(words.begin(), {"snakemake", name.substr(link.size())});
    }
    return words;
}

} // namespace
} // namespace signalbox::app

int main(int argc, char** argv) {
    using namespace signalbox;
    using app::ExitStatus;

    // A write past a file-size limit must fail like one to a full disk, not end the process.
    std::signal(SIGXFSZ, SIG_IGN);
    const auto fail = [](ExitStatus status, std::string_view text) {
        // An input error may quote the input, so its line breaks are escaped.
        (status == ExitStatus::BadInput ? app::printMessage : app::printMessageLines)("error", text);
        return static_cast<int>(status);
    };
    try {
        const ExitStatus status =
            app::dispatch(app::wordsOfCall({argv, argv + argc}), app::allCommands(), app::windowCommand());
        if (!std::cout.flush()) {
            return fail(ExitStatus::EnvironmentFailed, "Cannot write to standard output.");
        }
        return static_cast<int>(status);
    } catch (const InputError& error) {
        return fail(ExitStatus::BadInput, error.what());
    } catch (const std::bad_alloc&) {
        return fail(ExitStatus::EnvironmentFailed, "Out of memory.");
    } catch (const std::exception& error) {
        return fail(ExitStatus::EnvironmentFailed, error.what());
    }
}
