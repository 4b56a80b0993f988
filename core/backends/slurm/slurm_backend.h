#pragma once

#include "core/backends/contact.h"
#include "core/backends/pace.h"
#include "core/backends/slurm/replies.h"
#include "core/backends/stager.h"

#include <QTimer>

namespace signalbox {

/// Asks sinfo for the endpoint's partitions and nodes, and sbatch whether it would take a job.
EndpointCheck checkSlurmEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder);

/// A Slurm partition: a batch job for each attempt.
///
/// It talks in rounds, one at a time. A round is one script on the login host, which submits, cancels and reads the
/// records of all jobs, and calls squeue if that is due. Records are files, so reading them costs the controller
/// nothing. A task runs only in the job that makes its claim file (see job.sh), which is what makes it safe to submit
/// again after a lost answer, and lets the console take back a job without a race.
class SlurmBackend final : public EndpointBackend {
public:
    explicit SlurmBackend(BackendContext context);

    void launch(const Job& job) override;
    void reattach(const Job& job) override;
    void stop(JobId job, Exit as) override;
    void stage(const Stage& stage) override;
    void fetchOutputs(const Job& job, FetchDone done) override { stager_.fetch(job, std::move(done)); }
    void refreshOutput(JobId job) override;
    void wake() override;
    void finish() override;
    [[nodiscard]] bool finished() const override { return !busy_; }

private:
    enum class Phase : std::uint8_t {
        Staging,
        Unsent,
        Uncertain, ///< Slurm may have it.
        Submitted,
        Over, ///< Its output is on its way here.
    };
    struct Tracked {
        Job job;
        Phase phase = Phase::Staging;
        slurm::Evidence evidence;
        std::string slurmId;
        std::string reason;     ///< For waiting, as last logged.
        bool inherited = false; ///< From an earlier console, so never to be submitted.
        bool sealed = false;    ///< It has not started, and cannot.
        bool cancelled = false;
        bool watched = false;
        bool askedPast = false;
        Time goneAt = never; ///< When Slurm was first seen to be done with it.
    };

    void proceed();
    void talk();
    [[nodiscard]] std::string submissions();
    [[nodiscard]] std::string submission(const Tracked& tracked) const;
    [[nodiscard]] static std::string interventions(const Tracked& tracked);
    void call(const std::string& script, std::function<void(std::string_view)> answered);

    void digest(std::string_view answer, const std::vector<JobId>& asked);
    void noteSubmission(Tracked& tracked, const slurm::Sighting& sighting);
    void noteQueue(Tracked& tracked, const slurm::Sighting& sighting, bool hadStarted);
    void noteRecords(Tracked& tracked, const slurm::Sighting& sighting);
    void settle(Tracked& tracked);

    void copyOutput();
    bool keepOutput(JobId id, Stream stream, std::string_view bytes);
    void conclude(const Tracked& tracked);
    void end(JobId id, Exited how);
    [[nodiscard]] std::vector<JobId> jobsWhere(const std::function<bool(const Tracked&)>& wanted) const;

    BackendContext context_;
    Shell shell_;
    Stager stager_;
    Contact contact_;
    std::string folder_; ///< Of records, on the far side.
    std::string prefix_; ///< Of job names.
    /// Exists once the folder of records does, and before anything is submitted.
    std::filesystem::path openedFile_;
    bool opened_;
    bool recordsDoubted_ = false;
    std::optional<std::set<std::string>> partitions_;
    std::map<JobId, Tracked> jobs_;
    std::deque<JobId> line_; ///< Unsent jobs, in order of launch.
    Pace records_;
    Pace queue_;
    Pace refusals_;
    bool refused_ = false;
    bool urgent_ = false; ///< A stop waits to be passed on.
    bool copiedLast_ = false;
    bool busy_ = false;
    bool linkFailed_ = false; ///< In the last round.
    bool finishing_ = false;
    bool cleanedUp_ = false;
    QTimer timer_;
};

} // namespace signalbox
