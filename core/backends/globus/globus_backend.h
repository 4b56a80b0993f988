#pragma once

#include "core/backends/backoff.h"
#include "core/backends/globus/calls.h"
#include "core/backends/globus/submission_log.h"
#include "core/backends/globus/transfers.h"
#include "core/backends/health_reporter.h"

#include <QTimer>

namespace signalbox {

/// Logs in and asks about the endpoint and its collection. It runs `setup` only if a worker is idle.
EndpointCheck checkGlobusEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder,
                                  const RunInputs* work);

/// A Globus Compute endpoint: a call of runner.py for each attempt. It has one request to Compute open at a time.
///
/// The service cannot tell a repeated submission from a new one. So all of a run's jobs go into one task group, and
/// after a lost answer nothing more is submitted until the group shows whether the service has them.
class GlobusBackend final : public EndpointBackend {
public:
    explicit GlobusBackend(BackendContext context);

    void launch(const Job& job) override;
    void reattach(const Job& job) override;
    void stop(JobId job, Exit as) override;
    void stageFiles(const std::vector<FileRef>& files, SyncLevel level, StagingDone done) override {
        transfers_.stageFiles(files, level, done);
    }
    void fetchOutputs(const Job& job, FetchDone done) override;
    void wake() override;
    void finish() override { finishing_ = true; }
    [[nodiscard]] bool finished() const override { return stops_.empty(); }

private:
    enum class Status : std::uint8_t { Staging, Unsent, Sending, Sent };
    struct Tracked {
        Job job;
        Status status = Status::Staging;
        bool reattached = false; ///< From an earlier console, so it must not be submitted again.
        bool withdrawn = false;  ///< To be taken back, if it turns out that the service does not have it.
        bool started = false;
        Time missingSince = never; ///< Since when the service's answers have left it out.
    };
    using Handler = std::function<void(const globus::Reply&)>;

    void proceed();
    /// Sends the next request, or says when one will be due.
    std::optional<Time> sendNextRequest();
    void ask(globus::Request request, Handler handler);

    void pollEndpoint();
    void prepareToSubmit();
    void submit();
    void sendStops();
    void findSubmission();
    /// Records the outcome of the submission that is under way. No ids means that the service does not have it.
    void resolveSubmission(const QStringList& ids, bool ordered);
    /// Ends those that have not ended, and records that in the log of submissions.
    void endAll(const QStringList& keys, const Exited& how);
    void pollTasks();
    void readStatus(const QString& key, const QJsonObject& results);
    void noteStarted(Tracked& tracked);
    void reportResult(const QString& key, const globus::TaskStatus& status);
    void end(const QString& key, Exited how);

    HealthReporter health_;
    globus::SubmissionLog log_;
    globus::Client client_;
    globus::Transfers transfers_;
    QString function_;
    std::map<QString, Tracked> jobs_; ///< By globus::jobKey().
    QStringList unsent_;              ///< Unsent jobs, in order of launch.
    QStringList stops_;               ///< The payloads of requests to stop a job.
    QString lastPolled_;
    Time doubtSince_;
    Time pausedUntil_;
    Backoff statusPoll_;
    Backoff taskPoll_;
    Backoff submitPause_;
    bool countsWorkers_ = false; ///< The manager of a templated endpoint reports none, however many there are.
    bool busy_ = false;
    bool finishing_ = false;
    QTimer timer_;
};

} // namespace signalbox
