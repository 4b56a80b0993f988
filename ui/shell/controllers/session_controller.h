#pragma once

#include "ui/shell/controllers/workbench.h"

namespace signalbox {
struct OpenedRun;
}

namespace signalbox::ui {

class SpeedBox;

/// The window's session: opening and leaving it, which of its runs is shown, and telling the user when one ends.
class SessionController : public QObject {
public:
    SessionController(const Workbench& bench, SpeedBox& speed);

    /// Shows the run that openRun() chooses, and resumes it if that may be done.
    void open(const std::filesystem::path& session);
    void showRun(RunNumber number);

    [[nodiscard]] bool drivesLiveRuns() const { return !drivenRuns().empty(); }
    /// Calls `then` once no live run depends on this window, asking what is to become of those that do.
    void settleLiveRuns(const QString& leaving, const std::function<void()>& then);
    /// Lets go of the session and all its runs.
    void close();
    /// Keeps demos out of a session that the user opened, unless something is going on in it.
    void leaveForDemo();

private:
    [[nodiscard]] std::vector<RunHandlePtr> drivenRuns() const;
    void show(const OpenedRun& opened);
    void takeUp();
    void readRuns();
    void announceEnd(const RunStatus& status, const TaskCounts& tasks);
    void followRun();
    void stopAll(const std::vector<RunHandlePtr>& runs, const std::function<void()>& then);

    Workbench bench_;
    SpeedBox& speed_;
    std::vector<std::weak_ptr<RunHandle>> attached_; ///< Runs that go on without this window.
    std::string problemShown_;
    bool heldAfterResuming_ = false; ///< The banner says so, until the user lets the run go on.
    bool opened_ = false;            ///< By the user, rather than begun by a run.
    bool setupWanted_ = false;       ///< The set-up is to be that of the shown run, once its tasks have been read.
    Job listing_;
    Job following_;
};

} // namespace signalbox::ui
