#include "core/backends/agent/agent_link.h"

#include "core/agent/scope.h"
#include "core/agent/server.h"
#include "core/backends/agent/agent_program.h"
#include "core/backends/scripts/command_template.h"
#include "core/model/errors.h"

#include <QLocalSocket>
#include <QProcess>

#include <fmt/format.h>

namespace signalbox {
namespace {

std::string argumentsFor(const AgentLink::Folder& folder) {
    return fmt::format("{} {}", shellQuote(folder.name), folder.inScope ? agent::systemdCgroup : "");
}

} // namespace

using namespace std::chrono_literals;

AgentLink::AgentLink(Shell shell, Route route, Duration beat, Listener listener)
    : shell_(std::move(shell)), route_(std::move(route)), beat_(beat), listener_(std::move(listener)) {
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
        if (const auto* folder = std::get_if<Folder>(&route_)) {
            shell_.remote() ? connectThroughSsh(*folder) : connectHere(*folder);
        } else if (const std::string script = std::get<Relay>(route_)(); !script.empty()) {
            startRelay(script, [this](const ProcessResult& result) { relayEnded(result); });
        }
    } catch (const EnvironmentError& error) {
        connectionLost(error.what());
    }
}

void AgentLink::connectHere(const Folder& folder) {
    const ProcessSpec start{.argv = shell_.command(agentScript(shell_, "start " + argumentsFor(folder)))};
    startProcess(*connection_, start, [this, folder, mine = connection_](const ProcessResult& result) {
        if (mine != connection_) {
            return;
        }
        posix::Fd connection = posix::connectTo(agent::Server::socketIn(folder.name));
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

void AgentLink::connectThroughSsh(const Folder& folder) {
    const std::string relay = R"(relay "${XDG_STATE_HOME:-$HOME/.local/state}"/signalbox/)" + argumentsFor(folder);
    startRelay(agentScript(shell_, relay), [this](const ProcessResult& result) {
        if (result.status != agentMissingStatus) {
            relayEnded(result);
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
}

void AgentLink::relayEnded(const ProcessResult& result) {
    if (shell_.remote() && result.status == Shell::linkFailed) {
        connectionLost(shell_.explain(result.complaint()));
    } else if (std::holds_alternative<Relay>(route_)) {
        connectionLost(fmt::format("The agent cannot be reached ({}).", result.complaint()));
    } else {
        connectionLost(fmt::format("The agent on {} has gone ({}).", shell_.host(), result.complaint()));
    }
}

void AgentLink::startRelay(const std::string& script, std::function<void(const ProcessResult&)> ended) {
    auto* process = new HelperProcess(shell_.command(script), connection_);
    QObject::connect(process, &QProcess::finished, connection_, [process, ended = std::move(ended)](int status) {
        ended({.status = status, .err = process->readAllStandardError().toStdString()});
    });
    process->start();
    if (!process->waitForStarted()) {
        throw EnvironmentError(shell_.remote() ? "ssh cannot be started. Install openssh-client."
                                               : "/bin/sh cannot be started.");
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
