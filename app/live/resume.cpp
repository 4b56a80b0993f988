#include "app/commands.h"
#include "app/inputs.h"
#include "app/live/launch.h"
#include "app/live/live_process.h"
#include "app/live/target.h"
#include "app/live/watch.h"
#include "app/outputs.h"
#include "app/terminal.h"
#include "core/live/watch/watch_record.h"
#include "core/run/sessions.h"

#include <fmt/format.h>

#include <thread>

namespace signalbox::app {
namespace {

using namespace std::chrono_literals;

ExitStatus resumeWatch(const Arguments& arguments, const WatchRecord& record) {
    for (const Option& option : outputOptions()) {
        if (arguments.has(option.name)) {
            throw InputError(fmt::format("a watch cannot give {}", option.name),
                             "Ask `signalbox status` or `signalbox report` while it goes.");
        }
    }
    obtainConsent(arguments, consentToWatch(record.access));
    return runWatch(arguments, savedWatchOptions(record.session, record.info.number));
}

ExitStatus resume(const Arguments& arguments) {
    const LiveOptions options = liveOptionsFrom(arguments);
    const std::filesystem::path& session = options.record.session;
    // A console that was killed a moment ago may still hold the session's lock.
    awaitUnlocked(session, arguments.has("--take-over") ? forever : 2s);
    const RunInfo info = targetOf(session, runNumberFrom(arguments)).info;
    if (info.mode == Mode::Watched) {
        return resumeWatch(arguments, WatchRecord::read(session, info.number));
    }
    const LiveProcess process;
    if (info.progress != RunProgress::Unfinished) {
        const RunResult saved = loadSavedRun(session, info.number);
        const TaskCounts& tasks = saved.snapshot->totals.tasks;
        std::string text = fmt::format("Run {} is over already.", info.number);
        if (const std::size_t left = tasks.total - tasks.completed - tasks.rejected; left > 0) {
            text += fmt::format(" To run the {} of its tasks that did not complete: {}", left,
                                reproducingCommand("rerun", arguments));
        }
        printMessage("note", text);
        return writeOutputs(arguments, saved);
    }
    obtainConsent(arguments, consentToResume(session, info.number));
    const ResumedRun resumed = resumeLive(options, info.number);
    const std::jthread reporter([summary = resumed.summary] {
        try {
            printMessage("resumed", summary.get());
        } catch (const InputError&) {
            return; // The run ended first, and says why itself.
        }
    });
    return followOrDetach(arguments, resumed.handle);
}

} // namespace

CommandSpec resumeCommand() {
    const Options own{Option::flag("--take-over", "Wait for the process that has the session to let go of it")};
    return {"resume", "Carry on a live run or a watch that was interrupted", savedRunOptions() + own + outputOptions(),
            resume};
}

} // namespace signalbox::app
