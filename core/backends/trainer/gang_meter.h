#pragma once

#include "core/model/executor.h"

#include <QJsonObject>

namespace signalbox {

/// A number of a trainer's message: 0 if it is missing or negative, and never absurdly large.
double figureIn(const QJsonObject& message, QStringView name);

/// Works out what one attempt of a trainer costs, from when things happen to it and from worker 0's `progress`.
class GangMeter {
public:
    explicit GangMeter(const Launch& launch)
        : attempt_(launch.attempt), resumed_(launch.resume), inTeam_(static_cast<bool>(launch.allocation.team)) {}

    /// Not for an attempt that an earlier console launched, whose start-up is therefore not known.
    void launched(Time now) { launched_ = std::min(launched_, now); }
    /// Returns true if the scheduler should be told measured(): at the first step, once the steps can be relied on,
    /// and then ever more seldom.
    bool progressed(Time now, const QJsonObject& progress);
    void askedToStop(Time now) { askedToStop_ = now; }
    /// Its last process has exited.
    void ended(Time now, bool checkpointed);

    [[nodiscard]] bool hasStepped() const { return firstStep_ != never; }
    /// Counted from the first step, to leave out start-up. 0 until there is a second.
    [[nodiscard]] double stepsPerSecond() const;
    /// Nothing if nothing has been measured.
    [[nodiscard]] std::optional<TrainerMeasured> measured() const;
    /// A sentence on iteration times and resource use; empty if none were reported.
    [[nodiscard]] std::string usage() const;

private:
    [[nodiscard]] double gained(QStringView name) const { return figureIn(latest_, name) - figureIn(first_, name); }
    [[nodiscard]] StageProfile profile() const;

    AttemptId attempt_;
    bool resumed_;
    bool inTeam_;
    bool settled_ = false; ///< It has made enough steps for their mean to count, or all that it will.
    Time launched_ = never;
    Time firstStep_ = never;
    Time askedToStop_ = never;
    Time reportDue_ = never;
    Duration checkpoint_{};
    QJsonObject first_;
    QJsonObject latest_;
};

} // namespace signalbox
