#pragma once

#include "core/model/run_inputs.h"

#include <QString>

namespace signalbox::ui {

/// How many tasks could never run, and why the first could not; empty if all could. prepareRun() must have accepted
/// the inputs. It takes a pass over the tasks.
QString neverRunText(const RunInputs& inputs);

} // namespace signalbox::ui
