#pragma once

#include "core/agent/protocol.h"
#include "core/posix/posix.h"

namespace signalbox::agent {

/// Sends the front of `bytes` and removes it. If the other side has gone, it removes all.
void sendSome(int socket, std::string& bytes);

/// Bytes that wait for a socket to take them.
class SendQueue {
public:
    void add(std::string_view bytes) { bytes_ += bytes; }
    void addFrame(const Message& message) { appendFrame(bytes_, message); }
    /// Sends as much as the socket takes. If the other side has gone, it drops all.
    void sendTo(int socket);
    [[nodiscard]] std::size_t size() const { return bytes_.size() - sent_; }

private:
    std::string bytes_;
    std::size_t sent_ = 0;
};

/// Messages over a socket, without ever waiting for the other side.
class Connection {
public:
    explicit Connection(posix::Fd socket) : socket_(std::move(socket)) {}

    [[nodiscard]] int fd() const { return socket_.get(); }

    /// Takes in what has arrived. False once the other side has gone.
    bool receive();
    /// Throws ProtocolError.
    std::optional<Message> next() { return reader_.next(); }

    void queue(const Message& message) { unsent_.addFrame(message); }
    /// Sends as much as the socket takes.
    void flush() { unsent_.sendTo(fd()); }
    /// For a socket that blocks: sends the message at once, and waits until it has been taken.
    void sendNow(const Message& message) const;
    [[nodiscard]] std::size_t backlog() const { return unsent_.size(); }

private:
    posix::Fd socket_;
    FrameReader reader_;
    SendQueue unsent_;
};

} // namespace signalbox::agent
