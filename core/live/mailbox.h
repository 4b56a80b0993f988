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

    /// Dropped once the mailbox is closed.
    void post(std::function<void()> letter);

    /// Readable while letters wait.
    [[nodiscard]] int fd() const { return bell_.get(); }
    void deliver();
    void close();

private:
    std::vector<std::function<void()>> takeLetters(bool closing);

    std::mutex mutex_;
    std::vector<std::function<void()>> letters_;
    bool closed_ = false;
    posix::Fd bell_;
};

} // namespace signalbox
