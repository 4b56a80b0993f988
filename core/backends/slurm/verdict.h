#pragma once

// What Slurm's word on a job and the job's own records add up to.

#include "core/model/executor.h"

namespace signalbox::slurm {

enum class Standing : std::uint8_t {
    Waiting, ///< For its first start, or for another after a requeue.
    Active,  ///< Also any state that a later Slurm may add.
    Over,
    Elsewhere, ///< Another cluster of the federation has taken it.
};

Standing standingOf(std::string_view state);

/// True for a reason for waiting that means that the job can never start. By default Slurm accepts such jobs.
bool isHopeless(std::string_view reason);

/// True for a reason for waiting that will not pass unless somebody acts.
bool needsAttention(std::string_view reason);

struct ExitRecord {
    int status = 0;
    Duration runTime{};
    bool signalled = false;             ///< Slurm told the job to end.
    std::vector<std::string> leftovers; ///< Programs that outlived the task and its grace period, and were stopped.
};

/// What Slurm has kept of a job that is over. Any of it may be missing.
struct Accounts {
    std::string state; ///< From sacct.
    std::string told;  ///< The state that follows from Slurm's last words to the job.
    int signal = 0;    ///< That ended the batch script.
    Bytes used;        ///< The most memory that was measured.
    Bytes requested;
    bool kept = false; ///< The cluster has accounting.

    /// The accounts learn of a job's end a few seconds after the controller.
    [[nodiscard]] bool lagging() const { return kept && standingOf(state) != Standing::Over; }
};

/// All that is known of a job that will run no more.
struct Evidence {
    std::string state; ///< Empty if Slurm has forgotten it.
    bool started = false;
    bool requeued = false; ///< After it had started.
    std::optional<ExitRecord> record;
    std::optional<Exit> stopAs;
    Duration timeLimit = forever;
    bool repeatable = false;
    std::string obstacle; ///< The hopeless reason for which it was taken back.
    Accounts accounts;
};

/// True if the state and the job's own record leave open how it ended.
bool needsAccounts(const Evidence& evidence);

/// The attempt is left for the caller to fill in.
Exited verdictOn(const Evidence& evidence, std::string_view errorTail);

} // namespace signalbox::slurm
