#pragma once

#include "core/backends/health_reporter.h"
#include "core/backends/pilot/pilot_job.h"
#include "core/backends/slurm/record_folder.h"

#include <list>

namespace signalbox {

/// A Slurm partition in which tasks run inside pilots. The scheduler says when to start and end one, and where each
/// task goes.
///
/// Like SlurmBackend it works in rounds, one at a time: a script on the login host that submits and cancels pilots,
/// calls squeue if that is due, and reads their records. Beside the rounds, a script there watches for a pilot's first
/// record, so that a start is noticed at once without asking the controller. Tasks never pass through either.
class PilotBackend final : public EndpointBackend {
public:
    explicit PilotBackend(BackendContext context);

    void startPilot(BerthId berth) override;
    void endPilot(BerthId berth) override;

    void launch(const Job& job) override;
    void reattach(const Job& job) override { reattachBefore(pilots_.end(), job); }
    void stop(JobId job, Exit as) override { toHolder(&AgentNode::stop, job, as); }
    void stageFiles(const std::vector<FileRef>& files, SyncLevel level, StagingDone done) override {
        site_.stager->stageFiles(files, level, std::move(done));
    }
    void fetchOutputs(const Job& job, FetchDone done) override { site_.stager->fetch(job, std::move(done)); }
    void resize(JobId job, const Allocation& allocation) override { toHolder(&AgentNode::resize, job, allocation); }
    void send(JobId job, std::string_view bytes) override { toHolder(&AgentNode::send, job, bytes); }
    void refreshOutput(JobId job) override { toHolder(&AgentNode::refreshOutput, job); }
    [[nodiscard]] std::string hostOf(NodeId node) const override;
    void wake() override;
    void finish() override;
    [[nodiscard]] bool finished() const override;

private:
    using Pilots = std::list<PilotJob>;

    /// Calls a method of the agent that has the job, unless the job has ended.
    void toHolder(auto method, JobId job, const auto&... arguments) {
        for (PilotJob& pilot : pilots_ | std::views::reverse) {
            if (AgentNode* agent = pilot.agents().holderOf(job)) {
                std::invoke(method, *agent, job, arguments...);
                return;
            }
        }
    }
    /// Null unless a pilot runs on the node.
    [[nodiscard]] PilotJob* pilotOn(NodeId node) const;
    [[nodiscard]] Job withSlurmSettings(Job job) const;
    void reattachBefore(Pilots::iterator later, const Job& job);

    void noteLink(bool up);
    void checkHeartbeats();
    void reportHealth();
    void noteMissed(const std::string& why);

    // These are in pilot_rounds.cpp.
    void proceed();
    void prepare();
    void copyAgent();
    void startRound();
    [[nodiscard]] std::string submission(const PilotJob& pilot) const;
    void readRound(std::string_view answer, const std::vector<PilotJob*>& asked);
    void awaitStarts();
    void call(const std::string& script, std::function<void(std::string_view)> answered);
    /// False if the run is finishing.
    bool endCall();
    void cleanUp();

    HealthReporter health_;
    slurm::RecordFolder folder_;
    PilotLedger ledger_;
    PilotSite site_;
    Pilots pilots_;                       ///< All that the run has had, oldest first.
    std::map<BerthId, PilotJob*> berths_; ///< The latest of each.
    std::set<std::string> strays_;        ///< Ended pilots whose jobs are still in the queue, or back in it.
    std::optional<slurm::Partitions> partitions_;
    Backoff queuePoll_;
    std::string awaited_; ///< The names that `watcher_` looks for.
    std::unique_ptr<QObject> watcher_;
    bool watcherEnded_ = false;
    bool prepared_ = false;   ///< The folder has this console's script and an agent.
    bool listingDue_ = false; ///< A pilot has begun, so squeue is wanted at once for its end time.
    bool slurmAnswers_ = false;
    bool busy_ = false;
    bool finishing_ = false;
    int cleanUps_ = 0;
    QTimer timer_;
    QTimer heartbeat_;
};

} // namespace signalbox
