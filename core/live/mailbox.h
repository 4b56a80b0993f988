#pragma once

#include "core/posix/posix.h"

#include <functional>
#include <mutex>
#include <vector>

namespace signalbox {

/// Work that other threads leave for a run's thread. It may outlive that thread.
class Mailbox {
public:
    Mailbox();

    /// The job is dropped if the mailbox is closed.
    void post(std::function<void()> job);

    /// Readable while jobs wait.
    [[nodiscard]] int fd() const { return event_.get(); }
    void deliver();
    void close();

private:
    std::vector<std::function<void()>> takeJobs(bool closing);

    std::mutex mutex_;
    std::vector<std::function<void()>> jobs_;
    bool closed_ = false;
    posix::Fd event_;
};

} // namespace signalbox
