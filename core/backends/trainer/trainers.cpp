#include "core/backends/live_executor.h"
#include "core/backends/trainer/gang.h"
#include "core/backends/trainer/turns.h"
#include "core/model/errors.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

class Trainers final : public Supervisor {
public:
    explicit Trainers(LiveExecutor& executor) : executor_(executor) {}

    bool execute(const Command& command) override {
        if (const auto* launch = std::get_if<Launch>(&command)) {
            return launch->attempt.isProbe() ? startProbe(*launch) : take(*launch, &Gang::launch);
        }
        const auto* stop = std::get_if<Stop>(&command);
        const auto gang = stop != nullptr ? gangs_.find(stop->attempt) : gangs_.end();
        if (gang != gangs_.end()) {
            gang->second.stop(stop->as);
        }
        return gang != gangs_.end();
    }

    bool reattach(const Launch& launch) override { return take(launch, &Gang::reattach); }

    void poll(std::vector<Report>& reports) override {
        for (auto& [id, gang] : gangs_) {
            if (std::optional<Progress> progress = gang.probing() ? std::nullopt : gang.takeProgress()) {
                reports.emplace_back(std::move(*progress));
            }
        }
    }

    void refreshOutput(AttemptId attempt) override {
        if (const auto gang = gangs_.find(attempt); gang != gangs_.end()) {
            executor_.backend(gang->second.lead().endpoint).refreshOutput(gang->second.lead().job.id);
        }
    }

    void started(JobId job) override {
        later(job, [job](Gang& gang) { gang.started(job); });
    }

    void received(JobId job, std::string_view bytes) override {
        later(job, [this, job, bytes = std::string(bytes)](Gang& gang) {
            for (const QJsonObject& message : gang.received(job, bytes)) {
                if (message[u"type"].toString() == u"done") {
                    turns_.release(job);
                    grantTurns();
                    continue;
                }
                tickets_[job] = message[u"ticket"];
                const TeamId team = gang.request().allocation.team;
                if (team) {
                    turns_.ask(team, message[u"stage"].toString().toStdString(), job);
                }
                if (std::ranges::count(grantTurns(), job) == 0) {
                    gang.send(job, {{"type", team ? "wait" : "go"}, {"ticket", tickets_[job]}});
                }
            }
        });
    }

    void ended(JobId job, Exited how) override {
        later(job, [this, job, how = std::move(how)](Gang& gang) {
            gang.ended(job, how);
            turns_.release(job);
            tickets_.erase(job);
            grantTurns();
            if (gang.over()) {
                reportEnd(gang);
                gangs_.erase(job.attempt);
            }
        });
    }

private:
    /// Defers the action to the event loop. A back end may call its listener from within one of a gang's methods, and
    /// the gang must not be destroyed then.
    void later(JobId job, std::function<void(Gang&)> act) {
        QMetaObject::invokeMethod(
            &owner_,
            [this, job, act = std::move(act)] {
                if (const auto gang = gangs_.find(job.attempt); gang != gangs_.end()) {
                    act(gang->second);
                }
            },
            Qt::QueuedConnection);
    }

    bool take(const Launch& launch, void (Gang::*how)()) {
        if (!isTrainer(launch, executor_.catalog())) {
            return false;
        }
        try {
            (gangs_.try_emplace(launch.attempt, executor_, launch).first->second.*how)();
            return true;
        } catch (const InputError&) {
            return false; // The executor meets the same error, and reports it.
        }
    }

    bool startProbe(const Launch& probe) {
        const auto known = registers_.find(probe.task.function);
        return known == registers_.end() ? take(probe, &Gang::launchLeadFirst)
                                         : known->second && take(probe, &Gang::launch);
    }

    std::vector<JobId> grantTurns() {
        std::vector<JobId> granted = turns_.takeGranted();
        for (const JobId job : granted) {
            gangs_.at(job.attempt).send(job, {{"type", "go"}, {"ticket", tickets_[job]}});
        }
        return granted;
    }

    void reportProbe(const Gang& gang, Exited how) {
        const Launch& launch = gang.request();
        const auto warn = [&](std::string text) {
            executor_.report(Note{LogLevel::Warning, launch.task.id, launch.endpoint, std::move(text)});
        };
        if (how.exit == Exit::Preempted || how.exit == Exit::Succeeded) {
            // It ended in good order, and has nothing to save.
            how = {.attempt = how.attempt, .exit = Exit::Failed, .runTime = how.runTime};
        }
        if (gang.stepsPerSecond() > 0) {
            registers_[launch.task.function] = true;
            how = {.attempt = how.attempt,
                   .exit = Exit::Measured,
                   .runTime = how.runTime,
                   .stepsPerSecond = gang.stepsPerSecond()};
        } else if (gang.wasReattached()) {
            how.exit = Exit::Lost; // What it measured went to an earlier console.
        } else if (!isInterruption(how.exit)) {
            bool& registers = registers_[launch.task.function];
            registers = registers || gang.leadRegistered();
            if (registers) {
                warn(fmt::format("A probe with {} servers and {} workers measured nothing ({}).",
                                 launch.allocation.servers(), launch.allocation.workers(),
                                 how.message.empty() ? "it reported too few steps" : how.message));
            } else {
                warn(fmt::format("Its command never registered as a trainer{}, so {} is not probed "
                                 "again, and its tasks are not resized or preempted.",
                                 how.message.empty() ? "" : " (" + how.message + ")",
                                 executor_.catalog()[launch.task.function].name));
            }
        }
        executor_.report(std::move(how));
    }

    void reportEnd(Gang& gang) {
        const Launch& launch = gang.request();
        Exited how = gang.result();
        if (gang.probing()) {
            reportProbe(gang, std::move(how));
            return;
        }
        if (std::optional<Progress> progress = gang.takeProgress()) {
            executor_.report(std::move(*progress));
        }
        if (std::string usage = gang.meter().usage(); !usage.empty()) {
            executor_.report(Note{LogLevel::Info, launch.task.id, launch.endpoint, std::move(usage)});
        }
        const GangMember& lead = gang.lead();
        if (how.exit != Exit::Succeeded || lead.job.outputs.empty()) {
            executor_.report(std::move(how));
            return;
        }
        executor_.backend(lead.endpoint)
            .fetchOutputs(lead.job, [this, how](std::optional<FetchFailure> failure) mutable {
                if (failure) {
                    how.exit = failure->exit;
                    how.message = std::move(failure->message);
                }
                executor_.report(how);
            });
    }

    LiveExecutor& executor_;
    std::map<AttemptId, Gang> gangs_;
    std::map<FunctionId, bool> registers_; ///< Whether its probes have shown it to speak the trainer protocol.
    Turns turns_;
    std::map<JobId, QJsonValue> tickets_; ///< Of each process's latest request for a turn.
    QObject owner_;
};

} // namespace

std::unique_ptr<Supervisor> superviseTrainers(LiveExecutor& executor) {
    return std::make_unique<Trainers>(executor);
}

} // namespace signalbox
