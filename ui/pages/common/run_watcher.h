#pragma once

#include "core/run/run_handle.h"
#include "ui/widgets/job.h"

#include <QObject>
#include <QTimer>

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
    /// For a name or notes that were changed in the session, which the handle does not know of.
    void relabel(const std::string& name, const std::string& notes);

    [[nodiscard]] const RunHandlePtr& handle() const { return run_; }
    /// Meaningless without a run.
    [[nodiscard]] const RunStatus& status() const { return status_; }
    [[nodiscard]] bool shows(RunNumber number) const { return run_ && status_.info.number == number; }
    [[nodiscard]] bool active() const { return run_ && status_.active(); }
    [[nodiscard]] bool live() const { return run_ && status_.info.mode == Mode::Live; }
    /// Both are null without a run.
    [[nodiscard]] const SnapshotPtr& latest() const { return latest_; }
    [[nodiscard]] const SnapshotPtr& shown() const { return past_ ? past_ : latest_; }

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
    void collectAnswers();
    void seek();

    RunHandlePtr run_;
    RunStatus status_;
    std::optional<std::pair<std::string, std::string>> labels_;
    SnapshotPtr latest_;
    SnapshotPtr past_;
    std::optional<Time> cursor_;
    std::vector<std::future<void>> answers_;
    QTimer timer_;
    Job seeking_;
};

} // namespace signalbox::ui
