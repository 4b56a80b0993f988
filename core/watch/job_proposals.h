#pragma once

#include "core/watch/limit_ledger.h"

namespace signalbox {

/// A job that someone thinks of submitting to one partition, as Slurm would take it.
struct JobProposal {
    JobRequest request;  ///< With nothing left out.
    Task task;           ///< The same, with the ids of JobProposals::catalog().
    std::string refusal; ///< A sentence on why it could never start there; empty if it could.
};

/// Gives jobs the defaults of a watched cluster, and holds them against its partitions and limits.
class JobProposals {
public:
    /// `log` must outlive it. Throws InputError if it has had no poll.
    explicit JobProposals(const WatchLog& log);
    JobProposals(const JobProposals&) = delete;
    JobProposals& operator=(const JobProposals&) = delete;
    ~JobProposals() = default;

    /// For the job's partition, or for each if it names none: that with most jobs in the log first. Throws InputError
    /// if the job asks for nonsense, or names what the cluster does not have.
    std::vector<JobProposal> propose(JobRequest job);

    [[nodiscard]] const Catalog& catalog() const { return inputs_.catalog(); }
    /// The limit that is most in the job's way now, if any is.
    std::optional<LimitInUse> limitInTheWay(const Task& job);

private:
    void checkNames(const JobRequest& job) const;
    [[nodiscard]] std::string usualAccountOf(std::string_view user) const;
    JobProposal proposeIn(JobRequest job);
    Task taskFor(const JobRequest& job);

    const WatchLog& log_;
    RunInputs inputs_;
    LimitLedger ledger_;
    std::vector<std::string> partitions_; ///< Those that have nodes, the busiest first.
};

} // namespace signalbox
