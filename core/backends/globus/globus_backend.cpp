// What the Globus back end sends, and when. globus_results.cpp has what it makes of the tasks' states.

#include "core/backends/globus/globus_backend.h"

#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox {

using namespace std::chrono_literals;
using globus::Reply;

namespace {

Exited refusedSubmission(const Reply& reply) {
    return {.exit = Exit::LaunchFailed,
            .message = reply.status == 403 ? reply.error + ". " + globus::accessRemedy() : reply.error};
}

} // namespace

GlobusBackend::GlobusBackend(BackendContext context)
    : EndpointBackend(std::move(context)), health_(context_),
      log_(context_.place.folder / fmt::format("globus-{}.v1.jsonl", context_.id.index())),
      transfers_(context_, client_), doubtSince_(context_.now()), pausedUntil_(doubtSince_),
      statusPoll_(2s, std::clamp<Duration>(context_.place.heartbeatTimeout / 3, 2s, 30s)), taskPoll_(1s, 10s),
      submitPause_(1s, 1s) {
    timer_.setSingleShot(true);
    timer_.callOnTimeout([this] { proceed(); });
    timer_.start(0);
}

void GlobusBackend::launch(const Job& job) {
    const QString key = globus::jobKey(job.id, context_.place);
    jobs_[key] = {.job = job};
    transfers_.stageFiles(job.task.details().files, context_.place.syncLevel, [this, key](const FilesStaged& staged) {
        if (jobs_.contains(key) && !staged.error.empty()) {
            end(key, {.exit = Exit::TransferFailed, .message = staged.error});
        } else if (jobs_.contains(key)) {
            jobs_.at(key).status = Status::Unsent;
            unsent_.append(key);
            timer_.start(0);
        }
    });
}

void GlobusBackend::reattach(const Job& job) {
    const QString key = globus::jobKey(job.id, context_.place);
    Tracked& tracked = jobs_[key] = {.job = job, .status = Status::Sent, .reattached = true};
    if (const globus::SubmissionLog::Ending* ending = log_.ending(key)) {
        end(key, ending->how);
    } else if (log_.sending().contains(key)) {
        tracked.status = Status::Sending;
    } else if (log_.candidates(key).empty()) {
        end(key, context_.place.recordsLost
                     ? Exited{.exit = Exit::Lost, .message = "the record of what was sent to Globus has vanished"}
                     : Exited{.exit = Exit::Withdrawn});
    }
    timer_.start(0);
}

void GlobusBackend::stop(JobId job, Exit as) {
    const QString key = globus::jobKey(job, context_.place);
    const auto found = jobs_.find(key);
    if (found == jobs_.end()) {
        return;
    }
    if (found->second.status <= Status::Unsent) {
        end(key, {.exit = as});
    } else if (as == Exit::Withdrawn) {
        found->second.withdrawn = true;
    } else {
        // The job is reported as ended at once: the request to stop needs a free worker too, so it may wait for as long
        // as the task runs.
        stops_.append(globus::payload(globus::stopArguments(job, context_.endpoint, context_.place)));
        endAll({key}, {.exit = as, .message = "asked to stop; Globus Compute may let it run on"});
        timer_.start(0);
    }
}

void GlobusBackend::fetchOutputs(const Job& job, FetchDone done) {
    transfers_.fetch(log_.ending(globus::jobKey(job.id, context_.place))->outputs, done);
}

void GlobusBackend::wake() {
    health_.wake();
    statusPoll_.reset();
    taskPoll_.reset();
    for (auto& [key, tracked] : jobs_) {
        tracked.missingSince = never;
    }
    timer_.start(0);
}

void GlobusBackend::proceed() {
    if (busy_) {
        return;
    }
    if (health_.dead()) {
        // Withdraw the jobs that were never sent, or the scheduler would count them as lost.
        endAll(QStringList(unsent_), {.exit = Exit::Withdrawn});
    }
    if (const std::optional<Time> due = sendNextRequest(); due && *due < never) {
        timer_.start(std::chrono::ceil<std::chrono::milliseconds>(std::max(*due - context_.now(), Duration{})));
    }
}

std::optional<Time> GlobusBackend::sendNextRequest() {
    const bool ready = !function_.isEmpty() && !log_.group().isEmpty();
    const bool inDoubt = !log_.sending().empty();
    const bool anySent = std::ranges::any_of(jobs_, [](const auto& job) { return job.second.status == Status::Sent; });
    const bool toSubmit = !unsent_.empty() && health_.up() && !inDoubt;
    const auto when = [](bool wanted, const Backoff& backoff) { return wanted ? backoff.due() : never; };
    // Whichever has been due for longest goes first, so that none starves under the rate limit.
    const std::pair<Time, void (GlobusBackend::*)()> requests[] = {
        {when(!finishing_, statusPoll_), &GlobusBackend::pollEndpoint},
        {when(!ready && (toSubmit || !stops_.empty()), submitPause_), &GlobusBackend::prepareToSubmit},
        {when(ready && !stops_.empty(), submitPause_), &GlobusBackend::sendStops},
        {when(ready && toSubmit, submitPause_), &GlobusBackend::submit},
        {when(inDoubt && !finishing_, submitPause_), &GlobusBackend::findSubmission},
        {when(anySent && !finishing_, taskPoll_), &GlobusBackend::pollTasks},
    };
    const auto& [due, send] = *std::ranges::min_element(requests, {}, [](const auto& each) { return each.first; });
    if (const Time time = std::max(due, pausedUntil_); time > context_.now()) {
        return time;
    }
    (this->*send)();
    return busy_ ? std::nullopt : std::optional(context_.now());
}

void GlobusBackend::ask(globus::Request request, Handler handler) {
    busy_ = true;
    client_.send(std::move(request), [this, handler = std::move(handler)](const Reply& reply) {
        busy_ = false;
        if (reply.tokenExpired) {
            context_.listener.halt(globus::whyHalted(reply));
        }
        if (!reply.ok() && (reply.transient || reply.status == 0) && !reply.uncertain) {
            pausedUntil_ = context_.now() + 5s;
        }
        handler(reply);
        proceed();
    });
}

void GlobusBackend::pollEndpoint() {
    statusPoll_.recordRequest(context_.now());
    ask(globus::endpointRequest(context_.endpoint, "v2", "/status"), [this](const Reply& reply) {
        if (!reply.ok() || reply.body[u"status"].toString() != u"online") {
            health_.missed(reply.ok() ? "The endpoint is offline."
                                      : fmt::format("Cannot use Globus Compute ({}).", reply.error));
            return;
        }
        health_.heard();
        if (const QJsonValue workers = reply.body[u"details"][u"total_workers"]; workers.toInt() > 0) {
            countsWorkers_ = true;
            context_.listener.report(WarmthChanged{context_.id, Warmth::Warm});
        } else if (countsWorkers_ && workers.isDouble() && jobs_.empty()) {
            context_.listener.report(WarmthChanged{context_.id, Warmth::Cold});
        }
    });
}

void GlobusBackend::prepareToSubmit() {
    const auto refused = [this](const Reply& reply) {
        submitPause_.recordRequest(context_.now());
        if (!reply.transient) {
            stops_.clear();
            endAll(QStringList(unsent_), refusedSubmission(reply));
        }
    };
    if (function_.isEmpty()) {
        ask(globus::registration(), [=, this](const Reply& reply) {
            function_ = reply.body[u"function_uuid"].toString();
            if (function_.isEmpty()) {
                refused(reply);
            }
        });
        return;
    }
    // Only a submission opens a group. This one does nothing, so it may be repeated.
    ask(globus::submission(context_.endpoint, function_, {globus::payload({})}), [=, this](const Reply& reply) {
        if (const QString group = reply.body[u"task_group_id"].toString(); group.isEmpty()) {
            refused(reply);
        } else {
            log_.noteSent(globus::taskIdsIn(reply, function_), true);
            log_.noteGroup(group);
        }
    });
}

void GlobusBackend::submit() {
    QStringList keys;
    QJsonArray payloads;
    for (qsizetype bytes = 0; !unsent_.empty() && keys.size() < globus::mostTasksInRequest;) {
        const QString key = unsent_.front();
        const QString payload =
            globus::payload(globus::runArguments(jobs_.at(key).job, context_.endpoint, context_.place));
        const qsizetype size = payload.toUtf8().size() + payload.count('"') + payload.count('\\');
        if (size > globus::mostPayloadBytes) {
            end(key, {.exit = Exit::Failed,
                      .message = fmt::format("its command and arguments take {}, more than Globus Compute allows; pass "
                                             "them in a file",
                                             formatBytes(Bytes(size)))});
            continue;
        }
        if (bytes += size; bytes > globus::mostPayloadBytes) {
            break;
        }
        jobs_.at(key).status = Status::Sending;
        keys.append(unsent_.takeFirst());
        payloads.append(payload);
    }
    submitPause_.recordRequest(context_.now());
    if (keys.empty()) {
        return;
    }
    if (!log_.noteSending(keys)) {
        log_.noteSent({}, true);
        endAll(keys, {.exit = Exit::LaunchFailed, .message = "its submission cannot be recorded; is the disk full?"});
        return;
    }
    ask(globus::submission(context_.endpoint, function_, payloads, log_.group()), [=, this](const Reply& reply) {
        const QStringList ids = globus::taskIdsIn(reply, function_);
        if (reply.uncertain || (reply.ok() && ids.size() != keys.size())) {
            doubtSince_ = context_.now();
            context_.note(
                LogLevel::Warning,
                fmt::format("A submission went unanswered ({}). Finding out whether it arrived.", reply.error));
            return;
        }
        if (reply.status == 404) {
            // The service drops an idle group in the end, and may have dropped the function.
            function_.clear();
            log_.noteGroup({});
        }
        if (!reply.ok() && !reply.transient) {
            endAll(keys, refusedSubmission(reply));
        }
        resolveSubmission(ids, true);
    });
}

void GlobusBackend::sendStops() {
    submitPause_.recordRequest(context_.now());
    const QStringList batch = stops_.mid(0, globus::mostTasksInRequest);
    // Outside the group, which is to hold only jobs.
    ask(globus::submission(context_.endpoint, function_, QJsonArray::fromStringList(batch)),
        [this, count = batch.size()](const Reply& reply) { stops_.remove(0, reply.transient ? 0 : count); });
}

void GlobusBackend::findSubmission() {
    const Time asked = context_.now();
    ask({.path = "/v2/taskgroup/" + QString(QUrl::toPercentEncoding(log_.group()))}, [=, this](const Reply& reply) {
        submitPause_.recordRequest(context_.now() + std::min<Duration>((asked - doubtSince_) / 2, 10s));
        QStringList unknownIds;
        for (const auto& task : reply.body[u"tasks"].toArray()) {
            if (const QString id = task[u"id"].toString(); !log_.knows(id)) {
                unknownIds.append(id);
            }
        }
        // The service may still be at work on the request.
        const bool settled = asked - doubtSince_ > context_.place.heartbeatTimeout;
        if (reply.ok() && (settled || unknownIds.size() >= log_.sending().size())) {
            resolveSubmission(unknownIds, false);
        } else if (settled && !reply.transient && reply.status != 0) {
            endAll(QStringList(log_.sending()),
                   {.exit = Exit::Lost, .message = "nobody knows whether Globus took it: " + reply.error});
            log_.noteSent({}, true);
            log_.noteGroup({});
        }
    });
}

void GlobusBackend::resolveSubmission(const QStringList& ids, bool ordered) {
    const QStringList keys = log_.sending();
    log_.noteSent(ids, ordered);
    QStringList returned;
    for (const QString& key : keys) {
        const auto job = jobs_.find(key);
        if (job != jobs_.end() && !ids.empty()) {
            job->second.status = Status::Sent;
        } else if (job != jobs_.end() && (job->second.reattached || job->second.withdrawn)) {
            end(key, {.exit = Exit::Withdrawn});
        } else if (job != jobs_.end()) {
            job->second.status = Status::Unsent;
            returned.append(key);
        }
    }
    unsent_ = returned + unsent_;
    taskPoll_.reset();
}

BackendFactory globusFactory() {
    return {checkGlobusEndpoint, makeBackend<GlobusBackend>};
}

} // namespace signalbox
