#include "core/live/mailbox.h"

#include <sys/eventfd.h>

namespace signalbox {

Mailbox::Mailbox() : bell_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (!bell_) {
        posix::fail("cannot make an event descriptor");
    }
}

void Mailbox::post(std::function<void()> letter) {
    const std::scoped_lock guard(mutex_);
    if (!closed_) {
        letters_.push_back(std::move(letter));
        ::eventfd_write(fd(), 1);
    }
}

std::vector<std::function<void()>> Mailbox::takeLetters(bool closing) {
    const std::scoped_lock guard(mutex_);
    closed_ = closed_ || closing;
    eventfd_t rings = 0;
    ::eventfd_read(fd(), &rings);
    return std::exchange(letters_, {});
}

void Mailbox::deliver() {
    for (const std::function<void()>& letter : takeLetters(false)) {
        letter();
    }
}

void Mailbox::close() {
    takeLetters(true);
}

} // namespace signalbox
