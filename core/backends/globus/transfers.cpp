#include "core/backends/globus/transfers.h"

#include "core/backends/exits.h"
#include "core/backends/workplace.h"

#include <QDateTime>
#include <QTimer>

#include <fmt/format.h>

namespace signalbox::globus {
namespace {

namespace fs = std::filesystem;

QJsonObject transferItem(const fs::path& from, const fs::path& to, bool folder) {
    // To Transfer, the home folder is "/~".
    const auto written = [](const fs::path& path) { return QString::fromStdString("/" / path); };
    return {{"DATA_TYPE", "transfer_item"},
            {"source_path", written(from)},
            {"destination_path", written(to)},
            {"recursive", folder}};
}

/// Nothing if a file was skipped, which says nothing of the link.
std::optional<TransferSample> sampleOf(const QJsonObject& task, Duration seen) {
    const Bytes size(task[u"bytes_transferred"].toInteger());
    if (task[u"files_skipped"].toInteger() > 0 || size <= Bytes()) {
        return std::nullopt;
    }
    const auto time = [&](QStringView field) { return QDateTime::fromString(task[field].toString(), Qt::ISODate); };
    // The service's times are finer than our polls of a long transfer, but in whole seconds.
    const Duration told = std::chrono::milliseconds(time(u"request_time").msecsTo(time(u"completion_time")));
    return TransferSample{size, told > std::chrono::seconds(5) ? told : seen};
}

} // namespace

const Endpoint* Transfers::doorTo(const std::string& site) const {
    for (const EndpointInfo& endpoint : context_.listener.catalog().endpoints()) {
        // A Globus endpoint that names no site is not on this computer for all that.
        if (endpoint.site == site && !endpoint.access.collection.empty() &&
            (!site.empty() || !needsStaging(endpoint, context_.place.startFolder))) {
            return &endpoint;
        }
    }
    return nullptr;
}

QString Transfers::collectionAt(const std::string& site) const {
    if (const Endpoint* door = doorTo(site)) {
        return QString::fromStdString(door->access.collection);
    }
    return site.empty() ? qEnvironmentVariable(localCollectionVariable) : QString();
}

void Transfers::stage(const std::vector<FileRef>& files, SyncLevel level, const std::function<void(Staged)>& done) {
    const fs::path& start = context_.place.startFolder;
    const auto versionOf = [](const FileRef& file) {
        return std::tuple(file.site, file.path, file.size, file.modified, file.checksum);
    };
    std::map<std::string, std::pair<QJsonArray, std::vector<FileRef>>> bySite;
    for (const FileRef& file : files) {
        if (liesInPlace(file, context_.endpoint, start) || present_.contains(versionOf(file))) {
            continue;
        }
        const FileOrigin origin = originOf(file, start);
        const Endpoint* door = doorTo(file.site);
        const fs::path from =
            fs::path(origin.root.empty() && door != nullptr ? workFolder(*door, start) : origin.root) / origin.relative;
        std::error_code unknown;
        bySite[file.site].first.append(
            transferItem(from, fs::path(workFolder(context_.endpoint, start)) / origin.relative,
                         file.site.empty() ? fs::is_directory(from, unknown) : file.path.ends_with('/')));
        bySite[file.site].second.push_back(file);
    }
    if (bySite.empty()) {
        done({});
        return;
    }
    const auto tally = std::make_shared<std::pair<std::size_t, Staged>>(bySite.size(), Staged());
    for (const auto& [site, batch] : bySite) {
        transfer(collectionAt(site), QString::fromStdString(context_.endpoint.access.collection), batch.first, level,
                 [=, this, copied = batch.second](const Staged& one) {
                     auto& [left, all] = *tally;
                     for (const FileRef& file : one.error.empty() ? copied : std::vector<FileRef>()) {
                         present_.insert(versionOf(file));
                     }
                     all = all.error.empty() ? one : all;
                     if (--left == 0) {
                         done(all);
                     }
                 });
    }
}

void Transfers::fetch(const QJsonArray& outputs, const FetchDone& done) {
    const fs::path& start = context_.place.startFolder;
    if (!needsStaging(context_.endpoint, start)) {
        done(std::nullopt);
        return;
    }
    QJsonArray items;
    for (const auto& output : outputs) {
        const fs::path path = fs::path(output[u"path"].toString().toStdString()).lexically_normal();
        fs::path here = start;
        // The far side chose the name, and must not choose a place outside the start folder.
        for (const fs::path& part : path.relative_path()) {
            here /= part == ".." ? "" : part;
        }
        items.append(transferItem(workFolder(context_.endpoint, start) / path, here, output[u"folder"].toBool()));
    }
    transfer(QString::fromStdString(context_.endpoint.access.collection), collectionAt(""), items, std::nullopt,
             [done](const Staged& staged) {
                 done(staged.error.empty()
                          ? std::nullopt
                          : std::optional(FetchFailure{Exit::TransferFailed,
                                                       "its outputs could not be fetched: " + staged.error}));
             });
}

void Transfers::transfer(const QString& from, const QString& to, const QJsonArray& items,
                         std::optional<SyncLevel> level, const Finished& done) {
    if (from.isEmpty() || to.isEmpty()) {
        done({.error = fmt::format("Globus Transfer needs a collection at each end: `collection` for an endpoint, and "
                                   "{} for this computer",
                                   localCollectionVariable)});
        return;
    }
    QJsonObject body{{"DATA_TYPE", "transfer"},      {"source_endpoint", from},   {"destination_endpoint", to},
                     {"label", "Signalbox"},         {"verify_checksum", true},   {"preserve_timestamp", true},
                     {"notify_on_succeeded", false}, {"notify_on_failed", false}, {"DATA", items}};
    if (level) {
        body["sync_level"] = std::to_underlying(*level);
    }
    const Time began = context_.listener.now();
    client_.send({Api::Transfer, "/v0.10/submission_id"}, [=, this](const Reply& key) mutable {
        if (!key.ok()) {
            done({.error = key.error});
            return;
        }
        // With the same key, a repeated request is answered as a duplicate of the first.
        body["submission_id"] = key.body[u"value"];
        client_.send({Api::Transfer, "/v0.10/transfer", body}, [=, this](const Reply& reply) {
            reply.ok() ? follow(reply.body[u"task_id"].toString(), began, context_.listener.now(), done)
                       : done({.error = reply.error});
        });
    });
}

void Transfers::follow(const QString& task, Time began, Time lastSound, const Finished& done) {
    const QString path = "/v0.10/task/" + QString(QUrl::toPercentEncoding(task));
    const auto answered = [=, this](const Reply& reply) {
        const Time now = context_.listener.now();
        const QString status = reply.body[u"status"].toString();
        const QString nice = reply.body[u"nice_status"].toString();
        // Transfer keeps retrying a missing file or a refusal for days, and stays ACTIVE.
        const bool sound = status == u"ACTIVE" && (nice.isEmpty() || nice == u"OK" || nice == u"Queued");
        const bool hopeless =
            nice == u"FILE_NOT_FOUND" || nice == u"PERMISSION_DENIED" || (!reply.ok() && !reply.passing);
        if (status == u"SUCCEEDED") {
            done({.measured = sampleOf(reply.body, now - began)});
        } else if (status == u"FAILED" || hopeless || (!sound && now - lastSound > context_.place.heartbeatTimeout)) {
            if (status != u"FAILED") {
                client_.send({Api::Transfer, path + "/cancel", QJsonObject()}, [](const Reply&) {});
            }
            const QString why = reply.body[u"fatal_error"][u"description"].toString(nice.isEmpty() ? status : nice);
            done({.error = reply.ok() ? lastLine(("Globus Transfer stopped: " + why).toStdString()) : reply.error});
        } else {
            follow(task, began, sound ? now : lastSound, done);
        }
    };
    const Duration pause =
        std::clamp<Duration>((context_.listener.now() - began) / 10, std::chrono::seconds(1), std::chrono::seconds(15));
    QTimer::singleShot(std::chrono::ceil<std::chrono::milliseconds>(pause), Qt::PreciseTimer, &owner_,
                       [=, this] { client_.send({Api::Transfer, path}, answered); });
}

} // namespace signalbox::globus
