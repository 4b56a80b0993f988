#include "core/agent/connection.h"

#include <sys/socket.h>

namespace signalbox::agent {

bool Connection::receive() {
    bool ended = false;
    reader_.feed(posix::readSome(fd(), ended));
    return !ended;
}

void sendSome(int socket, std::string& bytes) {
    if (bytes.empty()) {
        return;
    }
    const ssize_t sent = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) {
        bytes.erase(0, static_cast<std::size_t>(sent));
    } else if (errno != EAGAIN && errno != EINTR) {
        bytes.clear();
    }
}

} // namespace signalbox::agent
