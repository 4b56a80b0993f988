#pragma once

#include "core/watch/cluster_source.h"
#include "tests/support/files.h"

namespace signalbox::test {

/// Its times are seconds after FakeQueue::epoch, or -1 for none.
struct FakeJob {
    std::string id; ///< One task at a time, as `squeue --array` gives them.
    std::string state = "PENDING";
    int submit = 0;
    int start = -1; ///< Of a waiting job, Slurm's estimate.
    int end = -1;
    int eligible = submit;
    std::string reason = "None";
    std::string dependency = "(null)";
    int priority = 1;
    std::string user = "ann";
    std::string name = "job";
    std::string partition = "main";
    std::string limit = "1:00:00";
    int nodes = 1;
    int cpus = 1;
    std::string hosts = "n1"; ///< If it has started.
    std::string gres = "N/A"; ///< For each node.
    bool exclusive = false;
    std::string exitCode = "0:0";
    std::string rawId; ///< Empty for the digits that its id begins with.
};

/// Scripts that stand for the commands of a watch, and for `date` and `id`. The user is "ann". At first the cluster
/// "fake" has accounting, no jobs, and two idle nodes of 4 CPUs, n1 and n2, in the partition "main".
class FakeQueue {
public:
    static constexpr std::int64_t epoch = 1'750'000'000;

    FakeQueue();

    /// Leads to the scripts.
    [[nodiscard]] SlurmAccess access() const;

    void setNow(int seconds);
    /// What squeue lists. Call setNow() first.
    void setQueue(const std::vector<FakeJob>& jobs) const;
    /// What sacct chooses from.
    void setAccounted(const std::vector<FakeJob>& jobs) const;
    /// What `scontrol show WHAT` prints; for sacctmgr, `what` is "db-WHAT".
    void setAnswer(std::string_view what, std::string_view text) const { files_.write(what, text); }
    /// Adds these lines to the usual settings.
    void configure(std::string_view lines) const;
    /// Runs these lines of shell at the start of each call of the command.
    void precede(std::string_view command, std::string_view lines) const;
    /// Has the command fail with this complaint if its arguments match the shell's pattern.
    void refuse(std::string_view command, std::string_view pattern, std::string_view complaint) const;
    /// The calls of Slurm's commands since the last time, each on a line.
    [[nodiscard]] QString takeCalls() const;

private:
    Scratch files_;
    int now_ = 0;
};

} // namespace signalbox::test
