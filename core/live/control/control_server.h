#pragma once

#include "core/live/control/control_protocol.h"
#include "core/live/control/control_socket.h"

namespace signalbox {

class LiveLoop;

/// Answers a live run's control socket. It lives on the run's thread.
class ControlServer {
public:
    /// Throws std::system_error.
    ControlServer(LiveLoop& loop, std::filesystem::path socket);

private:
    using Answer = ControlSocket::Answer;

    void perform(ControlCall call, const Answer& answer);
    void steer(control::Steer given, const Answer& answer);

    LiveLoop& loop_;
    TaskFinder finder_;
    ControlSocket socket_;
};

} // namespace signalbox
