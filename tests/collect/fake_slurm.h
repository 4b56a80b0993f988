#pragma once

#include "tests/support/files.h"

namespace signalbox::test {

/// Scripts that stand for sacct, scontrol and sacctmgr on the PATH while it exists. The cluster is in central Europe,
/// and has a job on each of the first three days of March 2024, the last of which has not ended.
class FakeSlurm {
public:
    FakeSlurm();
    FakeSlurm(const FakeSlurm&) = delete;
    FakeSlurm& operator=(const FakeSlurm&) = delete;
    ~FakeSlurm();

    /// In the columns JobID, User, Submit, Start, End, NCPUS, NodeList, State and JobName.
    void setJobs(std::string_view rows) const { files_.write("jobs", rows); }
    /// What `show WHAT` prints.
    void setAnswer(std::string_view what, std::string_view text) const { files_.write(what, text); }
    /// Runs these lines of shell at the start of each call of the command.
    void precede(std::string_view command, std::string_view lines) const;
    /// Has the command fail with this complaint if its arguments match the shell's pattern.
    void refuse(std::string_view command, std::string_view pattern, std::string_view complaint) const;
    /// Each call so far, on a line.
    [[nodiscard]] QString calls() const;

private:
    Scratch files_;
    QByteArray oldPath_;
    QByteArray oldZone_;
};

} // namespace signalbox::test
