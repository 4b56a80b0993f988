#pragma once

#include "core/run/recorder.h"
#include "ui/shell/controllers/workbench.h"

namespace signalbox {
struct Demo;
}

namespace signalbox::ui {

class SpeedBox;

/// Starts runs: simulations, launches, rehearsals, reruns and demos.
class RunStarter : public QObject {
public:
    RunStarter(const Workbench& bench, SpeedBox& speed);

    void startDemo(const Demo& demo);

private:
    /// Made on a background thread, since that may take a pass over a million tasks.
    using MakeScenario = std::function<Scenario()>;

    void startSetup(Mode mode);
    /// `suited` is the speed to watch it at, if that is known.
    void simulate(MakeScenario make, RecordOptions record, std::optional<double> suited = {});
    void launch(MakeScenario make, RecordOptions record, std::function<std::filesystem::path()> startFolder = {});
    void rehearse(const Scenario& scenario);
    void showRecorded();
    void rerun(bool onlyUnsuccessful);
    void adopt(const RunHandlePtr& run);
    void updateCommands();

    Workbench bench_;
    SpeedBox& speed_;
    /// Shown in the banner once the next run has begun.
    QString introduction_;
};

} // namespace signalbox::ui
