#pragma once

#include "core/store/database.h"
#include "core/store/session_lock.h"

#include <condition_variable>
#include <future>
#include <thread>

namespace signalbox {

/// The thread that writes a session. It takes all that is queued into one transaction.
class WriteQueue {
public:
    using Write = std::function<void(SQLite::Database&)>;

    explicit WriteQueue(const std::filesystem::path& path);
    WriteQueue(const WriteQueue&) = delete;
    WriteQueue& operator=(const WriteQueue&) = delete;
    ~WriteQueue();

    /// `bytes` is about how much memory the write holds; the caller waits while the queue holds too much.
    void post(Write write, std::size_t bytes = 0);
    /// Commits without delay. The future is ready after that, with the failure or the write's InputError, if any.
    std::future<void> commit(Write write = {}, std::function<void()> done = {});

    /// See SessionWriter::waitForLocks().
    void waitForLocks();
    [[nodiscard]] std::chrono::milliseconds lockedFor() const { return lockedFor_; }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::string problem() const;

private:
    struct Job {
        Write write;
        std::optional<std::promise<void>> result;
        std::function<void()> done;
        std::exception_ptr failure;
    };

    /// Removes a file that this queue made, if no write to it has succeeded.
    class NewFile {
    public:
        explicit NewFile(const std::filesystem::path& path);
        NewFile(const NewFile&) = delete;
        NewFile& operator=(const NewFile&) = delete;
        ~NewFile();

        void keep() { path_.clear(); }

    private:
        std::filesystem::path path_; ///< Empty if there is nothing to remove.
    };

    void writeUntilClosed();
    void transact(std::vector<Job>& jobs);

    std::filesystem::path path_;
    SessionLock lock_;
    NewFile newFile_;
    std::atomic<std::chrono::milliseconds> lockedFor_{};
    std::unique_ptr<SQLite::Database> database_;

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<Job> jobs_;
    std::size_t bytes_ = 0;
    bool urgent_ = false;
    bool closing_ = false;
    std::string problem_;

    std::thread thread_;
};

} // namespace signalbox
