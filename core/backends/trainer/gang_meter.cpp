#include "core/backends/trainer/gang_meter.h"

#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox {

double figureIn(const QJsonObject& message, QStringView name) {
    constexpr double largest = 1e15;
    return std::clamp(message[name].toDouble(), 0.0, largest);
}

bool GangMeter::progressed(Time now, const QJsonObject& progress) {
    constexpr double enoughSteps = 3;
    constexpr Duration shortestPeriod = std::chrono::seconds(1);
    constexpr Duration longestPeriod = std::chrono::minutes(1);
    const bool isNewStep = figureIn(progress, u"steps") > figureIn(latest_, u"steps");
    // A trainer may answer a query with the steps of its checkpoint, before it has timed one of its own.
    const bool isFirstStep =
        !hasStepped() && isNewStep && (!latest_.isEmpty() || figureIn(progress, u"iteration_time") > 0);
    latest_ = progress;
    if (isFirstStep) {
        first_ = progress;
        firstStep_ = now;
    } else if (now < reportDue_ || !isNewStep || gained(u"steps") < enoughSteps) {
        return false;
    }
    settled_ = !isFirstStep;
    reportDue_ = now + std::clamp((now - firstStep_) / 4, shortestPeriod, longestPeriod);
    return true;
}

void GangMeter::ended(Time now, bool checkpointed) {
    settled_ = true;
    if (checkpointed && askedToStop_ != never) {
        // Until its first step it was still starting up.
        checkpoint_ = now - std::max(askedToStop_, hasStepped() ? firstStep_ : askedToStop_);
    }
}

double GangMeter::stepsPerSecond() const {
    return hasStepped() && gained(u"seconds") > 0 && gained(u"steps") > 0 ? gained(u"steps") / gained(u"seconds") : 0;
}

StageProfile GangMeter::profile() const {
    constexpr double longestSeconds = 1e7;
    const auto time = [&](double seconds) { return fromSeconds(std::min(seconds, longestSeconds)); };
    StageProfile profile;
    if (!settled_ || stepsPerSecond() == 0) {
        return profile;
    }
    const double told = figureIn(latest_, latest_.contains(u"time_alone") ? u"time_alone" : u"iteration_time");
    profile.iteration = time(inTeam_ ? told : 1 / stepsPerSecond());
    const QJsonObject stages = latest_[u"stages"].toObject();
    for (const QStringView name : {u"storage", u"cpu", u"gpu", u"network"}) {
        profile.stages.push_back(time(figureIn(stages, name)));
    }
    if (std::ranges::max(profile.stages) == Duration{}) {
        profile.stages.clear();
    }
    return profile;
}

std::optional<TrainerMeasured> GangMeter::measured() const {
    if (!hasStepped() && checkpoint_ == Duration{}) {
        return std::nullopt;
    }
    TrainerMeasured measured{.attempt = attempt_,
                             .resumed = resumed_,
                             .startup = hasStepped() && launched_ != never ? firstStep_ - launched_ : Duration{},
                             .checkpoint = checkpoint_,
                             .steps = figureIn(latest_, u"steps"),
                             .stepsPerSecond = stepsPerSecond(),
                             .cpus = figureIn(latest_, u"cpus"),
                             .readRate = figureIn(latest_, u"read_rate")};
    if (latest_[u"gpus"].isDouble()) {
        measured.gpus = figureIn(latest_, u"gpus");
    }
    measured.profile = profile();
    return measured;
}

std::string GangMeter::usage() const {
    if (!hasStepped()) {
        return {};
    }
    return fmt::format(
        "At step {}: {:.3g} steps a second. Worker 0 worked {} a step, using {:.2f} CPUs{} and reading {} a second.",
        figureIn(latest_, u"steps"), stepsPerSecond(),
        formatDuration(fromSeconds(figureIn(latest_, u"iteration_time"))), figureIn(latest_, u"cpus"),
        latest_.contains(u"gpus") ? fmt::format(" and {:.2f} GPUs", figureIn(latest_, u"gpus")) : "",
        formatBytes(Bytes::of(figureIn(latest_, u"read_rate"))));
}

} // namespace signalbox
