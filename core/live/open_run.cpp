#include "core/live/open_run.h"

#include "core/live/watch/watching.h"
#include "core/run/sessions.h"

#include <ranges>

namespace signalbox {

OpenedRun openRun(const std::filesystem::path& session, RunNumber number, IfInterrupted ifInterrupted) {
    OpenedRun opened{.runs = SessionReader(session).runs()};
    if (opened.runs.empty()) {
        return opened;
    }
    if (number == 0) {
        const auto newestFirst = opened.runs | std::views::reverse;
        const auto unfinished = std::ranges::find_if(newestFirst, [](const SavedRun& run) {
            return run.info.mode != Mode::Simulated && run.info.progress == RunProgress::Unfinished;
        });
        number = (unfinished == newestFirst.end() ? opened.runs.back() : *unfinished).info.number;
    }
    if (SessionReader(session).run(number).info.mode == Mode::Watched) {
        opened.handle = openWatch(session, number);
        const RunState state = opened.handle->status().state;
        opened.liveness = state == RunState::Running       ? Liveness::Driven
                          : state == RunState::Interrupted ? Liveness::Interrupted
                                                           : Liveness::Over;
        return opened;
    }
    opened.liveness = livenessOf(session, number);
    if (opened.liveness == Liveness::Driven) {
        opened.handle = attachLive(session, number);
    } else if (opened.liveness == Liveness::Interrupted && ifInterrupted == IfInterrupted::Resume &&
               consentToResume(session, number).given()) {
        const ResumedRun resumed = resumeLive({.record = {.session = session}, .paused = true}, number);
        opened.handle = resumed.handle;
        opened.recoverySummary = resumed.summary.get();
    } else {
        opened.handle = openSavedRun(session, number);
    }
    return opened;
}

} // namespace signalbox
