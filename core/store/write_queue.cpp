#include "core/store/write_queue.h"

#include "core/model/errors.h"

#include <sqlite3.h>

namespace signalbox {
namespace {

constexpr std::size_t mostQueuedBytes = std::size_t{8} << 20U;
/// How long a write that nobody waits for may wait for others to share its commit.
constexpr std::chrono::milliseconds commitDelay{250};

} // namespace

WriteQueue::NewFile::NewFile(const std::filesystem::path& path) {
    if (std::error_code error;
        std::filesystem::symlink_status(path, error).type() == std::filesystem::file_type::not_found) {
        path_ = path;
    }
}

WriteQueue::NewFile::~NewFile() {
    if (path_.empty()) {
        return;
    }
    for (const char* suffix : {"", "-journal", "-wal", "-shm"}) {
        std::error_code ignored;
        std::filesystem::remove(path_.string() + suffix, ignored);
    }
}

WriteQueue::WriteQueue(const std::filesystem::path& path)
    : path_(path), lock_(path), newFile_(path), database_(openForWriting(path)),
      thread_([this] { writeUntilClosed(); }) {}

WriteQueue::~WriteQueue() {
    {
        const std::scoped_lock guard(mutex_);
        closing_ = true;
    }
    changed_.notify_all();
    thread_.join();
    foldLogIntoFile(*database_);
    if (problem_.empty()) {
        newFile_.keep();
    }
}

void WriteQueue::waitForLocks() {
    const auto wait = [](void* queue, int tries) {
        constexpr std::chrono::milliseconds pause{20};
        static_cast<WriteQueue*>(queue)->lockedFor_ = tries * pause;
        std::this_thread::sleep_for(pause);
        return 1;
    };
    commit([this, wait](SQLite::Database& database) { sqlite3_busy_handler(database.getHandle(), wait, this); }).get();
}

void WriteQueue::post(Write write, std::size_t bytes) {
    std::unique_lock guard(mutex_);
    changed_.wait(guard, [&] { return bytes_ < mostQueuedBytes; });
    jobs_.push_back({.write = std::move(write)});
    bytes_ += bytes;
    urgent_ = urgent_ || bytes_ >= mostQueuedBytes / 2;
    changed_.notify_all();
}

std::future<void> WriteQueue::commit(Write write, std::function<void()> done) {
    const std::scoped_lock guard(mutex_);
    jobs_.push_back({.write = std::move(write), .result = std::promise<void>(), .done = std::move(done)});
    urgent_ = true;
    changed_.notify_all();
    return jobs_.back().result->get_future();
}

std::string WriteQueue::problem() const {
    const std::scoped_lock guard(mutex_);
    return problem_;
}

void WriteQueue::transact(std::vector<Job>& jobs) try {
    database_->exec("BEGIN IMMEDIATE");
    for (Job& job : jobs) {
        try {
            if (const Write write = std::exchange(job.write, {})) {
                write(*database_);
            }
        } catch (const InputError&) {
            job.failure = std::current_exception();
        }
    }
    database_->exec("COMMIT");
    lockedFor_ = std::chrono::milliseconds(0);
    newFile_.keep();
} catch (const SQLite::Exception& error) {
    explainFailure(path_, error);
}

void WriteQueue::writeUntilClosed() {
    std::unique_lock guard(mutex_);
    while (true) {
        changed_.wait(guard, [&] { return closing_ || !jobs_.empty(); });
        changed_.wait_for(guard, commitDelay, [&] { return closing_ || urgent_; });
        if (jobs_.empty()) {
            return;
        }
        std::vector<Job> jobs = std::exchange(jobs_, {});
        bytes_ = 0;
        urgent_ = false;
        std::string problem = problem_;
        changed_.notify_all();
        guard.unlock();

        try {
            if (problem.empty()) {
                transact(jobs);
            }
        } catch (const std::exception& error) {
            database_->tryExec("ROLLBACK");
            problem = error.what();
            const std::scoped_lock noting(mutex_);
            problem_ = problem;
        }
        for (Job& job : jobs) {
            if (!problem.empty()) {
                job.failure = std::make_exception_ptr(EnvironmentError(problem));
            }
            if (job.result) {
                job.failure ? job.result->set_exception(job.failure) : job.result->set_value();
            }
            if (job.done) {
                job.done();
            }
        }
        jobs.clear();
        guard.lock();
    }
}

} // namespace signalbox
