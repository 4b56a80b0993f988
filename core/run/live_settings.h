#pragma once

#include "core/backends/job.h"
#include "core/model/settings.h"

namespace signalbox {

/// The settings that only live runs have.
std::span<const SettingSpec> liveSettings();

struct LiveSettings {
    explicit LiveSettings(const Settings& settings);

    /// Fills in the part of a RunEnvironment that the settings decide.
    [[nodiscard]] RunEnvironment applyTo(RunEnvironment place) const;

    Duration heartbeatTimeout;
    SyncLevel syncLevel;
    Duration grace;
    Bytes outputCap;
    Duration giveUpAfter;
    bool keepAwake;
    std::string shell;
    bool templates;
    bool queueForecast;
};

} // namespace signalbox
