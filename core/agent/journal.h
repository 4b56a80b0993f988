#pragma once

#include "core/agent/protocol.h"
#include "core/posix/posix.h"

#include <functional>
#include <map>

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

/// What became of every job that an agent was given: frames, each followed by a checksum, in one file that only grows.
///
/// A record is written before the job starts, so it survives the death of any process. It is not synced, since a sync
/// costs more than a short job. A power cut can therefore lose records; the journal then takes a new identity, which
/// tells the console so.
class Journal {
public:
    /// Jobs that an earlier agent left running died with it, and become lost. `boot` differs after each start of the
    /// machine.
    Journal(const std::filesystem::path& file, const std::string& boot);

    [[nodiscard]] const std::string& identity() const { return identity_; }

    /// Started while it runs, then Ended; Unknown if it was never accepted.
    [[nodiscard]] Message status(Key key) const;

    /// Throws if it cannot be recorded, and the job must then not start.
    void accept(Key key);
    /// If the disk refuses the record, it is kept for close().
    void end(const Ended& ended);
    /// Puts what has been written so far on disk.
    void sync();
    /// Syncs. False if results are still not on disk, so that the agent must stay until they are collected.
    bool close();

private:
    /// Takes a record, and where it begins and ends.
    using Visitor = std::function<void(const Message&, std::uint64_t, std::uint64_t)>;

    /// Reads the records from one offset to another, or to the first that is damaged. Returns where it stopped.
    std::uint64_t scan(std::uint64_t from, std::uint64_t to, const Visitor& visit) const;
    /// Returns whether the file accounts for every job.
    bool load(const std::string& boot);
    /// Takes a job out of memory, if the index can hold it.
    void index(const Ended& ended, std::uint64_t begin, std::uint64_t end);
    bool append(const Message& message);

    posix::Fd file_;
    JournalIndex index_;
    std::size_t size_ = 0;
    std::size_t reserved_ = 0;
    std::size_t synced_ = 0;
    std::string identity_;
    /// Those that run, and those whose ends the disk has refused.
    std::map<Key, std::optional<Ended>> jobs_;
    std::vector<Key> unwritten_;
};

/// Reads a journal that no agent has open, and changes nothing. False if it is missing or ends in a damaged record.
bool readJournal(const std::filesystem::path& file, const std::function<void(Message)>& visit);

} // namespace signalbox::agent
