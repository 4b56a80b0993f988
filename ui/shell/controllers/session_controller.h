#pragma once

#include "ui/shell/controllers/window_parts.h"

namespace signalbox {
struct OpenedRun;
}

namespace signalbox::ui {

class SpeedBox;

/// The window's session: opening and leaving it, which of its runs is shown, and telling the user when one ends.
class SessionController : public QObject {
public:
    SessionController(const WindowParts& parts, SpeedBox& speed);

    /// Shows that run, or else the one that openRun() chooses, and resumes it if that may be done.
    void open(const std::filesystem::path& session, RunNumber number = 0);
    void showRun(RunNumber number);
    /// Shows a watch that has just begun, and goes over to its session if it has one. No live run may depend on the
    /// window then, unless it is in that session.
    void showWatch(const RunHandlePtr& watch);

    [[nodiscard]] bool drivesLiveRuns() const { return !drivenRuns().empty(); }
    /// Calls `then` once no live run or watch depends on this window, after asking whether to stop those that do or
    /// keep them going in the background. `leaving` completes "when you ...".
    void askAboutLiveRuns(const QString& leaving, const std::function<void()>& then);
    /// Releases the session and all its runs.
    void close();
    /// Closes a session that the user opened, so that a demo is not saved in it. One with active runs stays open.
    void leaveForDemo();

private:
    [[nodiscard]] std::vector<RunHandlePtr> drivenRuns() const;
    void show(const OpenedRun& opened);
    void fitReplaySpeed();
    void resumeShownRun();
    void readRuns();
    void announceEnd(const RunStatus& status, const TaskCounts& tasks);
    void onRunUpdated();
    void stopAll(const std::vector<RunHandlePtr>& runs, const std::function<void()>& then);

    WindowParts parts_;
    SpeedBox& speed_;
    std::vector<std::weak_ptr<RunHandle>> attached_; ///< Runs that go on without this window.
    std::string problemShown_;
    bool pausedAfterResuming_ = false; ///< While the banner says so.
    bool openedByUser_ = false;        ///< Rather than created for a new run.
    bool setupWanted_ = false;         ///< The shown run becomes the set-up once its tasks are read.
    Job listing_;
    Job setupJob_;
};

} // namespace signalbox::ui
