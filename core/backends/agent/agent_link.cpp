#include "core/backends/agent/agent_link.h"

#include "core/agent/server.h"
#include "core/backends/agent/agent_program.h"
#include "core/backends/scripts/command_template.h"
#include "core/model/errors.h"

#include <QLocalSocket>
#include <QProcess>

#include <fmt/format.h>

namespace signalbox {

using namespace std::chrono_literals;

AgentLink::AgentLink(Shell shell, std::string folder, Duration beat, Listener listener)
    : shell_(std::move(shell)), folder_(std::move(folder)), beat_(beat), listener_(std::move(listener)) {
    retry_.setSingleShot(true);
    retry_.callOnTimeout([this] { connect(); });
    retry_.start(0);
}

AgentLink::~AgentLink() {
    discardDevice();
}

void AgentLink::connect() {
    connection_ = new QObject(&owner_);
    try {
        shell_.remote() ? connectThroughSsh() : connectHere();
    } catch (const EnvironmentError& error) {
        connectionLost(error.what());
    }
}

void AgentLink::connectHere() {
    const ProcessSpec start{.argv = shell_.command(agentScript(shell_, "start " + shellQuote(folder_)))};
    startProcess(*connection_, start, [this, mine = connection_](const ProcessResult& result) {
        if (mine != connection_) {
            return;
        }
        posix::Fd connection = posix::connectTo(agent::Server::socketIn(folder_));
        if (!connection) {
            connectionLost("The agent cannot be started: " + result.complaint());
            return;
        }
        auto* socket = new QLocalSocket(connection_);
        socket->setSocketDescriptor(connection.release());
        QObject::connect(socket, &QLocalSocket::disconnected, connection_,
                         [this] { connectionLost("The agent has gone."); });
        useDevice(socket);
    });
}

void AgentLink::connectThroughSsh() {
    const std::string relay = R"(relay "${XDG_STATE_HOME:-$HOME/.local/state}"/signalbox/)" + shellQuote(folder_);
    auto* process = new HelperProcess(shell_.command(agentScript(shell_, relay)), connection_);
    QObject::connect(process, &QProcess::finished, connection_, [this, process](int status) {
        if (status != agentMissingStatus) {
            const ProcessResult result{.status = status, .err = process->readAllStandardError().toStdString()};
            connectionLost(status == Shell::linkFailed
                               ? shell_.explain(result.complaint())
                               : fmt::format("The agent on {} has gone ({}).", shell_.host(), result.complaint()));
            return;
        }
        if (std::exchange(copied_, false)) {
            connectionLost(
                fmt::format("The agent was copied to {}, and is not there. Check ~/.cache there.", shell_.host()));
            return;
        }
        startProcess(*connection_, agentInstallation(shell_), [this, mine = connection_](const ProcessResult& copied) {
            if (mine == connection_) {
                copied_ = copied.ok();
                copied.ok() ? reconnect() : connectionLost("The agent cannot be copied: " + copied.complaint());
            }
        });
    });
    process->start();
    if (!process->waitForStarted()) {
        throw EnvironmentError("ssh cannot be started. Install openssh-client.");
    }
    preamble_.emplace();
    useDevice(process);
}

void AgentLink::useDevice(QIODevice* device) {
    device_ = device;
    reader_ = {};
    QObject::connect(device, &QIODevice::readyRead, connection_, [this] { read(); });
    write(agent::Hello{.beatMicros = static_cast<std::uint64_t>(beat_.count())});
}

void AgentLink::send(const agent::Message& message) {
    if (welcomed_) {
        write(message);
    }
}

void AgentLink::write(const agent::Message& message) {
    std::string frame;
    agent::appendFrame(frame, message);
    device_->write(frame.data(), static_cast<qint64>(frame.size()));
    // A slot stands idle until its launch arrives, so this does not wait for the event loop.
    if (auto* socket = qobject_cast<QLocalSocket*>(device_)) {
        socket->flush();
    }
}

void AgentLink::read() {
    const QByteArray arrived = device_->readAll();
    const std::string_view bytes(arrived.data(), static_cast<std::size_t>(arrived.size()));
    if (!preamble_) {
        reader_.feed(bytes);
    } else if (const std::size_t mark = preamble_->append(bytes).find(agent::relayMark); mark != std::string::npos) {
        reader_.feed(std::string_view(*preamble_).substr(mark + agent::relayMark.size()));
        preamble_.reset();
    }
    try {
        for (std::optional<agent::Message> message; device_ != nullptr && (message = reader_.next());) {
            if (const auto* welcome = std::get_if<agent::Welcome>(&*message)) {
                if (welcome->version != agent::protocolVersion) {
                    throw agent::ProtocolError(fmt::format("it speaks version {}", welcome->version));
                }
                welcomed_ = true;
                copied_ = false;
                backOff_ = {};
            }
            listener_.heard(std::move(*message));
        }
    } catch (const agent::ProtocolError& error) {
        connectionLost(fmt::format("The agent cannot be understood: {}.", error.what()));
    }
}

void AgentLink::discardDevice() {
    welcomed_ = false;
    if (device_ != nullptr) {
        device_->disconnect();
        if (auto* process = dynamic_cast<HelperProcess*>(device_)) {
            process->killGroup();
            process->waitForFinished();
        }
    }
    device_ = nullptr;
    if (connection_ != nullptr) {
        std::exchange(connection_, nullptr)->deleteLater();
    }
}

void AgentLink::connectionLost(const std::string& why) {
    discardDevice();
    if (!finished_) {
        retry_.start(backOff_);
        backOff_ = std::clamp<std::chrono::milliseconds>(backOff_ * 2, 100ms, 10s);
        listener_.lost(why);
    }
}

void AgentLink::reconnect() {
    discardDevice();
    backOff_ = {};
    retry_.start(0);
}

void AgentLink::finish() {
    finished_ = true;
    retry_.stop();
    send(agent::Finish{});
}

} // namespace signalbox
