#pragma once

#include "core/run/recorder.h"
#include "ui/shell/controllers/window_parts.h"

#include <QDialog>
#include <QPointer>

namespace signalbox {
struct Demo;
}

namespace signalbox::ui {

class SpeedBox;
struct LaunchPlan;

/// Starts runs: simulations, launches, rehearsals, reruns and demos.
class RunStarter : public QObject {
public:
    RunStarter(const WindowParts& parts, SpeedBox& speed);

    void startDemo(const Demo& demo);
    /// Stops the simulation or watch that a demo began, so that it does not run on unseen behind the next.
    void stopDemos();

private:
    /// Made on a background thread, since that may take a pass over a million tasks.
    using MakeScenario = std::function<Scenario()>;

    void startSetup(Mode mode);
    /// A demo has a speed and a page of its own.
    void simulate(MakeScenario make, RecordOptions record, const Demo* demo = nullptr);
    /// `repeated` is the run that it repeats, whose folder it starts in; `isRest` says that it has only that one's
    /// unsuccessful tasks.
    void launch(MakeScenario make, RecordOptions record, RunNumber repeated = 0, bool isRest = false);
    void askForSweep();
    void confirmSweep(LaunchPlan plan);
    void rehearse(const Scenario& scenario);
    void showRecorded();
    void editAndRetry();
    void rerun(bool onlyUnsuccessful);
    void adopt(const RunHandlePtr& run);
    void updateCommands();

    WindowParts parts_;
    SpeedBox& speed_;
    /// Shown in the banner once the next run has begun.
    QString introduction_;
    std::weak_ptr<RunHandle> demoRun_;
    QPointer<QDialog> sweepForm_;
};

} // namespace signalbox::ui
