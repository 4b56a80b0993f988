#include "ui/shell/controllers/session_controller.h"

#include "core/live/open_run.h"
#include "core/live/watch/watching.h"
#include "core/run/sessions.h"
#include "ui/figures/results/status_text.h"
#include "ui/pages/common/launch_dialog.h"
#include "ui/pages/common/recent_files.h"
#include "ui/shell/controllers/speed_box.h"
#include "ui/shell/dialogs/sessions_dialog.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

void handOver(const RunHandlePtr& run) {
    const WatchHandlePtr watch = std::dynamic_pointer_cast<WatchHandle>(run);
    watch ? watchInBackground(watch) : continueInBackground(run);
}

} // namespace

SessionController::SessionController(const WindowParts& parts, SpeedBox& speed) : parts_(parts), speed_(speed) {
    parts.on(Command::ResumeRun, this, [this] { resumeShownRun(); });
    parts.on(Command::ListSessions, this, [this] {
        showSessionsDialog(&parts_.window, parts_.context.sessionFile(),
                           [this](const std::filesystem::path& session, RunNumber number) { open(session, number); });
    });
    parts.on(Command::NewSession, this, [this] {
        askAboutLiveRuns("start a new session", [this] {
            close();
            Q_EMIT parts_.context.messagePosted("The next run begins a new session.");
        });
    });
    connect(&parts.context, &PageContext::sessionChanged, this, &SessionController::readRuns);
    connect(&parts.runs, &RunList::ended, this, &SessionController::announceEnd);
    connect(&parts.run(), &RunWatcher::updated, this, &SessionController::onRunUpdated);
    connect(&parts.run(), &RunWatcher::replaced, this, [this] {
        parts_.banner.hide();
        problemShown_.clear();
        pausedAfterResuming_ = false;
        setupWanted_ = false;
    });
    connect(&parts.setup(), &Setup::changed, this, [this] { setupWanted_ = false; });
    onRunUpdated();
}

void SessionController::open(const std::filesystem::path& session, RunNumber number) {
    if (std::error_code unknown;
        std::filesystem::equivalent(session, parts_.context.sessionFile(), unknown) && parts_.run().handle()) {
        if (number != 0) {
            showRun(number);
        }
        Q_EMIT parts_.context.runStarted();
        return;
    }
    askAboutLiveRuns("open another session", [this, session, number] {
        parts_.progress.start(
            "Opening " + pathText(session.filename()), "Cannot Open the Session",
            [session, number](Job::Control&) { return openRun(session, number); },
            [this, session](const OpenedRun& opened) {
                close();
                parts_.context.setSessionFile(session);
                openedByUser_ = true;
                rememberFile(session);
                show(opened);
                setupWanted_ = opened.handle != nullptr && !parts_.run().watched();
                onRunUpdated();
                Q_EMIT parts_.context.runStarted();
            });
    });
}

void SessionController::showRun(RunNumber number) {
    const int line = parts_.runs.rowOf(number);
    if (parts_.run().shows(number)) {
        return;
    }
    // Another process may have added the run since the list was read.
    if (const ListedRun run = line < 0 ? ListedRun() : parts_.runs.runs()[static_cast<std::size_t>(line)]; run.handle) {
        parts_.run().watch(run.handle);
        parts_.run().relabel(run.info.name, run.info.notes);
        if (!speed_.chosen() && !parts_.run().live()) {
            speed_.setAutoSpeed(parts_.run().status().speed);
        }
        return;
    }
    parts_.progress.start(
        QString("Opening run #%1").arg(number), "Cannot Open the Run",
        [session = parts_.context.sessionFile(), number](Job::Control&) {
            return openRun(session, number, IfInterrupted::ShowSaved);
        },
        [this](const OpenedRun& opened) { show(opened); });
}

void SessionController::showWatch(const RunHandlePtr& watch) {
    if (const std::filesystem::path session = watch->status().session;
        !session.empty() && session != parts_.context.sessionFile()) {
        close();
        parts_.context.setSessionFile(session);
        openedByUser_ = true;
    }
    parts_.runs.adopt(watch);
    parts_.run().watch(watch);
    fitReplaySpeed();
    Q_EMIT parts_.context.sessionChanged();
    Q_EMIT parts_.context.runStarted();
}

void SessionController::fitReplaySpeed() {
    const Snapshot& snapshot = *parts_.run().latest();
    constexpr double replaySeconds = 30;
    speed_.setAutoSpeed(
        std::max(1.0, toSeconds(snapshot.now - std::min(snapshot.begin, snapshot.now)) / replaySeconds));
}

void SessionController::show(const OpenedRun& opened) {
    parts_.runs.setSaved(opened.runs);
    if (opened.liveness == Liveness::Driven || opened.recoverySummary) {
        parts_.runs.adopt(opened.handle);
    }
    parts_.run().watch(opened.handle);
    if (!opened.handle) {
        parts_.banner.post(Banner::Kind::Info, "This session has no runs yet. The next one will be saved in it.");
        return;
    }
    fitReplaySpeed();
    if (parts_.run().watched()) {
        return; // Its own bar says whether it is going.
    }
    if (opened.recoverySummary) {
        parts_.banner.post(Banner::Kind::Warning, "This live run was interrupted. " + qs(*opened.recoverySummary) +
                                                      " It is paused, and starts nothing until you resume it.");
        parts_.banner.addButton("Resume", [this] { parts_.run().send(request::Resume{}); });
        pausedAfterResuming_ = true;
    } else if (opened.liveness == Liveness::Interrupted) {
        parts_.banner.post(Banner::Kind::Warning,
                           "This live run was interrupted, and some of its tasks may still be running. This is what "
                           "was last saved; no host has been contacted.");
        parts_.banner.addButton("Resume…", [this] { resumeShownRun(); });
    } else if (opened.liveness == Liveness::Driven) {
        attached_.push_back(opened.handle);
        parts_.banner.post(Banner::Kind::Info, "Another process is running this live run. You can control it from "
                                               "here, and it goes on when the window closes.");
    }
}

void SessionController::resumeShownRun() {
    const std::filesystem::path session = parts_.run().status().session;
    const RunNumber number = parts_.run().status().info.number;
    const auto resume = [this, session, number] {
        parts_.progress.start(
            "Asking the endpoints what happened", "Cannot Resume",
            [session, number](Job::Control&) { return openRun(session, number); },
            [this](const OpenedRun& opened) { show(opened); });
    };
    parts_.progress.start(
        "Reading the run", "Cannot Resume",
        [session, number](Job::Control&) { return consentToResume(session, number); },
        [this, resume](const Consent& consent) { withConsent(&parts_.window, consent, "Resume", resume); });
}

void SessionController::readRuns() {
    const std::filesystem::path session = parts_.context.sessionFile();
    if (session.empty()) {
        return;
    }
    rememberFile(session);
    listing_.start([session](Job::Control&) { return SessionReader(session).runs(); },
                   [this](const std::vector<SavedRun>& runs) { parts_.runs.setSaved(runs); },
                   [this](const QString& problem) { parts_.banner.post(Banner::Kind::Error, problem); });
}

void SessionController::onRunUpdated() {
    const RunWatcher& run = parts_.run();
    parts_.enable(Command::ResumeRun, run.live() && run.status().state == RunState::Interrupted);
    if (!run.handle()) {
        setupJob_.cancel();
        return;
    }
    if (pausedAfterResuming_ && run.status().state == RunState::Running) {
        pausedAfterResuming_ = false;
        parts_.banner.hide();
    }
    if (const std::string& problem = run.status().problem;
        std::exchange(problemShown_, problem) != problem && !problem.empty()) {
        parts_.banner.post(Banner::Kind::Error, capitalised(qs(problem)));
    }
    if (setupWanted_ && run.latest()->depth >= Depth::Tasks && !setupJob_.busy()) {
        setupJob_.start([snapshot = run.latest()](Job::Control&) { return scenarioOf(snapshot->inputs); },
                        [this](Scenario scenario) {
                            if (std::exchange(setupWanted_, false) && !parts_.setup().hasUnsavedEdits()) {
                                parts_.setup().replace("Open Session", Draft::of(std::move(scenario)));
                                parts_.setup().markSaved();
                            }
                        });
    }
}

void SessionController::announceEnd(const RunStatus& status, const TaskCounts& tasks) {
    if (status.info.mode == Mode::Watched) {
        return;
    }
    const QString how = status.state == RunState::Finished  ? "has finished"
                        : status.state == RunState::Stopped ? "was stopped"
                        : status.state == RunState::Failed  ? "has failed"
                                                            : "was interrupted";
    const QString title =
        QString("%1 run #%2 %3").arg(capitalised(modeWord(status.info))).arg(status.info.number).arg(how);
    // A log has more kinds of ending than these counts, which would therefore disagree with the Overview's.
    const QString summary = title + (status.info.recorded ? QString() : ": " + outcomesText(tasks)) + '.';
    if (status.info.mode != Mode::Live) {
        Q_EMIT parts_.context.messagePosted(summary);
        return;
    }
    const bool allCompleted = status.state == RunState::Finished && tasks.completed == tasks.total;
    parts_.banner.post(allCompleted                       ? Banner::Kind::Success
                       : status.state == RunState::Failed ? Banner::Kind::Error
                                                          : Banner::Kind::Warning,
                       (summary + ' ' + capitalised(qs(status.problem))).trimmed());
    if (parts_.run().shows(status.info.number)) {
        problemShown_ = status.problem;
        const bool interrupted = status.state == RunState::Interrupted;
        parts_.banner.addButton("See the Results", [this] { Q_EMIT parts_.context.pageRequested(PageId::Results); });
        if (QAction* next = parts_.context.action(interrupted ? Command::ResumeRun : Command::RerunFailed);
            tasks.completed + tasks.rejected < tasks.total) {
            parts_.banner.addButton(next->iconText() + u'…', [next] { next->trigger(); });
        }
        if (std::ranges::any_of(parts_.runs.runs(), [&](const ListedRun& run) {
                return run.info.rehearsal && run.info.number == status.info.number - 1;
            })) {
            parts_.banner.addButton("Overlay the Rehearsal…",
                                    [this] { parts_.context.action(Command::OverlayRun)->trigger(); });
        }
    }
    notifyUser(parts_.window, title, outcomesText(tasks));
}

std::vector<RunHandlePtr> SessionController::drivenRuns() const {
    std::vector<RunHandlePtr> runs = parts_.runs.active(Mode::Live);
    std::erase_if(runs, [this](const RunHandlePtr& run) {
        return std::ranges::any_of(attached_,
                                   [&](const std::weak_ptr<RunHandle>& other) { return other.lock() == run; });
    });
    // The demo's watch has no session, and nothing of it is lost with the window.
    std::ranges::copy_if(parts_.runs.active(Mode::Watched), std::back_inserter(runs), [](const RunHandlePtr& run) {
        return dynamic_cast<const WatchHandle&>(*run).pollsHere() && !run->status().session.empty();
    });
    return runs;
}

void SessionController::askAboutLiveRuns(const QString& leaving, const std::function<void()>& then) {
    const std::vector<RunHandlePtr> runs = drivenRuns();
    if (runs.empty()) {
        then();
        return;
    }
    const auto keepGoing = [this, runs, then] {
        parts_.progress.start(
            "Handing the run over", "Cannot Continue in the Background",
            [runs](Job::Control&) { std::ranges::for_each(runs, handOver); }, then);
    };
    if (std::ranges::all_of(runs, [](const RunHandlePtr& run) { return run->status().info.mode == Mode::Watched; })) {
        ask(&parts_.window, "A Cluster Is Being Watched",
            QString("Should Signalbox go on watching the cluster when you %1?\n\nIn the background it keeps learning "
                    "and sends notifications, and opening its session, or Watch a Cluster, shows it again. The "
                    "cluster's jobs are not touched either way.")
                .arg(leaving),
            {{"Go On in the Background", keepGoing}, {"Stop Watching", [this, runs, then] { stopAll(runs, then); }}});
        return;
    }
    ask(&parts_.window, "A Live Run Is in Progress",
        QString("A live run is in progress. What should happen to it when you %1?\n\nIn the background it carries on, "
                "even if you log out. Open %2 to watch it again.")
            .arg(leaving, pathText(parts_.context.sessionFile().filename())),
        {{"Keep It Going", keepGoing}, {"Stop Its Tasks", [this, runs, then] { stopAll(runs, then); }}});
}

void SessionController::stopAll(const std::vector<RunHandlePtr>& runs, const std::function<void()>& then) {
    parts_.progress.start(
        "Stopping", "Cannot Stop the Run",
        [runs](Job::Control& control) {
            for (const RunHandlePtr& run : runs) {
                run->send(request::StopRun{});
            }
            for (const RunHandlePtr& run : runs) {
                while (!control.cancelled && !run->waitUntilOver(std::chrono::milliseconds(100))) {
                }
            }
        },
        then);
}

void SessionController::leaveForDemo() {
    if (openedByUser_ && parts_.runs.active(Mode::Live).empty() && parts_.runs.active(Mode::Simulated).empty() &&
        !drivesLiveRuns()) {
        close();
    }
}

void SessionController::close() {
    openedByUser_ = false;
    listing_.cancel();
    attached_.clear();
    parts_.context.setSessionFile({});
    parts_.run().watch(nullptr);
    parts_.runs.clear();
}

} // namespace signalbox::ui
