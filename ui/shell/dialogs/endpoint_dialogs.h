#pragma once

#include "core/model/ids.h"

class QWidget;

namespace signalbox::ui {

class RunWatcher;

/// Asks which functions to keep away from the endpoint, and sends the changes to the run.
void chooseBlocks(QWidget* parent, RunWatcher& run, EndpointId endpoint);
/// Asks how long a simulated outage lasts, and begins it.
void chooseOutage(QWidget* parent, RunWatcher& run, EndpointId endpoint);

} // namespace signalbox::ui
