#pragma once

// What each back end implements. A new one is a folder here and a row in core/model/backends.cpp.
//
// A back end lives on the run's thread, which runs a Qt event loop: use QProcess, QTimer and the network classes, and
// never block. It may call its listener from within any of these calls.

#include "core/backends/job.h"
#include "core/model/catalog.h"

#include <functional>

namespace signalbox {

class RunInputs;

/// Is told when jobs start, write to their channel, and end.
class JobListener {
public:
    virtual ~JobListener() = default;

    virtual void started(JobId job) = 0;
    /// Bytes that the job wrote to its channel, in order but cut anywhere.
    virtual void received(JobId job, std::string_view bytes) = 0;
    /// Once for each job, when no process of it is left and its output is in RunEnvironment::outputFile. classifyExit()
    /// makes the report for a script that ended by itself. The listener fills in `how.attempt`.
    virtual void ended(JobId job, Exited how) = 0;
};

class BackendListener : public JobListener {
public:
    [[nodiscard]] virtual Time now() const = 0;
    /// The catalog as it is now; it grows when tasks or endpoints are added.
    [[nodiscard]] virtual const Catalog& catalog() const = 0;
    /// For all but Started and Exited: Heard (required when the endpoint first answers), Silent, WarmthChanged,
    /// NodeMeasured and Note.
    virtual void report(Report report) = 0;
    /// Nothing can be launched until the user fixes something, such as a working folder that has gone. The console
    /// exits, and the run can be resumed. End the job that could not start with Exit::Withdrawn. `why` is a sentence.
    virtual void halt(std::string why) = 0;
};

/// What one back end is given: its endpoint, its run, and whom to tell.
struct BackendContext {
    EndpointId id;
    EndpointInfo endpoint;
    const RunEnvironment& place;
    BackendListener& listener;

    [[nodiscard]] Time now() const { return listener.now(); }
    /// Adds a line to the run's log.
    void note(LogLevel level, std::string text, TaskId task = {}) const {
        listener.report(Note{level, task, id, std::move(text)});
    }
};

/// Why outputs did not arrive.
struct FetchFailure {
    Exit exit = Exit::MissingOutput; ///< Or TransferFailed.
    std::string message;
};
using StagingDone = std::function<void(FilesStaged)>;
using FetchDone = std::function<void(std::optional<FetchFailure>)>;

/// Runs jobs on one endpoint. Destroying it leaves them running.
class EndpointBackend {
public:
    explicit EndpointBackend(BackendContext context) : context_(std::move(context)) {}
    virtual ~EndpointBackend() = default;

    /// The session has already recorded the launch. The back end enforces the task's time limit, and never runs one id
    /// twice.
    virtual void launch(const Job& job) = 0;

    /// For a job that an earlier console may or may not have launched. Starts nothing: reports started() and ended() as
    /// for any job, ending it with Exit::Withdrawn if it certainly never ran and never will, and with Exit::Lost if
    /// nobody can know. While the endpoint cannot be reached it reports Silent and keeps asking.
    virtual void reattach(const Job& job) = 0;

    /// The job ends with `as`, unless it ended by itself first. An unknown id is ignored. Exit::Withdrawn takes back
    /// only a job that has not started: one that has goes on.
    virtual void stop(JobId job, Exit as) = 0;

    /// Copies input files to the endpoint. `done` may be called from within the call; its ticket is left unset.
    virtual void stageFiles(const std::vector<FileRef>& files, SyncLevel level, StagingDone done) = 0;

    /// Checks that each of `job.outputs` exists and brings it to RunEnvironment::startFolder. Called after ended(), for
    /// the winning attempt alone, if it declares any.
    virtual void fetchOutputs(const Job& job, FetchDone done) = 0;

    virtual void resize(JobId /*job*/, const Allocation& /*allocation*/) {}
    virtual void warm() {}
    /// See StartPilot and EndPilot.
    virtual void startPilot(BerthId /*berth*/) {}
    virtual void endPilot(BerthId /*berth*/) {}
    /// Writes to a job's channel.
    virtual void send(JobId /*job*/, std::string_view /*bytes*/) {}
    /// With agents: the name by which other machines reach the node. Empty while the node has no pilot to run jobs.
    [[nodiscard]] virtual std::string hostOf(NodeId /*node*/) const { return {}; }
    /// Somebody is watching a running job: bring RunEnvironment::outputFile up to date soon.
    virtual void refreshOutput(JobId /*job*/) {}
    /// This computer slept, so the endpoint is not to blame for the silence: count that from now, and ask again.
    virtual void wake() {}
    /// The run is over and its results are on disk: remove the run's own files from the endpoint.
    virtual void finish() {}
    /// False while finish() is at work. The run waits a few seconds at most.
    [[nodiscard]] virtual bool finished() const { return true; }

protected:
    const BackendContext context_;
};

/// What "Test endpoint" and the check before a launch found.
struct EndpointCheck {
    /// The endpoint with what it left open filled in, such as CPUs and nodes.
    Endpoint discovered;
    bool limitsMemory = false;     ///< It can hold a job to a share of local memory, with swap as far memory.
    std::string whyNoMemoryLimits; ///< A sentence with the remedy; empty for "this back end cannot".
    std::vector<std::string> memoryLimitWarnings; ///< These matter only to a run that limits memory.
    /// Each a plain sentence or two: what is wrong, and the remedy. Any problem stops a launch.
    std::vector<std::string> problems;
    std::vector<std::string> warnings;
    std::string summary; ///< One line on what was found: "8 CPUs, 32 GiB, Linux x86_64".
    /// How long a batch system said that the jobs of some of the run's tasks would wait, if they were submitted now.
    std::vector<std::pair<TaskId, Duration>> waits;
    Gpus gpusFound; ///< On each host of a local or SSH endpoint, whatever it declares.
};

/// What a back end's folder gives the rest of Signalbox, from the function FOLDERFactory() of its FOLDER_backend.cpp.
struct BackendFactory {
    /// Contacts the endpoint and runs its `setup`, but no task. Blocks, for a minute at most, on any thread. `work` is
    /// the run that is about to be launched, or null.
    EndpointCheck (*check)(const Endpoint& endpoint, const std::filesystem::path& startFolder, const RunInputs* work);
    /// Begins to connect at once.
    std::unique_ptr<EndpointBackend> (*make)(const BackendContext& context);
};

/// For BackendFactory::make.
template <typename Derived>
std::unique_ptr<EndpointBackend> makeBackend(const BackendContext& context) {
    return std::make_unique<Derived>(context);
}

BackendFactory factoryOf(const Endpoint& endpoint);

inline EndpointCheck checkEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder,
                                   const RunInputs* work = nullptr) {
    return factoryOf(endpoint).check(endpoint, startFolder, work);
}

} // namespace signalbox
