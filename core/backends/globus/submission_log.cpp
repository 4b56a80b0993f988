#include "core/backends/globus/submission_log.h"

#include <QJsonDocument>

#include <unistd.h>

namespace signalbox::globus {

SubmissionLog::SubmissionLog(const std::filesystem::path& file) : file_(file) {
    if (file_.open(QIODevice::ReadOnly)) {
        while (!file_.atEnd()) {
            apply(QJsonDocument::fromJson(file_.readLine()).object());
        }
        file_.close();
    }
}

bool SubmissionLog::noteSent(const QStringList& ids, bool ordered) {
    return append({{"sent", QJsonArray::fromStringList(ids)}, {"ordered", ordered}});
}

bool SubmissionLog::noteEnding(const QString& key, const Ending& ending) {
    const Exited& how = ending.how;
    return append({{"ended", key},
                   {"exit", std::to_underlying(how.exit)},
                   {"code", how.exitCode ? QJsonValue(*how.exitCode) : QJsonValue()},
                   {"seconds", toSeconds(how.runTime)},
                   {"message", QString::fromStdString(how.message)},
                   {"outputs", ending.outputs}});
}

QStringList SubmissionLog::candidates(const QString& key) const {
    const auto found = candidates_.find(key);
    return found == candidates_.end() ? QStringList() : found->second;
}

const SubmissionLog::Ending* SubmissionLog::ending(const QString& key) const {
    const auto found = endings_.find(key);
    return found == endings_.end() ? nullptr : &found->second;
}

bool SubmissionLog::append(const QJsonObject& line) {
    apply(line);
    // The line break comes first, to cut off whatever a crash or a full disk left of the line before.
    const QByteArray text = '\n' + QJsonDocument(line).toJson(QJsonDocument::Compact);
    return (file_.isOpen() || file_.open(QIODevice::Append | QIODevice::Unbuffered)) &&
           file_.write(text) == text.size() && ::fdatasync(file_.handle()) == 0;
}

void SubmissionLog::apply(const QJsonObject& line) {
    if (line.contains(u"group")) {
        group_ = line[u"group"].toString();
    } else if (line.contains(u"sending")) {
        sending_ = line[u"sending"].toVariant().toStringList();
    } else if (line.contains(u"sent")) {
        const QStringList ids = line[u"sent"].toVariant().toStringList();
        known_.insert(ids.begin(), ids.end());
        for (qsizetype index = 0; index < sending_.size(); ++index) {
            candidates_[sending_[index]] = line[u"ordered"].toBool() ? ids.mid(index, 1) : ids;
        }
        sending_.clear();
    } else if (line.contains(u"ended")) {
        const QJsonValue code = line[u"code"];
        const int exit = std::clamp<int>(line[u"exit"].toInt(), 0, std::to_underlying(Exit::Withdrawn));
        candidates_.erase(line[u"ended"].toString());
        endings_[line[u"ended"].toString()] = {
            {.exit = static_cast<Exit>(exit),
             .exitCode = code.isDouble() ? std::optional(code.toInt()) : std::nullopt,
             .runTime = fromSeconds(std::max(line[u"seconds"].toDouble(), 0.0)),
             .message = line[u"message"].toString().toStdString()},
            line[u"outputs"].toArray()};
    }
}

} // namespace signalbox::globus
