#pragma once

#include "core/agent/protocol.h"
#include "core/posix/posix.h"

namespace signalbox::agent {

/// Where in a journal the ends of each task's jobs lie. It is a sparse file with a row for each task, so that an
/// agent's memory does not grow with the jobs that it has run. Each agent makes it anew from the journal.
class JournalIndex {
public:
    struct Row {
        std::uint64_t begin = 0;
        std::uint64_t end = 0; ///< Both 0 if no job of the task has ended.
        std::uint64_t lastAttempt = 0;
    };

    explicit JournalIndex(const std::filesystem::path& file);

    /// False if the disk refuses.
    bool add(Key key, std::uint64_t begin, std::uint64_t end);
    /// Nothing if the disk refuses.
    [[nodiscard]] std::optional<Row> find(std::uint32_t task) const;

private:
    posix::Fd file_;
    std::optional<std::uint32_t> lastTask_;
};

} // namespace signalbox::agent
