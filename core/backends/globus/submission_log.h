#pragma once

#include "core/backends/byte_strings.h"
#include "core/model/executor.h"

#include <QJsonArray>
#include <QJsonObject>

#include <filesystem>
#include <map>
#include <set>

namespace signalbox::globus {

/// What was sent to one endpoint and what came back, on disk as lines of JSON. The service chooses the ids of tasks and
/// forgets their results, so only this tells a later console what became of a job. Jobs are named by jobKey().
class SubmissionLog {
public:
    struct Ending {
        Exited how;
        QJsonArray outputs;
    };

    explicit SubmissionLog(const std::filesystem::path& file);

    // Each is on disk when it returns true, and in memory in any case.
    bool noteGroup(const QString& group) { return append({{"group", group}}); }
    /// Before a submission.
    bool noteSending(const QStringList& keys) { return append({{"sending", QJsonArray::fromStringList(keys)}}); }
    /// After a submission: the ids of its tasks, or none if the service does not have them.
    bool noteSent(const QStringList& ids, bool ordered);
    bool noteEnding(const QString& key, const Ending& ending);

    [[nodiscard]] const QString& group() const { return group_; }
    /// The jobs of a submission that has not been answered.
    [[nodiscard]] const QStringList& sending() const { return sending_; }
    [[nodiscard]] bool knows(const QString& id) const { return known_.contains(id); }
    /// The ids of the service's tasks that may be this job. There is just one, unless the answer to its submission was
    /// lost and the tasks were found in the group, in unknown order.
    [[nodiscard]] QStringList candidates(const QString& key) const;
    [[nodiscard]] const Ending* ending(const QString& key) const;

private:
    bool append(const QJsonObject& line);
    void apply(const QJsonObject& line);

    FileAtPath file_;
    QString group_;
    QStringList sending_;
    std::set<QString> known_;
    std::map<QString, QStringList> candidates_;
    std::map<QString, Ending> endings_;
};

} // namespace signalbox::globus
