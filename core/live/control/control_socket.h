#pragma once

#include "core/posix/posix.h"

#include <QJsonObject>
#include <QSocketNotifier>

#include <functional>

class QLocalSocket;

namespace signalbox {

/// A socket that only its user can open, and that answers each line with a line of JSON. Each client's requests are
/// answered in order. It needs its thread's event loop.
class ControlSocket {
public:
    /// Takes the failure, or else the answer's fields. Call it once, on the socket's thread.
    using Answer = std::function<void(const std::exception_ptr&, QJsonObject)>;
    /// What it throws is the answer.
    using Handler = std::function<void(const QByteArray& line, const Answer&)>;

    /// Throws std::system_error.
    ControlSocket(std::filesystem::path path, Handler handle);
    ~ControlSocket();

private:
    void accept();
    void serve(QLocalSocket* client);

    std::filesystem::path path_;
    Handler handle_;
    posix::Fd listener_;
    QSocketNotifier arrivals_;
    QObject clients_;
};

} // namespace signalbox
