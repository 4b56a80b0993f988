#pragma once

#include "core/agent/protocol.h"
#include "core/backends/job.h"
#include "core/backends/process.h"
#include "core/backends/shell.h"

#include <QTimer>

#include <functional>

class QIODevice;

namespace signalbox {

inline agent::Key keyOf(JobId job) {
    return {job.attempt.task.index() + 1, job.attempt.number, job.part};
}

inline JobId jobOf(agent::Key key) {
    return {{TaskId(key.task - 1), key.attempt}, key.part};
}

/// The connection to one agent: its socket on this computer, or a relay through ssh. It starts the agent, copies it to
/// a host that lacks it, and reconnects with growing pauses whenever the connection is lost.
class AgentLink {
public:
    struct Listener {
        /// Welcome comes first on each connection.
        std::function<void(agent::Message)> heard;
        /// A connection has ended or could not be made; what was sent on it may not have arrived.
        std::function<void(const std::string& why)> lost;
    };

    /// For an agent that something else starts. Gives a script for the shell that speaks for the agent on its standard
    /// input and output, or nothing if the link is to wait for reconnect().
    using Relay = std::function<std::string()>;
    /// For an agent that the link starts.
    struct Folder {
        std::string name;     ///< A path here, or a name below ~/.local/state/signalbox on a host.
        bool inScope = false; ///< The agent gets a cgroup from the user's systemd.
    };
    using Route = std::variant<Folder, Relay>;

    AgentLink(Shell shell, Route route, Duration beat, Listener listener);
    ~AgentLink();

    [[nodiscard]] bool up() const { return welcomed_; }
    /// The message is dropped unless the link is up.
    void send(const agent::Message& message);
    /// Connects again at once, dropping any connection that there is.
    void reconnect();
    /// Says Finish, and does not connect again.
    void finish();

private:
    void connect();
    void connectHere(const Folder& folder);
    void connectThroughSsh(const Folder& folder);
    /// `ended` is given the script's status and standard error.
    void startRelay(const std::string& script, std::function<void(const ProcessResult&)> ended);
    void relayEnded(const ProcessResult& result);
    void useDevice(QIODevice* device);
    void write(const agent::Message& message);
    void read();
    void connectionLost(const std::string& why);
    void discardDevice();

    Shell shell_;
    Route route_;
    Duration beat_;
    Listener listener_;
    /// Owns the device and the helper processes of one try to connect, so that deleting it ends them all.
    QObject* connection_ = nullptr;
    QIODevice* device_ = nullptr;
    std::optional<std::string> preamble_; ///< What a host has printed before the relay's mark.
    agent::FrameReader reader_;
    bool welcomed_ = false;
    bool finished_ = false;
    bool copied_ = false; ///< The agent has been copied, and has not answered since.
    std::chrono::milliseconds backOff_{};
    QTimer retry_;
    QObject owner_;
};

} // namespace signalbox
