#pragma once

#include "core/engine/outbox.h"

#include <map>

namespace signalbox {

/// The transfers that are bringing attempts' input files to their sites. Attempts that need the same file share one.
class Staging {
public:
    /// Asks for the files that the attempt's site lacks, and sets the attempt's `transfers` and `filesDue`.
    void start(State& state, Outbox& outbox, const Task& task, AttemptState& attempt);
    /// Records the end of a transfer, and returns the attempts that waited for it. Some may have ended since.
    std::vector<AttemptId> finish(State& state, const FilesStaged& report);
    /// Asks again for every transfer that is under way.
    void resend(Outbox& outbox) const;

private:
    struct Transfer {
        StageFiles command;
        std::vector<AttemptId> waiters;
    };

    std::map<std::uint64_t, Transfer> transfers_; ///< By ticket.
    std::uint64_t lastTicket_ = 0;
};

} // namespace signalbox
