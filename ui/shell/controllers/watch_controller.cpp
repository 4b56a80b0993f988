#include "ui/shell/controllers/watch_controller.h"

#include "ui/shell/controllers/session_controller.h"
#include "ui/shell/dialogs/watch_dialogs.h"
#include "ui/widgets/notices.h"
#include "ui/widgets/prompts.h"

namespace signalbox::ui {

WatchController::WatchController(const WindowParts& parts, SessionController& session)
    : parts_(parts), session_(session) {
    parts.on(Command::WatchCluster, this, [this] {
        session_.askAboutLiveRuns("watch another cluster", [this, depended = session_.drivesLiveRuns()] {
            if (depended) {
                session_.close();
            }
            askToWatch(&parts_.window, [this](const WatchHandlePtr& watch) { session_.showWatch(watch); });
        });
    });
    parts.on(Command::ResumeWatch, this, [this] {
        start("Reading the cluster", [status = parts_.run().status()] {
            return status.session.empty() ? WatchOptions{.demo = true}
                                          : savedWatchOptions(status.session, status.info.number);
        });
    });
    parts.on(Command::AskWhen, this, [this] { askWhen(&parts_.window, parts_.run()); });
    parts.on(Command::ChooseNotices, this, [this] { chooseNotices(&parts_.window, parts_.run()); });

    connect(&parts.run(), &RunWatcher::updated, this, &WatchController::updateCommands);
    connect(&parts.progress, &ProgressStrip::busyChanged, this, &WatchController::updateCommands);
    connect(&parts.run(), &RunWatcher::replaced, this, &WatchController::deliverNotices);
    connect(&noticeTimer_, &QTimer::timeout, this, &WatchController::deliverNotices);
    noticeTimer_.setInterval(500);
    updateCommands();
}

WatchController::~WatchController() = default;

void WatchController::startDemo() {
    start("Preparing the demo", [] { return WatchOptions{.demo = true}; });
}

void WatchController::start(const QString& doing, std::function<WatchOptions()> options) {
    parts_.progress.start(
        doing, "Cannot Watch the Cluster",
        [options = std::move(options)](Job::Control& control) {
            return startWatch(options(), [&] { return control.cancelled.load(); });
        },
        [this](const WatchHandlePtr& watch) { session_.showWatch(watch); });
}

void WatchController::deliverNotices() {
    std::erase_if(feeds_, [](const auto& entry) { return entry.first.expired(); });
    const std::vector<RunHandlePtr> watches = parts_.runs.active(Mode::Watched);
    watches.empty() ? noticeTimer_.stop() : noticeTimer_.start();
    for (const RunHandlePtr& watch : watches) {
        const std::shared_ptr<const ClusterStatus> cluster = watch->snapshot()->cluster;
        if (!cluster) {
            continue;
        }
        std::unique_ptr<NoticeFeed>& feed = feeds_[watch];
        feed = feed ? std::move(feed) : std::make_unique<NoticeFeed>();
        QString text = noticeText(feed->take(*cluster));
        if (text.isEmpty()) {
            continue;
        }
        // A watch in the background tells the desktop itself.
        if (dynamic_cast<const WatchHandle&>(*watch).pollsHere()) {
            notifyUser(parts_.window, noticeTitle(*cluster), text);
        }
        Q_EMIT parts_.context.messagePosted(noticeTitle(*cluster) + ": " + text.replace('\n', ' '));
    }
}

void WatchController::updateCommands() {
    const RunWatcher& run = parts_.run();
    const bool idle = !parts_.progress.busy();
    parts_.enable(Command::WatchCluster, idle);
    parts_.enable(Command::AskWhen, run.watched() && run.active());
    parts_.enable(Command::ResumeWatch, idle && run.watched() && !run.active());
    using enum Command;
    for (const Command command : {AskWhen, ResumeWatch}) {
        parts_.context.action(command)->setVisible(run.watched());
    }
    // Nothing may suggest that a watch can touch the cluster or its jobs.
    for (const Command command :
         {Pause,         Step,          Faster,         Slower,        ChangeStrategy, AddTasks,
          ResumeRun,     RunAgain,      RerunFailed,    ReplayAsTrace, OverlayRun,     CancelTask,
          RetryTask,     EditAndRetry,  CancelListed,   RetryListed,   AddEndpoint,    DrainEndpoint,
          BlockEndpoint, BreakEndpoint, RemoveEndpoint, TestEndpoint}) {
        parts_.context.action(command)->setVisible(!run.watched());
    }
}

} // namespace signalbox::ui
