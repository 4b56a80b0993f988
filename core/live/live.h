#pragma once

// Live runs, for the window and the commands. A QCoreApplication must exist. A run number of 0 means the session's
// latest live run. Destroying the handle of an active live run leaves its tasks running and the run to be resumed.

#include "core/backends/backend.h"
#include "core/live/consent.h"
#include "core/run/recorder.h"
#include "core/run/run_handle.h"

namespace signalbox {

struct LiveOptions {
    /// Without a session, the run gets defaultSessionPath(); RunStatus::session says which.
    RecordOptions record;
    /// Where local commands run by default and outputs arrive. Empty is the working folder.
    std::filesystem::path startFolder;
    /// It waits for submissions when it has nothing left to do, until it is closed or stopped. A resumed run is as it
    /// was.
    bool stayOpen = false;
    bool paused = false; ///< It collects results but starts nothing until request::Resume.
    /// With `stayOpen`: a program submits its tasks and waits for their ends. Those that need a dead endpoint are given
    /// up on as in any other run, and once resumed it no longer stays open.
    bool served = false;
};

/// Calling this is the user's consent, and is remembered: confirm first with consentToLaunch(). It blocks while it
/// tests every endpoint, so call it off the window's thread. Before anything starts it throws InputError if the
/// scenario cannot run live, and EnvironmentError, saying what is wrong with each, if an endpoint fails its test.
RunHandlePtr launchLive(Scenario scenario, LiveOptions options = {});

/// Blocks. Ask first, unless consentToTest() is given. What is wrong is in the result, not thrown.
EndpointCheck testEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder = {});

/// What can be done with a saved run. Finding out contacts only a console of this user's on this computer.
enum class Liveness : std::uint8_t {
    Over,        ///< It ended, or was not live: openSavedRun().
    Interrupted, ///< Nobody drives it: resumeLive().
    Driven,      ///< Some process does: attachLive().
};
Liveness livenessOf(const std::filesystem::path& session, RunNumber run = 0);

struct ResumedRun {
    RunHandlePtr handle;
    /// A sentence on what had finished, was still running, never started or was lost. Ready once every endpoint has
    /// answered or a few seconds have passed; the run's log has it too.
    std::shared_future<std::string> summary;
};

/// Carries on the interrupted run in `options.record.session`. Blocks while it reads the run. Throws InputError unless
/// consentToResume() is given.
ResumedRun resumeLive(LiveOptions options, RunNumber run = 0);

/// Follows and steers a run that another process drives; destroying the handle only detaches. If that process dies, the
/// state becomes RunState::Interrupted. Blocks while it reads the run.
RunHandlePtr attachLive(const std::filesystem::path& session, RunNumber run = 0);

/// Hands an active run from launchLive() or resumeLive() over to a `signalbox resume` that outlives this process and a
/// logout. That takes over once this process has let go of the session. The handle ends as RunState::Interrupted.
/// Does nothing for any other handle. Throws EnvironmentError, and the run then goes on here.
void continueInBackground(const RunHandlePtr& run);

/// What launchLive() starts from, for Priors::learned: what this user's live runs have learned, else what the session's
/// have. The session may be empty or missing.
std::string learnedModelsFor(const std::filesystem::path& session);

/// For LiveOptions::startFolder, when launching rerunScenario().
std::filesystem::path startFolderOf(const std::filesystem::path& session, RunNumber run = 0);

/// What an attempt of a saved live run printed, from the files beside its session.
TaskOutput savedOutput(const std::filesystem::path& session, RunNumber run, AttemptId attempt, std::size_t mostBytes);

/// An attempt's output, whether its run is going, saved or simulated. May block on a file or a host.
TaskOutput taskOutput(const RunHandle& run, AttemptId attempt, std::size_t mostBytes);

} // namespace signalbox
