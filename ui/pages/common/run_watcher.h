#pragma once

#include "core/run/run_handle.h"
#include "ui/widgets/job.h"

#include <QObject>
#include <QTimer>

namespace signalbox {
class WatchHandle;
}

namespace signalbox::ui {

/// The run that the window shows. It looks at the run's handle on a timer, so however fast the run goes, the window
/// does a bounded amount of work.
class RunWatcher : public QObject {
    Q_OBJECT

public:
    RunWatcher();

    /// Null shows no run.
    void watch(RunHandlePtr run);
    /// Makes shown() the run as it was at that time, once it has been worked out.
    void setCursor(std::optional<Time> cursor);
    /// Makes inRange() the part of the run that lies in it, once that has been worked out.
    void setRange(std::optional<TimeRange> range);
    /// The zone of every run's dates from now on; empty for each run's own.
    void setZone(std::string zone);
    /// For a name or notes that were changed in the session, which the handle does not know of.
    void relabel(const std::string& name, const std::string& notes);

    [[nodiscard]] const RunHandlePtr& handle() const { return run_; }
    /// Meaningless without a run.
    [[nodiscard]] const RunStatus& status() const { return status_; }
    [[nodiscard]] bool shows(RunNumber number) const { return run_ && status_.info.number == number; }
    [[nodiscard]] bool active() const { return run_ && status_.active(); }
    [[nodiscard]] bool live() const { return run_ && status_.info.mode == Mode::Live; }
    [[nodiscard]] bool watched() const { return run_ && status_.info.mode == Mode::Watched; }
    /// Null unless the run is a watch.
    [[nodiscard]] std::shared_ptr<WatchHandle> watchHandle() const;
    /// Whether the run is a watch whose latest snapshot is out of date.
    [[nodiscard]] bool stale() const { return stale_; }
    /// Both are null without a run.
    [[nodiscard]] const SnapshotPtr& latest() const { return latest_; }
    [[nodiscard]] const SnapshotPtr& shown() const { return past_ ? past_ : latest_; }
    /// shown(), cut to the range. It lags a little, and is null from a change of the range until the first cut is
    /// ready.
    [[nodiscard]] const SnapshotPtr& inRange() const { return range_ ? cut_ : shown(); }
    [[nodiscard]] const std::optional<TimeRange>& range() const { return range_; }
    [[nodiscard]] const std::string& zone() const { return zone_; }

    [[nodiscard]] bool accepts(const RunRequest& request) const { return run_ && run_->accepts(request); }
    /// If the run refuses it, refused() is emitted later.
    void send(RunRequest request);

Q_SIGNALS:
    /// Another run is shown. updated() follows.
    void replaced();
    /// There is a new snapshot or status.
    void updated();
    void refused(const QString& reason);

private:
    void poll();
    [[nodiscard]] bool isStaleNow() const;
    /// With the window's calendar.
    [[nodiscard]] SnapshotPtr prepared(SnapshotPtr snapshot) const;
    void collectAnswers();
    void seek();
    void cut();
    /// Tells of a change to shown().
    void announce();

    RunHandlePtr run_;
    RunStatus status_;
    bool stale_ = false;
    std::optional<std::pair<std::string, std::string>> labels_;
    SnapshotPtr published_; ///< As the handle gave it, without the window's calendar.
    SnapshotPtr latest_;
    SnapshotPtr past_;
    SnapshotPtr cut_;
    std::optional<TimeRange> range_;
    std::string zone_;
    std::optional<Time> cursor_;
    std::vector<std::future<void>> answers_;
    QTimer timer_;
    Job seeking_;
    Job cutting_;
};

} // namespace signalbox::ui
