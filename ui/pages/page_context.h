#pragma once

#include "core/model/ids.h"
#include "core/model/scenario.h"

#include <QObject>

#include <filesystem>
#include <optional>

namespace signalbox::ui {

/// What all pages share, and their only way to the rest of the window.
class PageContext : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    /// At most one of the two is selected, and the inspector shows it. Showing another run clears the selection.
    [[nodiscard]] TaskId selectedTask() const { return task_; }
    [[nodiscard]] EndpointId selectedEndpoint() const { return endpoint_; }
    void selectTask(TaskId task);
    void selectEndpoint(EndpointId endpoint);

    /// The past moment that every page shows; nothing while they follow the run's clock.
    [[nodiscard]] std::optional<Time> cursor() const { return cursor_; }
    void setCursor(std::optional<Time> cursor);

    /// The set-up that the next run would use, with the toolbar's strategy and settings. It may be empty.
    [[nodiscard]] const Scenario& scenario() const { return scenario_; }
    void setScenario(Scenario scenario);

    /// The session that the window saves its runs in; empty until there is one.
    [[nodiscard]] const std::filesystem::path& sessionFile() const { return sessionFile_; }
    void setSessionFile(std::filesystem::path file) { sessionFile_ = std::move(file); }

signals:
    void selectionChanged();
    void cursorChanged();
    void scenarioChanged();

    // A page emits these to ask something of the window.

    /// Make this the set-up and simulate it as a new run.
    void simulationRequested(const signalbox::Scenario& scenario);
    /// Make this the set-up and ask the user to confirm a launch.
    void launchRequested(const signalbox::Scenario& scenario);
    /// Bring the page with this title to the front.
    void pageRequested(const QString& title);
    /// Show this sentence in the status bar.
    void messagePosted(const QString& text);

private:
    TaskId task_;
    EndpointId endpoint_;
    std::optional<Time> cursor_;
    Scenario scenario_;
    std::filesystem::path sessionFile_;
};

} // namespace signalbox::ui
