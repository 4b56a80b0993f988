#pragma once

#include "core/run/run_handle.h"

#include <QAbstractListModel>
#include <QTimer>

namespace signalbox::ui {

/// Whether the run's commands may be running now, as those of an interrupted run may. Only then is it marked in red.
bool isStillLive(const RunInfo& info, RunState state);
/// As modeWord(), but "was live" once a live run is over.
QString presentModeWord(const RunInfo& info, RunState state, const Snapshot* run = nullptr);

struct ListedRun {
    RunInfo info;
    RunState state = RunState::Finished;
    TaskCounts tasks;
    RunHandlePtr handle; ///< Only while this window drives or follows it.

    [[nodiscard]] QString title() const;
    /// "62%", "paused", "finished", ...
    [[nodiscard]] QString progressText() const;
};

/// The runs of the window's session, newest first. It holds the handles of active runs, so they go on while another is
/// shown.
class RunList : public QAbstractListModel {
    Q_OBJECT

public:
    RunList();

    /// Takes what the session says of its runs. Those that are active keep their handles, and the progress that those
    /// report.
    void setSaved(const std::vector<SavedRun>& saved);
    /// Lists a run that has just been started or resumed.
    void adopt(const RunHandlePtr& handle);
    /// Releases every run, which stops simulations.
    void clear();

    [[nodiscard]] const std::vector<ListedRun>& runs() const { return runs_; }
    /// Negative if it is not listed.
    [[nodiscard]] int rowOf(RunNumber number) const;
    [[nodiscard]] std::vector<RunHandlePtr> active(Mode mode) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

Q_SIGNALS:
    void ended(const signalbox::RunStatus& status, const signalbox::TaskCounts& tasks);

private:
    void place(ListedRun run);
    void poll();

    std::vector<ListedRun> runs_;
    QTimer timer_;
};

} // namespace signalbox::ui
