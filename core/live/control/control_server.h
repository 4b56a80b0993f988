#pragma once

#include "core/live/control/control_protocol.h"
#include "core/live/control/control_socket.h"
#include "core/live/control/subscription.h"

namespace signalbox {

class LiveLoop;

/// Answers a live run's control socket. It lives on the run's thread.
class ControlServer {
public:
    /// Throws std::system_error.
    ControlServer(LiveLoop& loop, std::filesystem::path socket);

    /// Tells the subscribers of events that have just been recorded.
    void observe(std::span<const Event> events);
    /// Tells them that no more will come.
    void endStreams(RunState state);
    [[nodiscard]] bool streamsAreDrained() { return socket_.streamsAreDrained(); }

private:
    using Answer = ControlSocket::Answer;

    void perform(ControlCall call, const Answer& answer);
    void steer(control::Steer given, const Answer& answer);
    void subscribe(control::Subscribe given, const Answer& answer);
    void withdraw(std::span<const TaskId> tasks, const Answer& answer);
    void tellSubscribers(const std::function<void(Subscription&)>& tell);

    LiveLoop& loop_;
    TaskFinder finder_;
    std::vector<std::weak_ptr<Subscription>> subscriptions_; ///< Each belongs to its connection.
    std::optional<RunState> ending_;
    ControlSocket socket_;
};

} // namespace signalbox
