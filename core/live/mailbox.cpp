#include "core/live/mailbox.h"

#include <sys/eventfd.h>

namespace signalbox {

Mailbox::Mailbox() : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (!event_) {
        posix::fail("cannot make an event descriptor");
    }
}

void Mailbox::post(std::function<void()> job) {
    const std::scoped_lock guard(mutex_);
    if (!closed_) {
        jobs_.push_back(std::move(job));
        ::eventfd_write(fd(), 1);
    }
}

std::vector<std::function<void()>> Mailbox::takeJobs(bool closing) {
    const std::scoped_lock guard(mutex_);
    closed_ = closed_ || closing;
    eventfd_t count = 0;
    ::eventfd_read(fd(), &count);
    return std::exchange(jobs_, {});
}

void Mailbox::deliver() {
    for (const std::function<void()>& job : takeJobs(false)) {
        job();
    }
}

void Mailbox::close() {
    takeJobs(true);
}

} // namespace signalbox
