#pragma once

#include "ui/shell/controllers/window_parts.h"

namespace signalbox::ui {

class SpeedBox;

/// The commands that act on the run that is shown while it is active: on its clock, its tasks and its endpoints.
class RunSteering : public QObject {
public:
    RunSteering(const WindowParts& parts, SpeedBox& speed);

private:
    void connectClock();
    void connectEndpoints();
    void stop();
    void removeEndpoint();
    void updateCommands();
    [[nodiscard]] bool selectedIsOpen() const;

    WindowParts parts_;
    SpeedBox& speed_;
};

} // namespace signalbox::ui
