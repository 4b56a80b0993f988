#pragma once

#include "core/model/units.h"

#include <QDeadlineTimer>
#include <QJsonObject>
#include <QNetworkAccessManager>

#include <functional>
#include <map>

namespace signalbox::globus {

enum class Api : std::uint8_t { Auth, Compute, Transfer };

struct Request {
    Api api = Api::Compute;
    QString path;
    std::optional<QJsonObject> body; ///< Makes it a POST.
    /// It has an effect and no key by which the service would know a repeat, so it is sent again only if it is certain
    /// that the service did not act on it.
    bool once = false;
    int retries = 5;
};

struct Reply {
    int status = 0; ///< Of HTTP; 0 without an answer.
    QJsonObject body;
    std::string error;      ///< Empty on success. It holds no secret.
    bool passing = false;   ///< The same request may succeed later.
    bool uncertain = false; ///< The service may have acted on it.

    [[nodiscard]] bool ok() const { return error.empty(); }
};

/// A sentence or two on what the environment lacks for a login; empty if nothing.
std::string whyNoLogin();

/// Speaks to Globus as the client that the environment names. It logs in when it must, keeps to the rate limit together
/// with all others of this process, and retries what may be retried.
///
/// The services' addresses, too, come only from the environment: a scenario must not be able to send a secret
/// elsewhere.
class Client {
public:
    using Done = std::function<void(const Reply&)>;

    Client();

    /// Calls `done` from the event loop, unless the client is destroyed first.
    void send(Request request, Done done);
    /// Blocks.
    Reply await(Request request);

private:
    struct Token {
        QByteArray text;
        QDeadlineTimer renewal;
    };
    struct Call {
        Request request;
        Done done;
        int tries = 0;
        bool renewed = false;
    };

    void begin(Call call);
    void logIn(Api api);
    void transmit(Call call, const QByteArray& content);
    void handle(Call call, QNetworkReply& answer);
    [[nodiscard]] std::string withoutSecrets(QByteArray text) const;

    QByteArray id_;
    QByteArray secret_;
    std::map<Api, Token> tokens_;
    std::map<Api, std::vector<Call>> awaitingLogin_;
    QNetworkAccessManager network_;
};

} // namespace signalbox::globus
