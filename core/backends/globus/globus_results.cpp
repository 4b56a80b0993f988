// What the Globus back end makes of the states of its tasks.

#include "core/backends/durable_file.h"
#include "core/backends/globus/globus_backend.h"
#include "core/backends/scripts/exits.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"
#include "core/posix/posix.h"

#include <fmt/format.h>

namespace signalbox {

void GlobusBackend::pollTasks() {
    taskPoll_.recordRequest(context_.now());
    QStringList keys;
    QStringList ids;
    // With more jobs than one request holds, each poll goes on from where the last left off.
    auto job = jobs_.upper_bound(lastPolled_);
    for (std::size_t count = 0; count < jobs_.size(); ++count, ++job) {
        job = job == jobs_.end() ? jobs_.begin() : job;
        QStringList more = ids + log_.candidates(job->first);
        more.removeDuplicates();
        if (more.size() > globus::mostTasksInRequest && !ids.empty()) {
            taskPoll_.reset();
            break;
        }
        if (job->second.status == Status::Sent) {
            ids = more;
            keys.append(lastPolled_ = job->first);
        }
    }
    ask(globus::statusRequest(ids), [this, keys](const globus::Reply& reply) {
        for (const QString& key : reply.ok() ? keys : QStringList()) {
            if (jobs_.contains(key)) {
                readStatus(key, reply.body[u"results"].toObject());
            }
        }
    });
}

void GlobusBackend::readStatus(const QString& key, const QJsonObject& results) {
    Tracked& tracked = jobs_.at(key);
    const QStringList candidates = log_.candidates(key);
    bool pending = false;
    bool begun = true;
    std::optional<globus::TaskStatus> failed;
    for (const QString& id : candidates) {
        if (!results.contains(id)) {
            continue;
        }
        globus::TaskStatus status(results[id].toObject());
        if (status.result.value(u"mark").toString() == key) {
            reportResult(key, status);
            return;
        }
        pending = pending || !status.over;
        begun = begun && status.begun;
        if (status.over && status.result.isEmpty() && !(failed && failed->unknown)) {
            failed = std::move(status);
        }
    }
    const Time now = context_.now();
    tracked.missingSince = pending ? never : std::min(tracked.missingSince, now);
    if (pending && begun) {
        noteStarted(tracked);
    } else if (!pending && failed) {
        // A failed task does not return its job's key, but no other task is left that could be this job.
        reportResult(key, *failed);
    } else if (now - tracked.missingSince > context_.place.heartbeatTimeout) {
        endAll({key}, {.exit = Exit::Lost,
                       .message = "Globus Compute no longer knows the task; it keeps a result for 30 minutes"});
    }
}

void GlobusBackend::noteStarted(Tracked& tracked) {
    if (!std::exchange(tracked.started, true)) {
        context_.listener.report(WarmthChanged{context_.id, Warmth::Warm});
        context_.listener.started(tracked.job.id);
    }
}

void GlobusBackend::reportResult(const QString& key, const globus::TaskStatus& status) {
    Tracked& tracked = jobs_.at(key);
    for (const Stream stream : {Stream::Out, Stream::Err}) {
        try {
            if (const QByteArray bytes = status.output(stream); !bytes.isEmpty()) {
                if (posix::nearlyFull(context_.place.folder)) {
                    throw EnvironmentError("The task's output was not kept: the disk is nearly full.");
                }
                writeDurably(context_.place.outputFile(tracked.job.id, stream), bytes.toStdString());
            }
        } catch (const EnvironmentError& error) {
            context_.note(LogLevel::Warning, error.what(), tracked.job.task.id);
        }
    }
    const Exited how = status.toExited(tracked.job.task.timeLimit);
    log_.noteEnding(key, {how, status.result[u"outputs"].toArray()});
    if (!status.result.isEmpty()) {
        context_.listener.report(WarmthChanged{context_.id, Warmth::Warm});
    }
    if (const QStringList names = status.result[u"leftovers"].toVariant().toStringList(); !names.empty()) {
        context_.note(LogLevel::Warning,
                      fmt::format("Processes that the command left running ({}) were stopped after {}. End the command "
                                  "with `wait`, or raise kill_grace.",
                                  lastLine(names.join(", ").toStdString()), formatDuration(context_.place.grace)),
                      tracked.job.task.id);
    }
    // No start is reported now, for it is long past: the scheduler dates it from the run time.
    taskPoll_.reset();
    end(key, how);
}

void GlobusBackend::endAll(const QStringList& keys, const Exited& how) {
    for (const QString& key : keys) {
        if (jobs_.contains(key)) {
            log_.noteEnding(key, {how});
            end(key, how);
        }
    }
}

void GlobusBackend::end(const QString& key, Exited how) {
    const JobId id = jobs_.at(key).job.id;
    jobs_.erase(key);
    unsent_.removeOne(QString(key));
    context_.listener.ended(id, std::move(how));
}

} // namespace signalbox
