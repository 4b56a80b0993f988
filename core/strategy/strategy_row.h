#pragma once

#include "core/model/settings.h"

#include <functional>
#include <memory>

namespace signalbox {

class Strategy;

/// What a strategy needs of a workload and of the back ends that run it.
struct Needs {
    bool farMemory = false;  ///< Endpoints with far memory; live, limits on each task's memory.
    bool training = false;   ///< Every task is a training job.
    bool gpus = false;       ///< Every task asks for GPUs.
    bool stages = false;     ///< Every task has a stage profile.
    bool preemption = false; ///< Live, tasks that can checkpoint.
    bool progress = false;   ///< Progress reports before each pass.
    bool runTimes = false;   ///< It reads the run-time model, which must therefore learn even when ETAs are off.
};

/// All that the rest of the program knows of a strategy.
struct StrategyRow {
    std::string name;
    std::vector<std::string> aliases;
    std::string family;
    std::string summary;
    std::vector<SettingSpec> settings;
    Needs needs;
    /// It is handed true durations, which no live scheduler has, and is labelled so wherever strategies are compared.
    bool knowsDurations = false;
    std::function<std::unique_ptr<Strategy>(const Settings&)> make;
};

} // namespace signalbox
