#include "core/backends/globus/transfer_queue.h"

#include "core/backends/scripts/exits.h"

#include <QDateTime>
#include <QJsonArray>

#include <fmt/format.h>

namespace signalbox::globus {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t mostActiveTransfers = 3;
constexpr std::size_t mostMergedItems = 5000;

/// Nothing if a file was skipped, which says nothing of the link.
std::optional<TransferSample> sampleOf(const QJsonObject& task, Duration seen) {
    const Bytes size(task[u"bytes_transferred"].toInteger());
    if (task[u"files_skipped"].toInteger() > 0 || size <= Bytes()) {
        return std::nullopt;
    }
    const auto time = [&](QStringView field) { return QDateTime::fromString(task[field].toString(), Qt::ISODate); };
    // The service's times are finer than our polls of a long transfer, but in whole seconds.
    const Duration told = std::chrono::milliseconds(time(u"request_time").msecsTo(time(u"completion_time")));
    return TransferSample{size, told > 5s ? told : seen};
}

QJsonObject transferDocument(const TransferQueue::Route& route, const TransferQueue::Items& items) {
    QJsonArray data;
    for (const auto& [destination, source] : items) {
        data.append(QJsonObject{{"DATA_TYPE", "transfer_item"},
                                {"source_path", source.path},
                                {"destination_path", destination},
                                {"recursive", source.folder}});
    }
    QJsonObject body{
        {"DATA_TYPE", "transfer"},      {"source_endpoint", route.from}, {"destination_endpoint", route.to},
        {"label", "Signalbox"},         {"verify_checksum", true},       {"preserve_timestamp", true},
        {"notify_on_succeeded", false}, {"notify_on_failed", false},     {"DATA", data}};
    if (route.level) {
        body["sync_level"] = std::to_underlying(*route.level);
    }
    return body;
}

} // namespace

TransferQueue::TransferQueue(const BackendContext& context, Client& client) : context_(context), client_(client) {
    gathering_.setSingleShot(true);
    gathering_.callOnTimeout([this] { dispatch(); });
}

void TransferQueue::add(Route route, Items items, StagingDone done) {
    waiting_.push_back({.route = std::move(route), .copies = {{items, std::move(done)}}});
    waiting_.back().items = std::move(items);
    if (!gathering_.isActive()) {
        gathering_.start(50ms);
    }
}

void TransferQueue::dispatch() {
    for (auto next = waiting_.begin(); next != waiting_.end() && active_.size() < mostActiveTransfers;) {
        if (isBeingWritten(*next)) {
            ++next;
            continue;
        }
        for (auto other = std::next(next); other != waiting_.end();) {
            other = !isBeingWritten(*other) && merge(*next, *other) ? waiting_.erase(other) : std::next(other);
        }
        const auto batch = next++;
        active_.splice(active_.end(), waiting_, batch);
        submit(batch);
    }
}

bool TransferQueue::isBeingWritten(const Batch& batch) const {
    return std::ranges::any_of(active_, [&](const Batch& active) {
        return active.route.to == batch.route.to &&
               std::ranges::any_of(batch.items, [&](const auto& item) { return active.items.contains(item.first); });
    });
}

bool TransferQueue::merge(Batch& batch, Batch& other) {
    const auto clashes = [&](const auto& item) {
        const auto same = batch.items.find(item.first);
        return same != batch.items.end() && same->second != item.second;
    };
    if (!batch.open || !other.open || batch.route != other.route ||
        batch.items.size() + other.items.size() > mostMergedItems || std::ranges::any_of(other.items, clashes)) {
        return false;
    }
    batch.items.merge(other.items);
    std::ranges::move(other.copies, std::back_inserter(batch.copies));
    return true;
}

void TransferQueue::submit(BatchRef batch, Duration lastPause) {
    batch->began = context_.now();
    const auto answered = [=, this](const Reply& reply) {
        if (reply.ok()) {
            follow(batch, reply.body[u"task_id"].toString(), context_.now());
        } else if (reply.status == 409 && reply.code().contains(u"Conflict")) {
            // The user has too many tasks pending, or an earlier console's is copying the same files.
            if (lastPause == Duration{}) {
                context_.note(LogLevel::Warning,
                              fmt::format("Files wait for other transfers to end ({}).", reply.error));
            }
            const Duration pause = std::clamp<Duration>(lastPause * 2, 1s, 1min);
            later(pause, [=, this] { submit(batch, pause); });
        } else {
            fail(batch, reply.error, reply.status == 400 && reply.code() != u"ConsentRequired");
        }
    };
    send({Api::Transfer, "/v0.10/submission_id"}, [=, this](const Reply& key) {
        if (!key.ok()) {
            fail(batch, key.error, false);
            return;
        }
        // With the same key, a repeated request is answered as a duplicate of the first.
        QJsonObject body = transferDocument(batch->route, batch->items);
        body["submission_id"] = key.body[u"value"];
        send({Api::Transfer, "/v0.10/transfer", body}, answered);
    });
}

void TransferQueue::follow(BatchRef batch, const QString& task, Time lastHealthy) {
    const QString path = "/v0.10/task/" + QString(QUrl::toPercentEncoding(task));
    const auto answered = [=, this](const Reply& reply) {
        const Time now = context_.now();
        const QString status = reply.body[u"status"].toString();
        const QString nice = reply.body[u"nice_status"].toString();
        // Transfer keeps retrying a missing file or a refusal for days, and stays ACTIVE.
        const bool healthy = status == u"ACTIVE" && (nice.isEmpty() || nice == u"OK" || nice == u"Queued");
        const bool badFile = nice == u"FILE_NOT_FOUND" || nice == u"PERMISSION_DENIED";
        const QString told = reply.body[u"fatal_error"][u"description"].toString(nice.isEmpty() ? status : nice);
        const std::string why = reply.ok() ? lastLine(("Globus Transfer stopped: " + told).toStdString()) : reply.error;
        if (status == u"SUCCEEDED") {
            finish(batch, {.measured = sampleOf(reply.body, now - batch->began)});
        } else if (status == u"FAILED") {
            fail(batch, why, reply.body[u"fatal_error"][u"code"].toString() != u"CANCELED");
        } else if (badFile || (!reply.ok() && !reply.transient) ||
                   (!healthy && now - lastHealthy > context_.place.heartbeatTimeout)) {
            send({Api::Transfer, path + "/cancel", QJsonObject()},
                 [=, this](const Reply&) { fail(batch, why, badFile); });
        } else {
            follow(batch, task, healthy ? now : lastHealthy);
        }
    };
    later(std::clamp<Duration>((context_.now() - batch->began) / 10, 1s, 15s),
          [=, this] { send({Api::Transfer, path}, answered); });
}

void TransferQueue::fail(BatchRef batch, const std::string& why, bool ofAFile) {
    if (!ofAFile || batch->copies.size() == 1 || batch->items.size() == 1) {
        finish(batch, {.error = why});
        return;
    }
    std::array halves{Batch{.route = batch->route, .open = false}, Batch{.route = batch->route, .open = false}};
    for (std::size_t index = 0; index < batch->copies.size(); ++index) {
        Batch& half = halves[2 * index / batch->copies.size()];
        const Copy& copy = half.copies.emplace_back(std::move(batch->copies[index]));
        half.items.insert(copy.items.begin(), copy.items.end());
    }
    waiting_.insert(waiting_.begin(), std::move_iterator(halves.begin()), std::move_iterator(halves.end()));
    active_.erase(batch);
    dispatch();
}

void TransferQueue::finish(BatchRef batch, FilesStaged staged) {
    const std::vector<Copy> copies = std::move(batch->copies);
    active_.erase(batch);
    for (const Copy& copy : copies) {
        copy.done(staged);
        staged.measured.reset();
    }
    dispatch();
}

void TransferQueue::send(Request request, Client::Done done) {
    client_.send(std::move(request), [this, done = std::move(done)](const Reply& reply) {
        reply.tokenExpired ? context_.listener.halt(whyHalted(reply)) : done(reply);
    });
}

void TransferQueue::later(Duration pause, const std::function<void()>& action) {
    QTimer::singleShot(std::chrono::ceil<std::chrono::milliseconds>(pause), Qt::PreciseTimer, &gathering_, action);
}

} // namespace signalbox::globus
