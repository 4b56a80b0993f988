#include "core/live/control/control_socket.h"

#include "core/backends/json_text.h"
#include "core/live/control/control_protocol.h"

#include <QLocalSocket>
#include <QPointer>

namespace signalbox {
namespace {

constexpr const char* awaitingAnswer = "awaitingAnswer";

QJsonObject errorObject(const std::exception_ptr& failure) {
    try {
        std::rethrow_exception(failure);
    } catch (const InputError& error) {
        return {{"kind", "input"},
                {"cause", QString::fromStdString(error.cause())},
                {"remedy", QString::fromStdString(error.remedy())},
                {"file", QString::fromStdString(error.where().file)},
                {"line", static_cast<qint64>(error.where().line)}};
    } catch (const std::exception& error) {
        return {{"kind", "environment"}, {"cause", error.what()}};
    }
}

} // namespace

ControlSocket::ControlSocket(std::filesystem::path path, Handler handle)
    : path_(std::move(path)), handle_(std::move(handle)), listener_(posix::listenAt(path_)),
      arrivals_(listener_.get(), QSocketNotifier::Read) {
    QObject::connect(&arrivals_, &QSocketNotifier::activated, &clients_, [this] { accept(); });
}

ControlSocket::~ControlSocket() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
    for (QLocalSocket* client : clients_.findChildren<QLocalSocket*>()) {
        client->disconnect();
        client->flush();
    }
}

void ControlSocket::accept() {
    while (posix::Fd connection = posix::acceptOwnUser(listener_.get())) {
        auto* client = new QLocalSocket(&clients_);
        client->setSocketDescriptor(connection.release());
        client->setReadBufferSize(longestControlLine);
        QObject::connect(client, &QLocalSocket::readyRead, client, [this, client] { serve(client); });
        QObject::connect(
            client, &QLocalSocket::bytesWritten, client, [this, client] { serve(client); }, Qt::QueuedConnection);
        QObject::connect(client, &QLocalSocket::disconnected, client, &QObject::deleteLater);
    }
}

void ControlSocket::serve(QLocalSocket* client) {
    // A client that does not read its answers gets no more, and its requests wait in its socket.
    if (client->property(awaitingAnswer).toBool() || client->bytesToWrite() > 0) {
        return;
    }
    if (!client->canReadLine()) {
        if (std::cmp_greater_equal(client->bytesAvailable(), longestControlLine)) {
            client->abort();
        }
        return;
    }
    client->setProperty(awaitingAnswer, true);
    const Answer answer = [client = QPointer(client)](const std::exception_ptr& failure, QJsonObject object) {
        if (failure) {
            object = {{"error", errorObject(failure)}};
        }
        object["ok"] = !failure;
        if (client && client->isWritable()) {
            client->setProperty(awaitingAnswer, false);
            client->write(QByteArray::fromStdString(textOf(object) + '\n'));
        }
    };
    try {
        handle_(client->readLine(), answer);
    } catch (const std::exception&) {
        answer(std::current_exception(), {});
    }
}

} // namespace signalbox
