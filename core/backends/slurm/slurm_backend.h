#pragma once

#include "core/backends/files/stager.h"
#include "core/backends/health_reporter.h"
#include "core/backends/slurm/record_folder.h"
#include "core/backends/slurm/replies.h"

#include <QTimer>

namespace signalbox {

/// Asks sinfo for the endpoint's partitions and nodes, and sbatch whether it would take jobs like those of `work`.
EndpointCheck checkSlurmEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder,
                                 const RunInputs* work);

/// A Slurm partition: a batch job for each attempt.
///
/// It works in rounds, one at a time. A round is one script on the login host, which submits and cancels jobs, reads
/// their records, and calls squeue if that is due. Records are files, so reading them costs the controller nothing. A
/// task runs only in the job that creates its claim file (see job.sh). That makes it safe to submit again after a lost
/// answer, and lets the console withdraw a job without a race, by creating the file itself ("sealing" it).
class SlurmBackend final : public EndpointBackend {
public:
    explicit SlurmBackend(BackendContext context);

    void launch(const Job& job) override;
    void reattach(const Job& job) override;
    void stop(JobId job, Exit as) override;
    void stageFiles(const std::vector<FileRef>& files, SyncLevel level, StagingDone done) override {
        stager_.stageFiles(files, level, std::move(done));
    }
    void fetchOutputs(const Job& job, FetchDone done) override { stager_.fetch(job, std::move(done)); }
    void refreshOutput(JobId job) override;
    void wake() override;
    void finish() override;
    [[nodiscard]] bool finished() const override { return !busy_; }

private:
    enum class Status : std::uint8_t {
        Staging,
        Unsent,
        Uncertain, ///< Slurm may have it.
        Submitted,
        Over, ///< Its output is on its way here.
    };
    struct Tracked {
        Job job;
        Status status = Status::Staging;
        slurm::JobFacts facts;
        std::string slurmId;
        std::optional<std::string> partition; ///< See slurm::partitionFor().
        AttemptPending pending;               ///< As last reported.
        std::string warning;                  ///< The reason for waiting that was last logged.
        bool reattached = false;              ///< From an earlier console, so it must not be submitted again.
        bool sealed = false;                  ///< The console has made its claim file, so it can never start.
        bool cancelled = false;
        bool watched = false;
        bool askedAccounting = false;
        bool suspended = false;
        bool startReported = false;
        Time launchedAt;
        Time reportedAt;         ///< As pending.
        Time claimSeen = never;  ///< When its claim was first read.
        Time recordSeen = never; ///< When its exit record was.
        Time goneAt = never;     ///< When Slurm was first seen to be done with it.
    };
    /// Slurm takes no jobs for a partition for now.
    struct Hold {
        Backoff backoff;
        std::string reason;
    };

    void proceed();
    void startRound();
    [[nodiscard]] const std::string& partitionOf(Tracked& tracked) const;
    [[nodiscard]] Time submissionDue(Tracked& tracked) const;
    [[nodiscard]] std::size_t submittedCount() const;
    [[nodiscard]] std::string submissions();
    [[nodiscard]] std::string submission(Tracked& tracked);
    [[nodiscard]] static std::string controlCommands(const Tracked& tracked, bool listing);
    void call(const std::string& script, std::function<void(std::string_view)> answered);
    void noteVanished(const std::string& why);

    void readRound(std::string_view answer, const std::vector<JobId>& asked);
    void noteSubmission(Tracked& tracked, const slurm::JobReply& reply);
    void noteQueue(Tracked& tracked, const slurm::JobReply& reply, bool hadStarted);
    void noteRecords(Tracked& tracked, const slurm::JobReply& reply, Time now);
    void noteWaiting(Tracked& tracked, const slurm::QueueRow& row);
    void endIfOver(Tracked& tracked);

    void reportPending(Tracked& tracked, std::string reason, Time start = never);
    void reportUnsent();
    void reportStarts();
    void reportStart(Tracked& tracked);

    void copyOutput();
    bool keepOutput(JobId id, Stream stream, std::string_view bytes);
    void reportEnd(const Tracked& tracked);
    void end(JobId id, Exited how);
    [[nodiscard]] std::vector<JobId> jobsWhere(const std::function<bool(const Tracked&)>& wanted) const;

    Stager stager_;
    HealthReporter health_;
    slurm::RecordFolder folder_;
    std::optional<slurm::Partitions> partitions_;
    std::map<JobId, Tracked> jobs_;
    std::deque<JobId> unsent_;      ///< Unsent jobs, in order of launch.
    std::vector<JobId> submitting_; ///< In the round that is under way.
    Backoff recordPoll_;
    Backoff queuePoll_;
    Backoff holdBackoff_;               ///< Each new hold starts with a copy.
    std::map<std::string, Hold> holds_; ///< By partition.
    std::set<std::string> warned_;      ///< The warnings that have been logged, so that none is repeated.
    std::optional<std::chrono::sys_seconds> listedAt_; ///< By the login host's clock.
    Time lastStart_;
    bool urgent_ = false; ///< A stop waits to be passed on.
    bool copiedLast_ = false;
    bool busy_ = false;
    bool linkFailed_ = false; ///< In the last round.
    bool finishing_ = false;
    bool cleanedUp_ = false;
    QTimer timer_;
};

} // namespace signalbox
