#pragma once

#include "core/compare/comparison.h"
#include "ui/pages/common/page.h"
#include "ui/widgets/job.h"

#include <QTimer>

class QProgressBar;
class QTabWidget;

namespace signalbox::ui {

class Banner;
class PlanForm;
class RaceView;
class ResultsView;

/// Which strategy is better for the set-up. It does not depend on the run that the window shows.
class ComparePage : public Page {
public:
    explicit ComparePage(PageContext& context);
    ~ComparePage() override;

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeSetUpTab();
    QWidget* makeProgressLine();
    void takeScenario();
    void setBusy(bool busy);
    void fail(const QString& problem);

    /// With a speed, even 0, the contenders then race.
    void compare(std::optional<double> raceSpeed);
    void race(const std::vector<std::size_t>& contenders, double speed);
    void raceSelected();
    /// Only if just one is selected, and it can be run.
    [[nodiscard]] std::optional<std::size_t> selectedContender() const;
    /// The selected contender's, else the winner's.
    [[nodiscard]] Scenario chosenScenario() const;

    Banner* banner_;
    QTabWidget* tabs_;
    PlanForm* form_;
    ResultsView* results_;
    RaceView* race_;
    QWidget* progressLine_ = nullptr;
    QProgressBar* progress_ = nullptr;
    QWidget* starters_ = nullptr;

    bool scenarioStale_ = true;
    std::filesystem::path savedIn_;
    std::stop_source stop_;
    QTimer progressTimer_;
    Job job_;
};

} // namespace signalbox::ui
