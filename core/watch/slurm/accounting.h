#pragma once

#include "core/backends/backoff.h"
#include "core/collect/slurm_client.h"
#include "core/collect/slurm_queries.h"
#include "core/model/watch_log.h"
#include "core/watch/slurm/slurm_job.h"

namespace signalbox::polling {

/// The ended jobs in the output of sacct with a header, and with `mark` after each cell. Throws InputError.
SlurmJobs readEndedJobs(std::string_view answer, std::string_view mark);

/// Follows the jobs that end, with sacct, and remembers which periods it has yet to read. Its times count from 1970.
class Accounting {
public:
    /// Those that go with a poll's other calls.
    struct Calls {
        collect::SlurmCall ended;  ///< The jobs that ended since the previous poll.
        collect::SlurmCall lookUp; ///< Those that vanished from the queue.
    };

    /// Carries on from the log. An empty one is filled for the `history` before `now`.
    Accounting(const WatchLog& log, Time now, Duration history);

    [[nodiscard]] Calls callsFor(const collect::SlurmClient& client, const WatchLog& log);
    /// Gives the jobs of their answers, and then asks for what else is unread back to `oldest`, for a limited time.
    /// A failure of sacct only sets problem().
    std::vector<SlurmJob> read(const collect::SlurmClient& client, const Calls& calls, Time now, Time oldest);
    /// For a poll that does not ask.
    void skipTo(Time now);

    [[nodiscard]] const std::vector<WatchGap>& unread() const { return unread_; }
    /// How far back the latest read() took the history of a new log; `never` if it added none.
    [[nodiscard]] Time filledFrom() const { return filledFrom_; }
    /// How far back it may yet be filled; `never` if no further.
    [[nodiscard]] Time wantedFrom() const { return history_ ? history_->from : never; }
    /// What sacct said if it last failed; else empty.
    [[nodiscard]] const std::string& problem() const { return problem_; }
    /// Why a job of its latest answers could not be read, if any could not.
    [[nodiscard]] const std::string& rowProblem() const { return rowProblem_; }
    [[nodiscard]] bool refusesOthersJobs() const { return !allUsers_; }

private:
    struct Vanished {
        std::string id;
        Time submit;
        Time lastSeen;
    };
    struct Harvest {
        std::vector<SlurmJob> jobs;
        std::chrono::steady_clock::time_point deadline;

        [[nodiscard]] bool isFull() const;
    };

    [[nodiscard]] collect::SlurmCall call(std::vector<std::string> selection) const;
    [[nodiscard]] collect::SlurmCall callFor(const collect::SlurmClient& client, WatchGap period) const;
    /// False if it failed. Unless that sets the problem, the next call is asked in a way that may do better.
    bool take(const collect::SlurmCall& call, Duration length, Harvest& harvest);
    void takeLookUp(const collect::SlurmCall& call, Time now, Harvest& harvest);
    /// Shortens the period from its end, as it reads it.
    void readBack(const collect::SlurmClient& client, WatchGap& period, Time oldest, Harvest& harvest);

    Time readUntil_;
    Time lastSweep_;
    WatchGap window_; ///< That of this poll's call.
    std::vector<WatchGap> unread_;
    std::optional<WatchGap> history_;
    Time filledFrom_ = never;
    std::vector<Vanished> vanished_;

    std::string mark_;
    std::vector<std::string> fields_ = collect::query::jobFields();
    bool allUsers_ = true;
    Duration longestPiece_ = forever;
    std::string problem_;
    std::string rowProblem_;
    Backoff retries_{std::chrono::seconds(2), std::chrono::minutes(10)};
    Backoff lookUps_{std::chrono::seconds(2), std::chrono::minutes(30)};
};

} // namespace signalbox::polling
