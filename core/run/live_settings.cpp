#include "core/run/live_settings.h"

#include "core/engine/options.h"

namespace signalbox {
namespace {

const std::array<SettingSpec, 7> liveSpecs{{
    captioned({"Grace before a kill", liveTopic}, {"kill_grace", SettingKind::Time, "5s",
                                                   "Live: how long a task that is stopped has between TERM and KILL, "
                                                   "and how long what a command leaves running has "
                                                   "to end."}),
    captioned({"Output kept", liveTopic}, {"max_output",
                                           SettingKind::Number,
                                           "64",
                                           "Live: MiB kept of each task's output, and of its errors.",
                                           {},
                                           0,
                                           1e9}),
    captioned({"Give up after", liveTopic}, {"give_up_after", SettingKind::Time, "",
                                             "Live: how long a run waits when all that is left needs a dead endpoint; "
                                             "by default, four heartbeat timeouts."}),
    captioned({"Keep awake", liveTopic},
              {"keep_awake", SettingKind::Flag, "true", "Live: keep this computer from sleeping."}),
    captioned({"Shell", liveTopic},
              {"shell", SettingKind::Text, "",
               "Live: the shell that runs commands; by default bash, or /bin/sh on a host without it."}),
    captioned({"Fill in templates", liveTopic},
              {"templates", SettingKind::Flag, "true", "Live: fill each {name} in commands and outputs."}),
    captioned({"Forecast Slurm's queue", liveTopic},
              {"queue_forecast", SettingKind::Flag, "true",
               "Live: read the queue of each Slurm cluster, to forecast how long the run's jobs would wait there."}),
}};

} // namespace

std::span<const SettingSpec> liveSettings() {
    return liveSpecs;
}

LiveSettings::LiveSettings(const Settings& settings) {
    const auto& [graceSpec, outputSpec, giveUpSpec, awakeSpec, shellSpec, templatesSpec, queueSpec] = liveSpecs;
    const EngineOptions engine(settings);
    heartbeatTimeout = engine.heartbeatTimeout;
    syncLevel = engine.syncLevelFor(true);
    grace = graceSpec.time(settings);
    outputCap = mebibytes(outputSpec.number(settings));
    giveUpAfter = giveUpSpec.given(settings) ? giveUpSpec.time(settings) : 4 * heartbeatTimeout;
    keepAwake = awakeSpec.flag(settings);
    shell = shellSpec.text(settings);
    templates = templatesSpec.flag(settings);
    queueForecast = queueSpec.flag(settings);
}

RunEnvironment LiveSettings::applyTo(RunEnvironment place) const {
    place.heartbeatTimeout = heartbeatTimeout;
    place.syncLevel = syncLevel;
    place.grace = grace;
    place.outputCap = outputCap;
    place.shell = shell;
    place.templates = templates;
    return place;
}

} // namespace signalbox
