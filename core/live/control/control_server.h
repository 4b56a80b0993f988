#pragma once

#include "core/live/control/control_protocol.h"
#include "core/posix/posix.h"

#include <QSocketNotifier>

class QLocalSocket;

namespace signalbox {

class LiveLoop;

/// A live run's control socket, which only its user can open. Each client's requests are answered in order. It lives
/// on the run's thread.
class ControlServer {
public:
    /// Throws std::system_error.
    ControlServer(LiveLoop& loop, std::filesystem::path socket);
    ~ControlServer();

private:
    using Answer = std::function<void(const std::exception_ptr&, QJsonObject)>;

    void accept();
    void serve(QLocalSocket* client);
    void perform(ControlCall call, const Answer& answer);
    void steer(control::Steer given, const Answer& answer);

    LiveLoop& loop_;
    std::filesystem::path path_;
    posix::Fd listener_;
    QSocketNotifier arrivals_;
    TaskFinder finder_;
    QObject clients_;
};

} // namespace signalbox
