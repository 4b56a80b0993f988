#include "ui/shell/controllers/session_controller.h"

#include "core/live/open_run.h"
#include "core/run/sessions.h"
#include "ui/figures/results/status_text.h"
#include "ui/pages/common/launch_dialog.h"
#include "ui/pages/common/recent_files.h"
#include "ui/shell/controllers/speed_box.h"
#include "ui/widgets/notification.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {

SessionController::SessionController(const Workbench& bench, SpeedBox& speed) : bench_(bench), speed_(speed) {
    bench.on(Command::TakeUpRun, this, [this] { takeUp(); });
    bench.on(Command::NewSession, this, [this] {
        settleLiveRuns("start a new session", [this] {
            close();
            Q_EMIT bench_.context.messagePosted("The next run begins a new session.");
        });
    });
    connect(&bench.context, &PageContext::sessionChanged, this, &SessionController::readRuns);
    connect(&bench.runs, &RunList::ended, this, &SessionController::announceEnd);
    connect(&bench.run(), &RunWatcher::updated, this, &SessionController::followRun);
    connect(&bench.run(), &RunWatcher::replaced, this, [this] {
        bench_.banner.hide();
        problemShown_.clear();
        heldAfterResuming_ = false;
        setupWanted_ = false;
    });
    connect(&bench.setup(), &Setup::changed, this, [this] { setupWanted_ = false; });
    followRun();
}

void SessionController::open(const std::filesystem::path& session) {
    if (std::error_code unknown;
        std::filesystem::equivalent(session, bench_.context.sessionFile(), unknown) && bench_.run().handle()) {
        Q_EMIT bench_.context.runStarted();
        return;
    }
    settleLiveRuns("open another session", [this, session] {
        bench_.progress.start(
            "Opening " + pathText(session.filename()), "Cannot Open the Session",
            [session](Job::Control&) { return openRun(session); },
            [this, session](const OpenedRun& opened) {
                close();
                bench_.context.setSessionFile(session);
                opened_ = true;
                rememberFile(session);
                show(opened);
                setupWanted_ = opened.handle != nullptr;
                followRun();
                Q_EMIT bench_.context.runStarted();
            });
    });
}

void SessionController::showRun(RunNumber number) {
    const int line = bench_.runs.rowOf(number);
    if (line < 0 || bench_.run().shows(number)) {
        return;
    }
    if (const ListedRun run = bench_.runs.runs()[static_cast<std::size_t>(line)]; run.handle) {
        bench_.run().watch(run.handle);
        bench_.run().relabel(run.info.name, run.info.notes);
        if (!speed_.chosen() && !bench_.run().live()) {
            speed_.setSuited(bench_.run().status().speed);
        }
        return;
    }
    bench_.progress.start(
        QString("Opening run #%1").arg(number), "Cannot Open the Run",
        [session = bench_.context.sessionFile(), number](Job::Control&) {
            return openRun(session, number, IfInterrupted::ShowSaved);
        },
        [this](const OpenedRun& opened) { show(opened); });
}

void SessionController::show(const OpenedRun& opened) {
    bench_.runs.setSaved(opened.runs);
    if (opened.liveness == Liveness::Driven || opened.recoverySummary) {
        bench_.runs.adopt(opened.handle);
    }
    bench_.run().watch(opened.handle);
    if (!opened.handle) {
        bench_.banner.post(Banner::Kind::Info, "This session has no runs yet. The next one will be saved in it.");
        return;
    }
    const Snapshot& snapshot = *bench_.run().latest();
    constexpr double replaySeconds = 30;
    speed_.setSuited(std::max(1.0, toSeconds(snapshot.now - std::min(snapshot.begin, snapshot.now)) / replaySeconds));

    if (opened.recoverySummary) {
        bench_.banner.post(Banner::Kind::Warning, "This live run was interrupted. " + qs(*opened.recoverySummary) +
                                                      " It is paused, and starts nothing until you resume it.");
        bench_.banner.addButton("Resume", [this] { bench_.run().send(request::Resume{}); });
        heldAfterResuming_ = true;
    } else if (opened.liveness == Liveness::Interrupted) {
        bench_.banner.post(Banner::Kind::Warning,
                           "This live run was interrupted, and some of its tasks may still be running. This is what "
                           "was last saved; no host has been contacted.");
        bench_.banner.addButton("Resume…", [this] { takeUp(); });
    } else if (opened.liveness == Liveness::Driven) {
        attached_.push_back(opened.handle);
        bench_.banner.post(Banner::Kind::Info, "Another process drives this live run. You can steer it from here, and "
                                               "it goes on when the window closes.");
    }
}

void SessionController::takeUp() {
    const std::filesystem::path session = bench_.run().status().session;
    const RunNumber number = bench_.run().status().info.number;
    const auto resume = [this, session, number] {
        bench_.progress.start(
            "Asking the endpoints what happened", "Cannot Resume",
            [session, number](Job::Control&) { return openRun(session, number); },
            [this](const OpenedRun& opened) { show(opened); });
    };
    bench_.progress.start(
        "Reading the run", "Cannot Resume",
        [session, number](Job::Control&) { return consentToResume(session, number); },
        [this, resume](const Consent& consent) { withConsent(&bench_.window, consent, "Resume", resume); });
}

void SessionController::readRuns() {
    const std::filesystem::path session = bench_.context.sessionFile();
    if (session.empty()) {
        return;
    }
    rememberFile(session);
    listing_.start([session](Job::Control&) { return SessionReader(session).runs(); },
                   [this](const std::vector<SavedRun>& runs) { bench_.runs.setSaved(runs); },
                   [this](const QString& problem) { bench_.banner.post(Banner::Kind::Error, problem); });
}

void SessionController::followRun() {
    const RunWatcher& run = bench_.run();
    bench_.enable(Command::TakeUpRun, run.live() && run.status().state == RunState::Interrupted);
    if (!run.handle()) {
        following_.cancel();
        return;
    }
    if (heldAfterResuming_ && run.status().state == RunState::Running) {
        heldAfterResuming_ = false;
        bench_.banner.hide();
    }
    if (const std::string& problem = run.status().problem;
        std::exchange(problemShown_, problem) != problem && !problem.empty()) {
        bench_.banner.post(Banner::Kind::Error, capitalised(qs(problem)));
    }
    if (setupWanted_ && run.latest()->depth >= Depth::Tasks && !following_.busy()) {
        following_.start([snapshot = run.latest()](Job::Control&) { return scenarioOf(snapshot->inputs); },
                         [this](Scenario scenario) {
                             if (std::exchange(setupWanted_, false) && !bench_.setup().hasUnkeptEdits()) {
                                 bench_.setup().replace("Open Session", Draft::of(std::move(scenario)));
                                 bench_.setup().markKept();
                             }
                         });
    }
}

void SessionController::announceEnd(const RunStatus& status, const TaskCounts& tasks) {
    const QString how = status.state == RunState::Finished  ? "has finished"
                        : status.state == RunState::Stopped ? "was stopped"
                        : status.state == RunState::Failed  ? "has failed"
                                                            : "was interrupted";
    const QString title =
        QString("%1 run #%2 %3").arg(capitalised(modeWord(status.info))).arg(status.info.number).arg(how);
    const QString account = title + ": " + outcomesText(tasks) + '.';
    if (status.info.mode != Mode::Live) {
        Q_EMIT bench_.context.messagePosted(account);
        return;
    }
    const bool flawless = status.state == RunState::Finished && tasks.completed == tasks.total;
    bench_.banner.post(flawless                           ? Banner::Kind::Success
                       : status.state == RunState::Failed ? Banner::Kind::Error
                                                          : Banner::Kind::Warning,
                       (account + ' ' + capitalised(qs(status.problem))).trimmed());
    if (bench_.run().shows(status.info.number)) {
        problemShown_ = status.problem;
        const bool interrupted = status.state == RunState::Interrupted;
        if (QAction* next = bench_.context.action(interrupted ? Command::TakeUpRun : Command::RerunFailed);
            tasks.completed + tasks.rejected < tasks.total) {
            bench_.banner.addButton(next->iconText() + u'…', [next] { next->trigger(); });
        }
        if (std::ranges::any_of(bench_.runs.runs(), [&](const ListedRun& run) {
                return run.info.rehearsal && run.info.number == status.info.number - 1;
            })) {
            bench_.banner.addButton("Overlay the Rehearsal…",
                                    [this] { bench_.context.action(Command::OverlayRun)->trigger(); });
        }
    }
    notifyUser(bench_.window, title, outcomesText(tasks));
}

std::vector<RunHandlePtr> SessionController::drivenRuns() const {
    std::vector<RunHandlePtr> runs = bench_.runs.active(Mode::Live);
    std::erase_if(runs, [this](const RunHandlePtr& run) {
        return std::ranges::any_of(attached_,
                                   [&](const std::weak_ptr<RunHandle>& other) { return other.lock() == run; });
    });
    return runs;
}

void SessionController::settleLiveRuns(const QString& leaving, const std::function<void()>& then) {
    const std::vector<RunHandlePtr> runs = drivenRuns();
    if (runs.empty()) {
        then();
        return;
    }
    const auto keepGoing = [this, runs, then] {
        bench_.progress.start(
            "Handing the run over", "Cannot Continue in the Background",
            [runs](Job::Control&) { std::ranges::for_each(runs, continueInBackground); }, then);
    };
    ask(&bench_.window, "A Live Run Is Going On",
        QString("A live run is going on. What is to become of it when you %1?\n\nIn the background it carries on, "
                "even if you log out. Open %2 to watch it again.")
            .arg(leaving, pathText(bench_.context.sessionFile().filename())),
        {{"Keep It Going", keepGoing}, {"Stop Its Tasks", [this, runs, then] { stopAll(runs, then); }}});
}

void SessionController::stopAll(const std::vector<RunHandlePtr>& runs, const std::function<void()>& then) {
    bench_.progress.start(
        "Stopping the tasks", "Cannot Stop the Run",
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
    if (opened_ && bench_.runs.active(Mode::Live).empty() && bench_.runs.active(Mode::Simulated).empty()) {
        close();
    }
}

void SessionController::close() {
    opened_ = false;
    listing_.cancel();
    attached_.clear();
    bench_.context.setSessionFile({});
    bench_.run().watch(nullptr);
    bench_.runs.clear();
}

} // namespace signalbox::ui
