#include "core/live/watch/watch_server.h"

#include "core/backends/json_text.h"
#include "core/live/background.h"
#include "core/live/control/control_protocol.h"
#include "core/live/control/control_socket.h"
#include "core/live/watch/published_watch.h"
#include "core/live/watch/watch_protocol.h"

#include <QEventLoop>

namespace signalbox {
namespace {

class WatchRequests {
public:
    WatchRequests(WatchHandle& watch, const std::filesystem::path& socket)
        : watch_(watch), background_(mailbox_), mailboxReady_(mailbox_->fd(), QSocketNotifier::Read),
          socket_(socket,
                  [this](const QByteArray& line, const Answer& answer) { perform(parseControlLine(line), answer); }) {
        QObject::connect(&mailboxReady_, &QSocketNotifier::activated, &mailboxReady_, [this] { mailbox_->deliver(); });
    }
    WatchRequests(const WatchRequests&) = delete;
    WatchRequests& operator=(const WatchRequests&) = delete;

    ~WatchRequests() {
        mailbox_->close();
        for (const Answer& answer : awaitingEnd_) {
            answer({}, {});
        }
    }

private:
    using Answer = ControlSocket::Answer;

    void perform(const QJsonObject& request, const Answer& answer) {
        const QString op = request["op"].toString();
        if (op == "status") {
            answer({}, watchStatusObject(watch_, jobNamesFrom(request)));
        } else if (op == "freshness") {
            answer({}, freshnessObject(watch_.freshness(), watch_.status()));
        } else if (op == "when") {
            answerLater(watch_.when(jobRequestFrom(request)), answer, [this](const std::vector<StartOption>& options) {
                return whenObject(options, *watch_.snapshot()->cluster, watch_.freshness());
            });
        } else if (op == "what-if") {
            answerLater(watch_.tryChange(queueChangeFrom(request)), answer, clusterWhatIfObject);
        } else if (op == "rename") {
            rename(request, answer);
        } else if (op == "stop") {
            watch_.send(request::StopRun{}).get();
            awaitingEnd_.push_back(answer);
        } else {
            throw watchOnlyLooks();
        }
    }

    /// This process has the session's lock for weeks, so others cannot do it themselves.
    void rename(const QJsonObject& request, const Answer& answer) {
        const auto write = [request, status = watch_.status()] {
            const auto writer = SessionWriter::open(status.session);
            const RunNumber run = request["run"].toInt(status.info.number);
            if (request["name"].isString()) {
                writer->rename(run, textOf(request["name"]));
            }
            if (request["notes"].isString()) {
                writer->annotate(run, textOf(request["notes"]));
            }
            return QJsonObject();
        };
        answerLater(std::async(std::launch::deferred, write), answer, std::identity());
    }

    template <typename Result, typename Convert>
    void answerLater(std::future<Result> result, const Answer& answer, Convert convert) {
        background_.run([result = result.share(), convert]() -> QJsonObject { return convert(result.get()); },
                        [answer](const std::shared_future<QJsonObject>& object) {
                            try {
                                answer({}, object.get());
                            } catch (const std::exception&) {
                                answer(std::current_exception(), {});
                            }
                        });
    }

    WatchHandle& watch_;
    std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
    Background background_;
    QSocketNotifier mailboxReady_;
    std::vector<Answer> awaitingEnd_;
    ControlSocket socket_;
};

} // namespace

WatchServer::WatchServer(WatchHandle& watch, const std::filesystem::path& socket) {
    std::promise<void> listening;
    std::future<void> ready = listening.get_future();
    const auto serve = [&watch, socket](std::promise<void> started) {
        std::optional<WatchRequests> requests;
        try {
            requests.emplace(watch, socket);
        } catch (const std::exception&) {
            started.set_exception(std::current_exception());
            return;
        }
        started.set_value();
        QEventLoop().exec();
    };
    thread_.reset(QThread::create(serve, std::move(listening)));
    thread_->start();
    try {
        ready.get();
    } catch (const std::exception&) {
        thread_->wait();
        throw;
    }
}

WatchServer::~WatchServer() {
    thread_->quit();
    thread_->wait();
}

} // namespace signalbox
