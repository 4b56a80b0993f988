#include "core/live/control/control_socket.h"

#include "core/backends/json_text.h"
#include "core/live/control/control_protocol.h"

#include <QLocalSocket>

namespace signalbox {
namespace {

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

class ControlSocket::Client final : public QLocalSocket {
public:
    using QLocalSocket::QLocalSocket;

    /// Returns whether some of its stream is still to be sent.
    bool feedStream() {
        if (!feed || !isWritable()) {
            return false;
        }
        if (bytesToWrite() == 0) {
            try {
                const std::string lines = feed();
                write(lines.data(), std::ssize(lines));
            } catch (const std::exception&) {
                abort(); // The client sees its stream cut short, and the run goes on.
            }
        }
        return bytesToWrite() > 0;
    }

    QByteArray request; ///< As much of it as has come.
    bool awaitingAnswer = false;
    Feed feed;
};

void ControlSocket::Answer::operator()(const std::exception_ptr& failure, QJsonObject object) const {
    if (failure) {
        object = {{"error", errorObject(failure)}};
    }
    object["ok"] = !failure;
    if (auto* client = static_cast<Client*>(client_.get()); client != nullptr && client->isWritable()) {
        client->awaitingAnswer = false;
        client->write(QByteArray::fromStdString(textOf(object) + '\n'));
    }
}

void ControlSocket::Answer::stream(QJsonObject object, Feed feed) const {
    (*this)({}, std::move(object));
    if (client_) {
        static_cast<Client*>(client_.get())->feed = std::move(feed);
    }
}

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
        auto* client = new Client(&clients_);
        client->setSocketDescriptor(connection.release());
        client->setReadBufferSize(longestControlLine);
        QObject::connect(client, &QLocalSocket::readyRead, client, [this, client] { serve(client); });
        QObject::connect(
            client, &QLocalSocket::bytesWritten, client, [this, client] { serve(client); }, Qt::QueuedConnection);
        QObject::connect(client, &QLocalSocket::disconnected, client, &QObject::deleteLater);
    }
}

void ControlSocket::feedStreams() {
    for (QObject* client : clients_.children()) {
        static_cast<Client*>(client)->feedStream();
    }
}

bool ControlSocket::streamsAreDrained() {
    return std::ranges::none_of(clients_.children(),
                                [](QObject* client) { return static_cast<Client*>(client)->feedStream(); });
}

void ControlSocket::serve(Client* client) {
    if (client->feed) {
        if (client->bytesAvailable() > 0) {
            client->skip(client->bytesAvailable());
        }
        client->feedStream();
        return;
    }
    // A client that does not read its answers gets no more, and its requests wait in its socket.
    if (client->awaitingAnswer || client->bytesToWrite() > 0) {
        return;
    }
    // Taken as it comes: asking whether a long line is whole would search it from its start each time.
    if (client->bytesAvailable() > 0) {
        client->request += client->readLine();
    }
    if (std::cmp_greater(client->request.size(), longestControlLine)) {
        client->abort();
        return;
    }
    if (!client->request.endsWith('\n')) {
        return;
    }
    client->awaitingAnswer = true;
    const Answer answer(client);
    try {
        handle_(std::exchange(client->request, {}), answer);
    } catch (const std::exception&) {
        answer(std::current_exception(), {});
    }
}

} // namespace signalbox
