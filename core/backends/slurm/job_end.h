#pragma once

// Decides how a job ended, from Slurm's account of it and from the job's own records.

#include "core/model/executor.h"

namespace signalbox::slurm {

enum class StateGroup : std::uint8_t {
    Waiting, ///< For its first start, or for another after a requeue.
    Active,  ///< Also any state that a later Slurm may add.
    Over,
    Elsewhere, ///< Another cluster of the federation has taken it.
};

StateGroup groupOfState(std::string_view state);

/// True for a reason for waiting that means that the job can never start. By default Slurm accepts such jobs.
bool canNeverStart(std::string_view reason);

/// True for a reason for waiting that will not pass unless somebody acts.
bool needsAttention(std::string_view reason);

struct ExitRecord {
    int status = 0;
    Duration runTime{};
    bool signalled = false;             ///< Slurm told the job to end.
    std::vector<std::string> leftovers; ///< Programs that outlived the task and its grace period, and were stopped.
};

/// What Slurm has kept of a job that is over. Any of it may be missing.
struct Accounting {
    std::string state;       ///< From sacct.
    std::string loggedState; ///< The state that Slurm's messages in the job's log imply.
    int signal = 0;          ///< That ended the batch script.
    Bytes used;              ///< The most memory that was measured.
    Bytes requested;
    bool enabled = false; ///< The cluster has accounting.

    /// sacct learns of a job's end a few seconds after the controller.
    [[nodiscard]] bool lagging() const { return enabled && groupOfState(state) != StateGroup::Over; }
};

/// All that is known of a job that will run no more.
struct JobFacts {
    std::string state; ///< Empty if Slurm has forgotten it.
    bool started = false;
    bool requeued = false; ///< After it had started.
    std::optional<ExitRecord> record;
    std::optional<Exit> stopAs;
    Duration timeLimit = forever;
    bool repeatable = false;
    std::string fatalReason; ///< Why it could never start, if it was withdrawn for that.
    Accounting accounting;
};

/// True if the state and the job's own record leave open how it ended.
bool needsAccounting(const JobFacts& facts);

/// How the job ended. The attempt is left for the caller to fill in.
Exited exitOf(const JobFacts& facts, std::string_view errorTail);

} // namespace signalbox::slurm
