#include "core/engine/options.h"

namespace signalbox {
namespace {

constexpr Topic predictionTopic{"Predictions"};
constexpr Topic failureTopic{"Failures and stragglers"};

struct EngineSettings {
    SettingSpec eta =
        captioned({"Source of ETAs", predictionTopic},
                  {"eta",
                   SettingKind::Choice,
                   "forecast",
                   "Where ETAs come from: running ahead with learned times, Delta's formula, or users' limits.",
                   {"forecast", "formula", "requested", "off"}});
    SettingSpec predictor =
        captioned({"Run-time predictor", predictionTopic}, {"predictor",
                                                            SettingKind::Choice,
                                                            "rolling-average",
                                                            "How run times are predicted for each function and group.",
                                                            {"rolling-average", "input-length"}});
    SettingSpec lastN = captioned(
        {"Run times averaged", predictionTopic,
         [](const Situation& run) { return run.valueOf("predictor") != "input-length"; }},
        {"last_n", SettingKind::Integer, "3", "How many recent run times the rolling average covers.", {}, 1, 1000});
    SettingSpec trainEvery =
        captioned({"Refit after", predictionTopic},
                  {"train_every", SettingKind::Integer, "1", "How many new samples a fitted model waits for.", {}, 1});
    SettingSpec maxBackups =
        captioned({"Backups of a task", failureTopic},
                  {"max_backups", SettingKind::Integer, "0", "The most backups that a late, repeatable task may get."});
    SettingSpec backupDelay = captioned(
        {"Back up after", failureTopic, whenGiven("max_backups")},
        {"backup_delay", SettingKind::Number, "2", "A task is late after this multiple of its predicted time.", {}, 1});
    SettingSpec heartbeatTimeout =
        captioned({"Heartbeat timeout", failureTopic},
                  {"heartbeat_timeout", SettingKind::Time, "75s", "An endpoint silent for longer is dead."});
    SettingSpec syncLevel =
        captioned({"Compare files by", {"Files"}},
                  {"sync_level",
                   SettingKind::Choice,
                   "",
                   "When a file that a site already has is copied again; by default, checksum in a live run and "
                   "exists in a simulation.",
                   {"exists", "size", "mtime", "checksum"}});
    SettingSpec retries = captioned({"Retries", failureTopic}, {"retries", SettingKind::Integer, "0",
                                                                "How many times a failed task is tried again."});
    SettingSpec quarantineAfter =
        captioned({"Quarantine after", failureTopic},
                  {"quarantine_after", SettingKind::Integer, "5",
                   "An endpoint that fails this many tasks in a row gets no work for a while, if another "
                   "is healthy; 0 turns this off."});
    SettingSpec haltAfter =
        captioned({"Halt after", failureTopic},
                  {"halt_after", SettingKind::Integer, "0",
                   "Once this many tasks have failed, those that have not started are cancelled; 0 turns this off."});
    SettingSpec restartCost =
        captioned({"Restart cost", simulationTopic},
                  {"restart_cost",
                   SettingKind::Time,
                   "",
                   "Simulated: replaces the start-up time of each GPU job, and of each training job that "
                   "resumes from a checkpoint.",
                   {},
                   0,
                   1e9});
};

std::uint32_t countOf(const SettingSpec& spec, const Settings& settings) {
    return static_cast<std::uint32_t>(spec.integer(settings));
}

} // namespace

EngineOptions::EngineOptions(const Settings& settings) {
    static const EngineSettings all;
    eta = all.eta.text(settings) == "off" ? std::nullopt : std::optional(all.eta.choice<EtaSource>(settings));
    predictor = {all.predictor.choice<PredictorKind>(settings), all.lastN.integer(settings),
                 all.trainEvery.integer(settings)};
    maxBackups = countOf(all.maxBackups, settings);
    backupDelay = all.backupDelay.number(settings);
    heartbeatTimeout = all.heartbeatTimeout.time(settings);
    syncLevel = all.syncLevel.given(settings) ? std::optional(all.syncLevel.choice<SyncLevel>(settings)) : std::nullopt;
    retries = countOf(all.retries, settings);
    quarantineAfter = countOf(all.quarantineAfter, settings);
    haltAfter = countOf(all.haltAfter, settings);
    restartCost = all.restartCost.given(settings) ? std::optional(all.restartCost.time(settings)) : std::nullopt;
}

std::vector<SettingSpec> EngineOptions::specs() {
    const EngineSettings all;
    return {all.eta,         all.predictor,        all.lastN,     all.trainEvery, all.maxBackups,
            all.backupDelay, all.heartbeatTimeout, all.syncLevel, all.retries,    all.quarantineAfter,
            all.haltAfter,   all.restartCost};
}

} // namespace signalbox
