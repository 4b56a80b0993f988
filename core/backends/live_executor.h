#pragma once

#include "core/backends/backend.h"
#include "core/backends/calls/call_ends.h"
#include "core/backends/scripts/job_maker.h"

#include <deque>

namespace signalbox {

/// Runs the attempts that consist of several scripts, such as training jobs. It makes their jobs with
/// LiveExecutor::makeJob, numbers them from 1, gives them to LiveExecutor::backend, and is their JobListener. It
/// reports to the scheduler through LiveExecutor::report, Started and Exited included.
class Supervisor : public JobListener {
public:
    /// Is offered each command first. Returns true if it has taken it.
    virtual bool execute(const Command& command) = 0;
    /// The same for an attempt that an earlier console may have launched.
    virtual bool reattach(const Launch& launch) = 0;
    /// As Executor::poll.
    virtual void poll(std::vector<Report>& reports) = 0;
    /// As LiveExecutor::refreshOutput; nothing if the attempt is not one of its own.
    virtual void refreshOutput(AttemptId attempt) = 0;
};

/// The executor of a live run: passes each command to the back end of its endpoint. It belongs to one thread, which
/// must run a Qt event loop between calls.
class LiveExecutor final : public Executor, public BackendListener {
public:
    /// Connects to every endpoint of `inputs`, which must outlive it.
    LiveExecutor(const RunInputs& inputs, RunEnvironment place, std::function<Time()> clock);
    LiveExecutor(const LiveExecutor&) = delete;
    LiveExecutor& operator=(const LiveExecutor&) = delete;
    ~LiveExecutor() override = default;

    void execute(Time now, const Command& command) override;
    void collect(Time now, std::vector<Report>& reports) override;
    void poll(Time /*now*/, std::vector<Report>& reports) override { supervisor_->poll(reports); }
    [[nodiscard]] bool hasReports() const { return !reports_.empty(); }

    /// Connects to the endpoints that the inputs have gained.
    void connectEndpoints();
    /// Finds out what became of a launch that an earlier console recorded; see EndpointBackend::reattach.
    void reattach(const Launch& launch);
    void refreshOutput(AttemptId attempt);
    void wake();
    void finish();
    [[nodiscard]] bool finished() const;

    void supervise(std::unique_ptr<Supervisor> supervisor) { supervisor_ = std::move(supervisor); }
    /// The job of a plain task: part 0, on the allocation's first node. Throws InputError if the task has nothing to
    /// run.
    [[nodiscard]] Job makeJob(const Launch& launch) { return jobs_.make(launch); }
    [[nodiscard]] EndpointBackend& backend(EndpointId endpoint) { return *backends_[endpoint]; }
    [[nodiscard]] const RunEnvironment& place() const { return place_; }
    /// For settings that have changed. They hold for the jobs that are launched from now on.
    void setPlace(RunEnvironment place) { place_ = std::move(place); }

    [[nodiscard]] Time now() const override { return clock_(); }
    [[nodiscard]] const Catalog& catalog() const override { return inputs_.catalog(); }
    void report(Report report) override { reports_.push_back(std::move(report)); }
    void halt(std::string why) override { halted_ = std::move(why); }
    /// Why a back end has called halt(); empty if none has.
    [[nodiscard]] const std::string& halted() const { return halted_; }

private:
    struct ActiveAttempt {
        EndpointId endpoint;
        Job job;
        bool python = false;
        bool pickled = false;
        std::string answer;            ///< Of a pickled call, if its back end has handed it over.
        std::optional<Exited> success; ///< It has ended well, and waits for its outputs.
        std::optional<Exit> stopped;   ///< Its outputs are no longer wanted.
    };

    void started(JobId job) override;
    void received(JobId job, std::string_view bytes) override;
    void ended(JobId job, Exited how) override;

    void launch(const Launch& launch);
    void begin(const Launch& launch, const Job& job, void (EndpointBackend::*how)(const Job&));
    /// Halts the run if the start folder has gone.
    bool hasStartFolder();
    void checkPythonValue(EndpointId endpoint, Exited& how);
    void stop(const Stop& stop);
    void fetchFor(TaskId task);
    void reportEnd(Exited how);

    const RunInputs& inputs_;
    RunEnvironment place_;
    std::function<Time()> clock_;
    JobMaker jobs_;
    CallEnds callEnds_{place_};
    std::vector<Report> reports_;
    std::string halted_;
    std::map<AttemptId, ActiveAttempt> attempts_;
    /// Successful attempts of a task, in order. Only the first fetches, so that a backup never overwrites the winner.
    std::map<TaskId, std::deque<AttemptId>> fetching_;
    IdVector<EndpointId, std::unique_ptr<EndpointBackend>> backends_;
    std::unique_ptr<Supervisor> supervisor_;
};

/// Runs training jobs, interleaved teams and probes on endpoints with agents, by the protocol of docs/trainers.md.
std::unique_ptr<Supervisor> superviseTrainers(LiveExecutor& executor);

} // namespace signalbox
