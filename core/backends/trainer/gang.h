#pragma once

#include "core/backends/trainer/gang_members.h"
#include "core/backends/trainer/gang_meter.h"
#include "core/backends/trainer/message_lines.h"

#include <QJsonObject>
#include <QTimer>

namespace signalbox {

inline constexpr int trainerProtocolVersion = 1;

/// The processes of one training attempt or speed probe, from their launch until the last has ended. It handles all of
/// the trainer protocol but turns, which involve other gangs.
class Gang {
public:
    /// A probe is stopped Launch::probeLength after its first step.
    Gang(LiveExecutor& executor, const Launch& launch);

    /// Of a task without a profile it starts worker 0 alone, and the others only if that registers.
    void launch();
    /// For a command that may not speak the trainer protocol: starts worker 0 alone, and the others once it has
    /// registered or has run for a while.
    void launchLeadFirst();
    void reattach();
    /// A preemption waits until every worker has registered, so a command that is not a trainer runs to its end; or,
    /// if it has no profile and may run again, is killed.
    void stop(Exit as);

    void started(JobId job);
    /// Handles what a process has sent. Returns the messages about turns, for the caller to handle.
    std::vector<QJsonObject> received(JobId job, std::string_view bytes);
    void ended(JobId job, const Exited& how);
    void send(JobId job, const QJsonObject& message);

    /// What is new since the last call, if anything is known. It also asks the workers for fresher figures.
    std::optional<Progress> takeProgress();
    [[nodiscard]] double stepsPerSecond() const { return failure_ ? 0 : meter_.stepsPerSecond(); }
    [[nodiscard]] const GangMeter& meter() const { return meter_; }

    [[nodiscard]] bool over() const;
    [[nodiscard]] Exited result() const;
    [[nodiscard]] bool leadRegistered() const { return parts_[lead_].address.has_value(); }
    [[nodiscard]] bool probing() const { return launch_.attempt.isProbe(); }
    [[nodiscard]] bool wasReattached() const { return reattached_; }
    [[nodiscard]] const Launch& request() const { return launch_; }
    /// Worker 0, whose output and files are the attempt's.
    [[nodiscard]] const GangMember& lead() const { return parts_[lead_]; }

private:
    struct Part : GangMember {
        MessageLines lines;
        std::optional<QString> address; ///< Once it has registered.
        QJsonObject progress;           ///< The latest.
        std::optional<Exited> end;
        bool launched = false;
        bool warned = false;
    };

    void launchPart(Part& part);
    void launchDue();
    void reportMeasured();
    void preemptIfPossible();
    void handle(Part& part, const QJsonObject& message);
    void noteProgress(Part& part, const QJsonObject& message);
    void sendStart();
    void askToStop(Duration timeout);
    void killAll(Exit as);
    void showOutputOf(const Part& part, Stream stream) const;
    void warnOnce(Part& part, const std::string& what);
    [[nodiscard]] bool everyWorker(const std::function<bool(const Part&)>& holds) const;

    LiveExecutor& executor_;
    Launch launch_;
    bool hasProfile_;
    GangMeter meter_;
    std::vector<Part> parts_;
    std::size_t lead_ = 0;
    bool reattached_ = false;
    bool started_ = false;
    bool preemptionDue_ = false;
    bool stopping_ = false; ///< They have been asked to checkpoint.
    bool overtime_ = false; ///< The probe's time is up, and it waits for a second step.
    std::optional<Exit> stopAs_;
    std::optional<Exited> failure_; ///< The first that a process had.
    double lastEpoch_ = -1;
    std::vector<double> losses_;
    QTimer deadline_;
    QTimer othersDue_;
};

} // namespace signalbox
