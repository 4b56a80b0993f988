#pragma once

#include "core/agent/protocol.h"
#include "core/posix/posix.h"

namespace signalbox::agent {

/// Sends the front of `bytes` and removes it. If the other side has gone, it removes all.
void sendSome(int socket, std::string& bytes);

/// Messages over a socket, without ever waiting for the other side.
class Connection {
public:
    explicit Connection(posix::Fd socket) : socket_(std::move(socket)) {}

    [[nodiscard]] int fd() const { return socket_.get(); }

    /// Takes in what has arrived. False once the other side has gone.
    bool receive();
    /// Throws ProtocolError.
    std::optional<Message> next() { return reader_.next(); }

    void queue(const Message& message) { appendFrame(unsent_, message); }
    /// Sends as much as the socket takes.
    void flush() { sendSome(fd(), unsent_); }
    [[nodiscard]] std::size_t backlog() const { return unsent_.size(); }

private:
    posix::Fd socket_;
    FrameReader reader_;
    std::string unsent_;
};

} // namespace signalbox::agent
