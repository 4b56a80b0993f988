#pragma once

#include "core/posix/posix.h"

#include <QJsonObject>
#include <QPointer>
#include <QSocketNotifier>

#include <functional>

namespace signalbox {

/// A socket that only its user can open, and that answers each line with a line of JSON. Each client's requests are
/// answered in order. It needs its thread's event loop.
class ControlSocket {
public:
    /// Gives the next lines of a stream, or none for now. It is asked only once the client has taken the last.
    using Feed = std::function<std::string()>;

    /// The way back to the client of one request. Use it once, on the socket's thread.
    class Answer {
    public:
        explicit Answer(QObject* client) : client_(client) {}

        /// Takes the failure, or else the answer's fields.
        void operator()(const std::exception_ptr& failure, QJsonObject object) const;
        /// Answers, and from then on the connection carries only the feed, which it keeps until it closes.
        void stream(QJsonObject object, Feed feed) const;

    private:
        QPointer<QObject> client_;
    };

    /// What it throws is the answer.
    using Handler = std::function<void(const QByteArray& line, const Answer&)>;

    /// Throws std::system_error.
    ControlSocket(std::filesystem::path path, Handler handle);
    ~ControlSocket();

    /// Call it when a feed may have more. It never blocks.
    void feedStreams();
    /// Whether every stream's client has been sent all that its feed has.
    [[nodiscard]] bool streamsAreDrained();

private:
    class Client;

    void accept();
    void serve(Client* client);

    std::filesystem::path path_;
    Handler handle_;
    posix::Fd listener_;
    QSocketNotifier arrivals_;
    QObject clients_;
};

} // namespace signalbox
