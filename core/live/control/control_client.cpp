#include "core/live/control/control_client.h"

#include "core/agent/connection.h"
#include "core/backends/json_text.h"

#include <QJsonDocument>

#include <poll.h>

namespace signalbox {

std::optional<QJsonObject> askSocket(const std::filesystem::path& path, QJsonObject request,
                                     std::chrono::milliseconds timeout) {
    const posix::Fd socket = posix::connectTo(path);
    if (!socket) {
        return std::nullopt;
    }
    request["version"] = controlVersion;
    std::string unsent = textOf(request) + '\n';
    std::string line;
    for (bool ended = false; !line.ends_with('\n'); line += posix::readSome(socket.get(), ended)) {
        if (ended) {
            throw NoAnswer("The run's process ended before it answered.");
        }
        agent::sendSome(socket.get(), unsent);
        pollfd wanted{socket.get(), static_cast<short>(unsent.empty() ? POLLIN : POLLIN | POLLOUT), 0};
        if (::poll(&wanted, 1, static_cast<int>(timeout.count())) == 0) {
            throw NoAnswer("The run does not answer. Is its process stopped?");
        }
    }
    QJsonObject answer = QJsonDocument::fromJson(QByteArray::fromStdString(line)).object();
    if (answer.take("ok").toBool()) {
        return answer;
    }
    const QJsonValue error = answer["error"];
    const auto text = [&](const char* key) { return error[key].toString().toStdString(); };
    if (text("kind") == "input") {
        throw InputError(text("cause"), text("remedy"),
                         {text("file"), static_cast<std::size_t>(error["line"].toInteger())});
    }
    throw EnvironmentError(text("cause"));
}

} // namespace signalbox
