#include "core/simulate/world.h"

namespace signalbox {

double stretchOf(const World& world, const Task& task, const Allocation& allocation, double teamIteration) {
    const Function& function = world.catalog()[task.function];
    double stretch = 1;
    if (function.far) {
        stretch *= function.far->secondsAt(allocation.localRatio()) / function.far->secondsAt(1);
    }
    if (function.training) {
        stretch *= world.placedStepSeconds(task.function, allocation) / world.stepSeconds(task.function, 1, 1);
    }
    if (const StageProfile* stages = teamIteration > 0 ? stagesOf(task, function) : nullptr;
        stages != nullptr && stages->iteration > Duration{}) {
        stretch *= teamIteration / toSeconds(stages->iteration);
    }
    return stretch;
}

} // namespace signalbox
