#pragma once

#include "core/model/units.h"

#include <QDeadlineTimer>
#include <QJsonObject>
#include <QNetworkAccessManager>

#include <functional>
#include <map>
#include <set>

namespace signalbox::globus {

enum class Api : std::uint8_t { Auth, Compute, Transfer };

struct Request {
    Api api = Api::Compute;
    QString path;
    std::optional<QJsonObject> body; ///< Makes it a POST.
    /// The service would act on a repeat of it too, so it is sent again only if it is certain that the first did not
    /// arrive.
    bool once = false;
    int retries = 5;
};

struct Reply {
    int status = 0; ///< Of HTTP; 0 without an answer.
    QJsonObject body;
    std::string error;         ///< Empty on success. It holds no secret.
    bool transient = false;    ///< The same request may succeed later.
    bool uncertain = false;    ///< The service may have acted on it.
    bool tokenExpired = false; ///< The user's token is refused, and only the user can give another.

    [[nodiscard]] bool ok() const { return error.empty(); }
    [[nodiscard]] QString code() const { return body[u"code"].toString(); }
};

/// A sentence or two on what the environment lacks for a login to Compute or Transfer; empty if nothing.
std::string whyNoLogin(Api api);
/// True if the environment gives a user's access token for it, which is then used in place of the client.
bool hasUserToken(Api api);

/// For a reply with `tokenExpired`: a sentence on why the run cannot go on.
std::string whyHalted(const Reply& reply);

/// Speaks to Globus as the user or client that the environment names. It logs in when it must, keeps to the rate limit
/// together with all others of this process, and retries what may be retried.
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
        std::set<QString> consents; ///< The further scopes that it was asked for with.
    };
    struct Call {
        Request request;
        Done done;
        int tries = 0;
        bool renewed = false;
        std::set<QString> consents; ///< The scopes that the service has demanded for this call.
    };

    void begin(Call call);
    void logIn(Api api);
    void transmit(Call call, const QByteArray& content);
    void handle(Call call, QNetworkReply& answer);
    /// Notes the scopes that a ConsentRequired asks for. False if none is new to this call.
    static bool addConsents(Call& call, const Reply& reply);
    [[nodiscard]] std::string withoutSecrets(QByteArray text) const;

    QByteArray id_;
    QByteArray secret_;
    std::map<Api, Token> tokens_;
    std::map<Api, std::vector<Call>> awaitingLogin_;
    QNetworkAccessManager network_;
};

} // namespace signalbox::globus
