#pragma once

#include "core/backends/contact.h"
#include "core/backends/globus/calls.h"
#include "core/backends/globus/receipts.h"
#include "core/backends/globus/transfers.h"
#include "core/backends/pace.h"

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
        transfers_.stage(files, level, done);
    }
    void fetchOutputs(const Job& job, FetchDone done) override;
    void wake() override;
    void finish() override { finishing_ = true; }
    [[nodiscard]] bool finished() const override { return stops_.empty(); }

private:
    enum class Phase : std::uint8_t { Staging, Unsent, Sending, Sent };
    struct Tracked {
        Job job;
        Phase phase = Phase::Staging;
        bool inherited = false; ///< From an earlier console, so never to be submitted.
        bool withdrawn = false; ///< To be taken back, if it turns out that the service does not have it.
        bool started = false;
        Time missingSince = never; ///< From the service's answers.
    };
    using Handler = std::function<void(const globus::Reply&)>;

    void proceed();
    /// Sends the next request, or says when one will be due.
    std::optional<Time> act();
    void ask(globus::Request request, Handler handler);

    void askEndpoint();
    void prepare();
    void submit();
    void sendStops();
    void seekSubmission();
    /// Settles the open submission. No ids means that the service does not have it.
    void resolveSubmission(const QStringList& ids, bool ordered);
    /// Ends those that have not ended, with a receipt.
    void endAll(const QStringList& marks, const Exited& how);
    void pollTasks();
    void judge(const QString& mark, const QJsonObject& results);
    void noteStarted(Tracked& tracked);
    void conclude(const QString& mark, const globus::TaskStatus& status);
    void end(const QString& mark, Exited how);

    Contact contact_;
    globus::Receipts receipts_;
    globus::Client client_;
    globus::Transfers transfers_;
    QString function_;
    std::map<QString, Tracked> jobs_; ///< By mark.
    QStringList line_;                ///< Unsent jobs, in order of launch.
    QStringList stops_;               ///< Payloads.
    QString lastPolled_;
    Time doubtSince_;
    Time restUntil_;
    Pace health_;
    Pace tasks_;
    Pace submissions_;
    bool countsWorkers_ = false; ///< The manager of a templated endpoint reports none, however many there are.
    bool busy_ = false;
    bool finishing_ = false;
    QTimer timer_;
};

} // namespace signalbox
