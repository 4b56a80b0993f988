#pragma once

#include "core/analysis/task_selection.h"
#include "core/model/ids.h"
#include "core/model/scenario.h"
#include "ui/figures/results/task_key.h"
#include "ui/pages/common/commands.h"

#include <QObject>

#include <filesystem>
#include <optional>

class QHBoxLayout;
class QWidget;

namespace signalbox::ui {

class ChartView;
class RecordTable;
class RunWatcher;
class Setup;

enum class PageId : std::uint8_t {
    Welcome,
    Setup,
    Overview,
    Timeline,
    Tasks,
    Endpoints,
    Usage,
    Eta,
    Compare,
    Policy,
    Results,
    Log
};

/// The state that all pages share, and their only link to the rest of the window.
class PageContext : public QObject {
    Q_OBJECT

public:
    explicit PageContext(QObject* parent = nullptr);
    ~PageContext() override;

    /// The run that is shown: its status, its latest snapshot, and a way to send it requests.
    [[nodiscard]] RunWatcher& run() const { return *run_; }
    /// For pages that edit the set-up. Others need only scenario().
    [[nodiscard]] Setup& setup() const { return *setup_; }
    [[nodiscard]] QAction* action(Command command) const { return actions_[static_cast<std::size_t>(command)]; }

    void setContextMenu(QWidget& widget, std::initializer_list<Command> commands) const;
    /// A button for each, set to the left.
    [[nodiscard]] QHBoxLayout* buttonRow(std::initializer_list<Command> commands) const;

    /// At most one of the two is selected, and the inspector shows it. Showing another run clears the selection.
    /// The ids are those of the run's latest snapshot. A watch's endpoints cannot be selected.
    [[nodiscard]] TaskId selectedTask() const { return task_; }
    [[nodiscard]] EndpointId selectedEndpoint() const { return endpoint_; }
    void selectTask(TaskId task);
    void selectEndpoint(EndpointId endpoint);
    // For a snapshot that may not be the latest.
    [[nodiscard]] const TaskKey& selection() const { return taskKey_; }
    void selectTaskOf(const Snapshot& snapshot, TaskId task);

    /// The past moment that every page shows; nothing while they follow the run's clock.
    [[nodiscard]] std::optional<Time> cursor() const { return cursor_; }
    void setCursor(std::optional<Time> cursor);

    /// The stretch of time that every page and export covers; nothing for the whole run. Showing another run clears it.
    [[nodiscard]] const std::optional<TimeRange>& range() const;
    void setRange(std::optional<TimeRange> range);
    /// The commands that choose the range and the time zone, for a menu.
    [[nodiscard]] const QList<QAction*>& rangeActions() const { return rangeActions_; }
    void setRangeActions(QList<QAction*> actions) { rangeActions_ = std::move(actions); }

    /// The tasks that the Tasks and Timeline pages show. Showing another run clears it.
    [[nodiscard]] const TaskSelection& taskFilter() const { return taskFilter_; }
    void setTaskFilter(TaskSelection filter);

    /// Has a click on the chart move the cursor, and a drag set the range, if it is a chart over time.
    void link(ChartView& chart);
    /// Has a table of tasks show and set the selection.
    void link(RecordTable& tasks);

    /// The set-up that the next run would use, with the toolbar's strategy and settings. It may be empty.
    [[nodiscard]] const Scenario& scenario() const;
    void setScenario(Scenario scenario);

    /// The session that the window saves its runs in; empty until there is one.
    [[nodiscard]] const std::filesystem::path& sessionFile() const { return sessionFile_; }
    void setSessionFile(std::filesystem::path file) { sessionFile_ = std::move(file); }

Q_SIGNALS:
    void selectionChanged();
    void cursorChanged();
    void rangeChanged();
    void taskFilterChanged();
    void scenarioChanged();
    /// A demo asks for a race of these strategies on scenario().
    void raceRequested(const QStringList& strategies, double speed);

    // A page emits these to ask something of the window.

    /// Make this the set-up and simulate it as a new run.
    void simulationRequested(const signalbox::Scenario& scenario);
    /// Make this the set-up and ask the user to confirm a launch.
    void launchRequested(const signalbox::Scenario& scenario);
    void demoRequested(const QString& name);
    void fileRequested(const QString& file);
    /// Bring forward a page that shows the run, unless one is in front.
    void runStarted();
    /// Runs were saved in sessionFile(), so the list of runs is out of date.
    void sessionChanged();
    /// Bring this page to the front.
    void pageRequested(signalbox::ui::PageId page);
    /// Show this sentence in the status bar.
    void messagePosted(const QString& text);

private:
    TaskId task_;
    TaskKey taskKey_;
    EndpointId endpoint_;
    std::optional<Time> cursor_;
    TaskSelection taskFilter_;
    QList<QAction*> rangeActions_;
    std::unique_ptr<RunWatcher> run_;
    std::unique_ptr<Setup> setup_;
    std::vector<QAction*> actions_;
    std::filesystem::path sessionFile_;
};

} // namespace signalbox::ui
