#pragma once

#include "core/model/executor.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>

namespace signalbox {

/// One script started for an attempt. A plain task has part 0 alone; a training job has a part, from 1, for each of its
/// processes.
struct JobId {
    AttemptId attempt;
    std::uint32_t part = 0;

    constexpr auto operator<=>(const JobId&) const = default;

    /// "12.1" for the first attempt of the twelfth task, "12.1.3" for its third part. Safe in a path and in a shell.
    [[nodiscard]] std::string name() const;
};

/// Bytes that many calls share, and that reach each worker once.
struct Definition {
    std::string name; ///< A digest of the bytes.
    std::string bytes;
};

/// What a warm worker is sent for one call; see agent::Launch::call.
struct WorkerCall {
    std::vector<std::shared_ptr<const Definition>> definitions;
    std::string request;
};

/// All that a back end needs to start one script.
struct Job {
    JobId id;
    Task task;
    std::string taskName; ///< For people; it may hold any character.
    Allocation allocation;
    std::size_t share = 0; ///< The share of the allocation on whose node the script runs.
    /// Always for /bin/sh, in the endpoint's working folder: the script itself turns into the task's shell (see
    /// scriptFor() in task_shell.h, which also serves to test a `setup`). It includes the endpoint's `setup`, and the
    /// wrapper of a Python function. It may be longer than one argument of a program can be.
    ///
    /// What it leaves running when it exits gets RunEnvironment::grace to end by itself, then TERM and KILL; a back end
    /// that has to stop something says so in a warning Note on the task.
    std::string script;
    /// If not empty, starting this program is the same as running `script`, only cheaper. A back end may ignore it.
    std::vector<std::string> program;
    std::map<std::string, std::string> env; ///< The endpoint's `env`, and SIGNALBOX_TASK and its kin.
    std::vector<std::string> outputs;       ///< Paths or globs, from the working folder.
    /// Gives the script a stream socket to the console, whose descriptor is in $SIGNALBOX_CHANNEL. Needs
    /// BackendKind::agents.
    bool channel = false;
    /// With this, `script` starts a worker, if the agent has none that is idle. The call's answer comes through
    /// JobListener::received, or in RunEnvironment::answerFile. Only back ends with agents are given such jobs.
    std::optional<WorkerCall> call;
    Time launched = never; ///< Not known for a job that is reattached.
};

enum class Stream : std::uint8_t { Out, Err };

/// What all back ends of one run share.
struct RunEnvironment {
    /// Names this run on other machines: random, in hexadecimal, and the same after a resume.
    std::string token;
    /// On this computer, for this run alone; it outlives the console. A back end keeps its own files in a subfolder.
    std::filesystem::path folder;
    /// Where the run was started: local commands run here by default, and outputs are brought here.
    std::filesystem::path startFolder;
    Duration heartbeatTimeout = std::chrono::seconds(75);
    Duration grace = std::chrono::seconds(5); ///< From TERM to KILL.
    Bytes outputCap = mebibytes(64);          ///< For each stream of each job.
    SyncLevel syncLevel = SyncLevel::Exists;
    std::string shell;        ///< For functions and endpoints that name none; see task_shell.h.
    bool templates = true;    ///< Fill each {name} in commands and outputs.
    bool limitMemory = false; ///< Hold each job to the local memory of its allocation.
    /// The folder had vanished when the run was resumed, so a job of which there is no record may still have run.
    bool recordsLost = false;

    /// How often agents send a heartbeat.
    [[nodiscard]] Duration heartbeatPeriod() const {
        return std::clamp<Duration>(heartbeatTimeout / 8, std::chrono::milliseconds(50), std::chrono::seconds(2));
    }
    /// Where every back end leaves what a job printed, before it reports the job's end. No file means no output.
    [[nodiscard]] std::filesystem::path outputFile(JobId job, Stream stream) const;
    /// The same for a call's answer, if it is long. Read it with readCallResult().
    [[nodiscard]] std::filesystem::path answerFile(JobId job) const;
    [[nodiscard]] std::filesystem::path outputFolder() const { return folder / "output"; }
};

} // namespace signalbox
