#include "core/strategy/startup.h"

namespace signalbox {

Duration startupTime(const State& state, const Task& task, bool resumes) {
    const Function& function = state.functionOf(task);
    if (const auto measured = state.live ? state.models->startupTime(task.function, resumes) : std::nullopt) {
        return *measured + (resumes ? state.models->checkpointTime(task.function).value_or(Duration{}) : Duration{});
    }
    const bool restoresCheckpoint = function.training && resumes;
    const bool gpuJob = !function.training && task.request.gpus > Gpus{};
    if (state.restartCost && (restoresCheckpoint || gpuJob)) {
        return *state.restartCost;
    }
    if (resumes && function.restart) {
        return *function.restart;
    }
    if (!function.startup.empty()) {
        std::size_t column = 0;
        for (Gpus most = Gpus::of(1); most < task.request.gpus && column + 1 < function.startup.size(); most += most) {
            ++column;
        }
        return function.startup[column];
    }
    if (state.live) {
        return {};
    }
    if (restoresCheckpoint) {
        return std::chrono::seconds(15);
    }
    // A job without stage times comes from a log, whose durations include starting up.
    return std::chrono::seconds(gpuJob && stagesOf(task, function) != nullptr ? 10 : 0);
}

} // namespace signalbox
