#pragma once

#include "core/model/settings.h"
#include "core/model/states.h"
#include "core/predict/delta_predictor.h"

namespace signalbox {

/// The settings that apply under every strategy.
struct EngineOptions {
    /// Throws InputError for a value that does not suit.
    explicit EngineOptions(const Settings& settings);

    static std::vector<SettingSpec> specs();

    /// Real files change unseen, so unless it is told otherwise a live run compares their content.
    [[nodiscard]] SyncLevel syncLevelFor(bool live) const {
        return syncLevel.value_or(live ? SyncLevel::Checksum : SyncLevel::Exists);
    }

    std::optional<EtaSource> eta; ///< Nothing if ETAs are off.
    PredictorOptions predictor;
    std::uint32_t maxBackups;
    double backupDelay;
    Duration heartbeatTimeout;
    std::optional<SyncLevel> syncLevel; ///< See syncLevelFor().
    std::uint32_t retries;
    std::uint32_t quarantineAfter;
    std::uint32_t haltAfter; ///< 0 means never.
    std::optional<Duration> restartCost;
};

} // namespace signalbox
