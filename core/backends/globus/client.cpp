#include "core/backends/globus/client.h"

#include "core/backends/scripts/exits.h"

#include <QEventLoop>
#include <QHostAddress>
#include <QJsonArray>
#include <QJsonDocument>
#include <QNetworkProxy>
#include <QNetworkReply>
#include <QRandomGenerator>
#include <QTimer>

#include <fmt/format.h>

#include <deque>
#include <mutex>

namespace signalbox::globus {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

constexpr const char* idVariable = "GLOBUS_COMPUTE_CLIENT_ID";
constexpr const char* secretVariable = "GLOBUS_COMPUTE_CLIENT_SECRET";

struct ApiRow {
    const char* variable;
    const char* address;
    const char* scope;
    const char* resourceServer;
    const char* tokenVariable;
    /// No more requests than this go in one window. That is longer than the service's own, for jitter.
    std::size_t mostRequests;
    milliseconds window;
};

constexpr std::array<ApiRow, 3> apis{{
    {"SIGNALBOX_GLOBUS_AUTH_URL", "https://auth.globus.org"},
    {"SIGNALBOX_GLOBUS_COMPUTE_URL", "https://compute.api.globus.org",
     "https://auth.globus.org/scopes/facd7ccc-c5f4-42aa-916b-a0e270e2c2a9/all", "funcx_service",
     "SIGNALBOX_GLOBUS_COMPUTE_TOKEN", 20, 11s},
    {"SIGNALBOX_GLOBUS_TRANSFER_URL", "https://transfer.api.globus.org",
     "urn:globus:auth:scope:transfer.api.globus.org:all", "transfer.api.globus.org", "SIGNALBOX_GLOBUS_TRANSFER_TOKEN",
     20, 2s},
}};

const ApiRow& rowOf(Api api) {
    return apis[std::to_underlying(api)];
}

QString addressOf(const ApiRow& api) {
    return qEnvironmentVariableIsEmpty(api.variable) ? api.address : qEnvironmentVariable(api.variable);
}

bool isOnLoopback(const QUrl& url) {
    return QHostAddress(url.host()).isLoopback();
}

/// Reserves a place for a request under the rate limit, and returns how long it must wait. Compute allows 20 in 10 s,
/// and Transfer 20 a second.
milliseconds bookRequest(Api api) {
    const std::size_t most = rowOf(api).mostRequests;
    static std::mutex mutex;
    static std::map<std::pair<Api, QString>, std::deque<std::chrono::steady_clock::time_point>> bookings;
    const std::scoped_lock lock(mutex);
    const auto now = std::chrono::steady_clock::now();
    auto& booked = bookings[{api, addressOf(rowOf(api))}];
    booked.push_back(booked.size() < most ? now : std::max(now, booked.front() + rowOf(api).window));
    if (booked.size() > most) {
        booked.pop_front();
    }
    return std::chrono::ceil<milliseconds>(booked.back() - now);
}

/// If a connection closes before the answer, Qt sends the request again, even a POST, unless it cannot rewind the body.
class ReadOnce final : public QIODevice {
public:
    ReadOnce(QByteArray content, QObject* parent) : QIODevice(parent), rest_(std::move(content)) {
        QIODevice::open(ReadOnly | Unbuffered);
    }

    [[nodiscard]] bool isSequential() const override { return true; }
    [[nodiscard]] qint64 bytesAvailable() const override { return rest_.size(); }
    bool reset() override { return !touched_; }

private:
    qint64 readData(char* data, qint64 most) override {
        if (rest_.isEmpty()) {
            return -1;
        }
        const qint64 count = std::min<qint64>(most, rest_.size());
        std::copy_n(rest_.constData(), count, data);
        rest_.remove(0, count);
        touched_ = true;
        return count;
    }
    qint64 writeData(const char* /*data*/, qint64 /*size*/) override { return -1; }

    QByteArray rest_;
    bool touched_ = false;
};

/// The error text of a reply. Auth, Compute and Transfer each put it in different fields.
QString errorTextIn(const QJsonObject& body) {
    QStringList parts;
    for (const char* field : {"code", "error", "error_description", "reason", "message", "detail"}) {
        const QJsonValue value = body[QLatin1String(field)];
        for (const auto& item : value.isArray() ? value.toArray() : QJsonArray{value}) {
            parts.append(item.isObject() ? item[u"msg"].toString() : item.toString());
        }
    }
    parts.removeAll(QString());
    parts.removeDuplicates();
    return parts.join(": ").simplified();
}

Reply replyFrom(QNetworkReply& answer) {
    Reply reply{.status = answer.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt()};
    const QJsonDocument document = QJsonDocument::fromJson(answer.isOpen() ? answer.readAll() : QByteArray());
    reply.body = document.object();
    const std::string host = answer.url().host().toStdString();
    const QNetworkReply::NetworkError error = answer.error();
    if (reply.status >= 300) {
        const QString code = reply.code();
        reply.error = fmt::format("{} answered {} {}", host, reply.status, errorTextIn(reply.body).toStdString());
        reply.uncertain = reply.status >= 500 && (reply.status != 503 || !answer.hasRawHeader("Retry-After"));
        reply.transient = (reply.status == 429 || (reply.status >= 500 && reply.status != 501)) &&
                          !code.contains(u"ExternalError") && !code.contains(u"EndpointError");
    } else if (error != QNetworkReply::NoError || !document.isObject()) {
        reply.error = fmt::format("no answer from {}: {}", host,
                                  error == QNetworkReply::NoError ? "not JSON" : answer.errorString().toStdString());
        reply.transient = true;
        reply.uncertain = error != QNetworkReply::ConnectionRefusedError && error != QNetworkReply::HostNotFoundError &&
                          error != QNetworkReply::SslHandshakeFailedError;
    }
    return reply;
}

milliseconds pauseAfter(const QNetworkReply& answer, int tries) {
    bool given = false;
    const int seconds = answer.rawHeader("Retry-After").toInt(&given);
    if (given) {
        return std::chrono::seconds(std::clamp(seconds, 0, 60));
    }
    return std::min<milliseconds>(milliseconds(QRandomGenerator::global()->bounded(250, 750) << tries), 10s);
}

} // namespace

bool hasUserToken(Api api) {
    return api != Api::Auth && !qEnvironmentVariableIsEmpty(rowOf(api).tokenVariable);
}

std::string whyNoLogin(Api api) {
    if (!hasUserToken(api) &&
        (qEnvironmentVariableIsEmpty(idVariable) || qEnvironmentVariableIsEmpty(secretVariable))) {
        return fmt::format("There is no Globus login. Set {} and {} in the environment, or {} to your access token.",
                           idVariable, secretVariable, rowOf(api).tokenVariable);
    }
    for (const ApiRow& row : apis) {
        if (const QUrl url(addressOf(row));
            url.scheme() != u"https" && !(url.scheme() == u"http" && isOnLoopback(url))) {
            return fmt::format("{} would send secrets unencrypted. Give an https address, or unset it.", row.variable);
        }
    }
    return {};
}

std::string whyHalted(const Reply& reply) {
    return fmt::format("Globus refuses the login: {}. Set a new one.", reply.error);
}

Client::Client() : id_(qgetenv(idVariable)), secret_(qgetenv(secretVariable)) {
    for (const Api api : {Api::Compute, Api::Transfer}) {
        if (hasUserToken(api)) {
            tokens_[api] = {qgetenv(rowOf(api).tokenVariable).trimmed(), QDeadlineTimer::Forever};
        }
    }
}

void Client::send(Request request, Done done) {
    begin({std::move(request), std::move(done)});
}

Reply Client::await(Request request) {
    QEventLoop loop;
    Reply result;
    send(std::move(request), [&](const Reply& reply) {
        result = reply;
        loop.quit();
    });
    loop.exec();
    return result;
}

void Client::begin(Call call) {
    const Api api = call.request.api;
    if (api == Api::Auth) {
        transmit(call, "grant_type=client_credentials&scope=" +
                           QUrl::toPercentEncoding(call.request.body->value(u"scope").toString()));
    } else if (const std::string why = whyNoLogin(api); !why.empty()) {
        QTimer::singleShot(0, &network_, [why, done = call.done] { done({.error = why}); });
    } else if (tokens_[api].renewal.hasExpired() || !std::ranges::includes(tokens_[api].consents, call.consents)) {
        awaitingLogin_[api].push_back(std::move(call));
        if (awaitingLogin_[api].size() == 1) {
            logIn(api);
        }
    } else {
        QTimer::singleShot(bookRequest(api), Qt::PreciseTimer, &network_, [this, call = std::move(call)] {
            transmit(call, QJsonDocument(call.request.body.value_or(QJsonObject())).toJson(QJsonDocument::Compact));
        });
    }
}

void Client::logIn(Api api) {
    // One service at a time, so that a client that may not use Transfer can still compute.
    const Call& first = awaitingLogin_[api].front();
    std::set<QString> consents = tokens_[api].consents;
    consents.insert(first.consents.begin(), first.consents.end());
    const QString scope = consents.empty() ? rowOf(api).scope : QStringList(consents.begin(), consents.end()).join(' ');
    const Request request{Api::Auth, "/v2/oauth2/token", QJsonObject{{"scope", scope}}, false, first.request.retries};
    send(request, [this, api, consents, asked = first.consents](const Reply& reply) {
        QJsonArray offered = reply.body[u"other_tokens"].toArray();
        offered.append(reply.body);
        bool granted = false;
        for (const auto& token : std::as_const(offered)) {
            if (token[u"resource_server"].toString() == QLatin1String(rowOf(api).resourceServer)) {
                const int life = std::max(token[u"expires_in"].toInt(), 2);
                tokens_[api] = {token[u"access_token"].toString().toUtf8(),
                                QDeadlineTimer(std::chrono::seconds(std::max(life - 60, life / 2))), consents};
                granted = true;
            }
        }
        for (Call& call : std::exchange(awaitingLogin_[api], {})) {
            // A consent that is refused is no reason to fail the calls that do not need it.
            if (granted || call.consents != asked) {
                begin(std::move(call));
            } else {
                call.done({.error = "the login failed: " + (reply.ok() ? "no token was given" : reply.error),
                           .transient = reply.transient});
            }
        }
    });
}

void Client::transmit(Call call, const QByteArray& content) {
    const Request& request = call.request;
    const bool login = request.api == Api::Auth;
    QNetworkRequest http(QUrl(addressOf(rowOf(request.api)) + request.path));
    http.setRawHeader("Authorization",
                      login ? "Basic " + (id_ + ':' + secret_).toBase64() : "Bearer " + tokens_[request.api].text);
    http.setHeader(QNetworkRequest::UserAgentHeader, "signalbox");
    http.setAttribute(QNetworkRequest::RedirectPolicyAttribute, QNetworkRequest::ManualRedirectPolicy);
    http.setAttribute(QNetworkRequest::Http2AllowedAttribute, false);
    http.setTransferTimeout(60'000);
    if (request.body) {
        http.setHeader(QNetworkRequest::ContentTypeHeader,
                       login ? "application/x-www-form-urlencoded" : "application/json");
        http.setHeader(QNetworkRequest::ContentLengthHeader, content.size());
    }
    // A kept connection may have gone stale, and its failure could not be told from a lost answer.
    QNetworkAccessManager* manager = request.once ? new QNetworkAccessManager(&network_) : &network_;
    manager->setProxy(isOnLoopback(http.url()) ? QNetworkProxy::NoProxy : QNetworkProxy::DefaultProxy);
    QNetworkReply* answer = nullptr;
    if (request.once) {
        http.setAttribute(QNetworkRequest::DoNotBufferUploadDataAttribute, true);
        answer = manager->post(http, new ReadOnce(content, manager));
    } else {
        answer = request.body ? manager->post(http, content) : manager->get(http);
    }
    QObject::connect(answer, &QNetworkReply::finished, &network_, [this, answer, manager, call = std::move(call)] {
        (manager == &network_ ? static_cast<QObject*>(answer) : manager)->deleteLater();
        handle(call, *answer);
    });
}

void Client::handle(Call call, QNetworkReply& answer) {
    Reply reply = replyFrom(answer);
    const Request& request = call.request;
    const bool wantsConsent = reply.code() == u"ConsentRequired" && addConsents(call, reply);
    if (hasUserToken(request.api) && reply.status == 401) {
        call.done({.status = reply.status,
                   .error = fmt::format("the token in {} has expired or is wrong", rowOf(request.api).tokenVariable),
                   .transient = true,
                   .tokenExpired = true});
    } else if (hasUserToken(request.api) && wantsConsent) {
        reply.error = withoutSecrets(QByteArray::fromStdString(fmt::format("the token in {} lacks the scope ",
                                                                           rowOf(request.api).tokenVariable)) +
                                     QStringList(call.consents.begin(), call.consents.end()).join(' ').toUtf8());
        call.done(reply);
    } else if (wantsConsent) {
        begin(std::move(call));
    } else if (reply.status == 401 && request.api != Api::Auth && !std::exchange(call.renewed, true)) {
        tokens_[request.api].renewal = {};
        begin(std::move(call));
    } else if (reply.transient && !(request.once && reply.uncertain) && call.tries < request.retries) {
        const milliseconds pause = pauseAfter(answer, call.tries++);
        QTimer::singleShot(pause, Qt::PreciseTimer, &network_, [this, call = std::move(call)] { begin(call); });
    } else {
        reply.error = withoutSecrets(QByteArray::fromStdString(reply.error));
        call.done(reply);
    }
}

bool Client::addConsents(Call& call, const Reply& reply) {
    constexpr std::size_t mostConsents = 8;
    const std::size_t before = call.consents.size();
    for (const auto& scope : reply.body[u"required_scopes"].toArray()) {
        // Only for the service that asks, which is the one that will get the token.
        if (call.request.api != Api::Auth && before < mostConsents &&
            scope.toString().startsWith(QLatin1String(rowOf(call.request.api).scope))) {
            call.consents.insert(scope.toString());
        }
    }
    return call.consents.size() > before;
}

std::string Client::withoutSecrets(QByteArray text) const {
    QByteArrayList secrets{secret_, (id_ + ':' + secret_).toBase64()};
    for (const auto& [api, token] : tokens_) {
        secrets.append(token.text);
    }
    secrets.removeAll(QByteArray());
    for (const QByteArray& secret : std::as_const(secrets)) {
        text.replace(secret, "[hidden]");
    }
    return lastLine(text.toStdString());
}

} // namespace signalbox::globus
