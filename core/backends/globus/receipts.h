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
/// forgets their results, so only this tells a later console what became of a job. Jobs go by their marks.
class Receipts {
public:
    struct Ending {
        Exited how;
        QJsonArray outputs;
    };

    explicit Receipts(const std::filesystem::path& file);

    // Each is on disk when it returns true, and in memory in any case.
    bool noteGroup(const QString& group) { return append({{"group", group}}); }
    /// Before a submission.
    bool noteSending(const QStringList& marks) { return append({{"sending", QJsonArray::fromStringList(marks)}}); }
    /// The ids of those that were being sent, or none if the service does not have them.
    bool noteSent(const QStringList& ids, bool ordered);
    bool noteEnding(const QString& mark, const Ending& ending);

    [[nodiscard]] const QString& group() const { return group_; }
    /// Those of a submission whose answer never came.
    [[nodiscard]] const QStringList& sending() const { return sending_; }
    [[nodiscard]] bool knows(const QString& id) const { return known_.contains(id); }
    /// The tasks of which one is this job: just one, unless its submission was found again without its answer.
    [[nodiscard]] QStringList candidates(const QString& mark) const;
    [[nodiscard]] const Ending* ending(const QString& mark) const;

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
