#pragma once

// The short answers of a run's calls lie in one file that only grows, since a file for each would cost more than a
// short call does. A sparse index says where each task's latest is, and each record where the one before it is.

#include "core/backends/job.h"
#include "core/posix/posix.h"

namespace signalbox {

class AnswerLog {
public:
    /// False, with errno set, if the disk refuses. The first call makes the files.
    bool add(const RunEnvironment& place, AttemptId attempt, std::string_view answer);

    /// Empty if there is none. It may be called while another thread or process adds.
    static std::string find(const RunEnvironment& place, AttemptId attempt);

private:
    posix::Fd records_;
    posix::Fd index_;
};

} // namespace signalbox
