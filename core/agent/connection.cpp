#include "core/agent/connection.h"

#include <sys/socket.h>

namespace signalbox::agent {
namespace {

/// Returns how many bytes are done with: all of them if the other side has gone.
std::size_t sendFront(int socket, std::string_view bytes) {
    const ssize_t sent = bytes.empty() ? 0 : ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0) {
        return errno == EAGAIN || errno == EINTR ? 0 : bytes.size();
    }
    return static_cast<std::size_t>(sent);
}

} // namespace

bool Connection::receive() {
    bool ended = false;
    reader_.feed(posix::readSome(fd(), ended));
    return !ended;
}

void Connection::sendNow(const Message& message) const {
    std::string frame;
    appendFrame(frame, message);
    posix::writeAll(fd(), frame);
}

void sendSome(int socket, std::string& bytes) {
    bytes.erase(0, sendFront(socket, bytes));
}

void SendQueue::sendTo(int socket) {
    sent_ += sendFront(socket, std::string_view(bytes_).substr(sent_));
    // Moving the rest forward after every send would take quadratic time for a long message.
    if (sent_ >= size()) {
        bytes_.erase(0, std::exchange(sent_, 0));
        if (constexpr std::size_t keptRoom = std::size_t{1} << 20U; bytes_.empty() && bytes_.capacity() > keptRoom) {
            bytes_.shrink_to_fit();
        }
    }
}

} // namespace signalbox::agent
