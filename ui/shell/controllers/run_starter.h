#pragma once

#include "core/run/recorder.h"
#include "ui/shell/controllers/window_parts.h"

namespace signalbox {
struct Demo;
}

namespace signalbox::ui {

class SpeedBox;

/// Starts runs: simulations, launches, rehearsals, reruns and demos.
class RunStarter : public QObject {
public:
    RunStarter(const WindowParts& parts, SpeedBox& speed);

    void startDemo(const Demo& demo);

private:
    /// Made on a background thread, since that may take a pass over a million tasks.
    using MakeScenario = std::function<Scenario()>;

    void startSetup(Mode mode);
    /// `knownSpeed` is the speed that Auto is to use; without it, one is worked out from the scenario.
    void simulate(MakeScenario make, RecordOptions record, std::optional<double> knownSpeed = {});
    void launch(MakeScenario make, RecordOptions record, std::function<std::filesystem::path()> startFolder = {});
    void rehearse(const Scenario& scenario);
    void showRecorded();
    void rerun(bool onlyUnsuccessful);
    void adopt(const RunHandlePtr& run);
    void updateCommands();

    WindowParts parts_;
    SpeedBox& speed_;
    /// Shown in the banner once the next run has begun.
    QString introduction_;
};

} // namespace signalbox::ui
