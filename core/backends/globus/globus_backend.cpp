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
    : EndpointBackend(std::move(context)), contact_(context_),
      receipts_(context_.place.folder / fmt::format("globus-{}.v1.jsonl", context_.id.index())),
      transfers_(context_, client_), doubtSince_(context_.now()), restUntil_(doubtSince_),
      health_(2s, std::clamp<Duration>(context_.place.heartbeatTimeout / 3, 2s, 30s)), tasks_(1s, 10s),
      submissions_(1s, 1s) {
    timer_.setSingleShot(true);
    timer_.callOnTimeout([this] { proceed(); });
    timer_.start(0);
}

void GlobusBackend::launch(const Job& job) {
    const QString mark = globus::markOf(job.id, context_.place);
    jobs_[mark] = {.job = job};
    transfers_.stage(job.task.details().files, context_.place.syncLevel, [this, mark](const FilesStaged& staged) {
        if (jobs_.contains(mark) && !staged.error.empty()) {
            end(mark, {.exit = Exit::TransferFailed, .message = staged.error});
        } else if (jobs_.contains(mark)) {
            jobs_.at(mark).phase = Phase::Unsent;
            line_.append(mark);
            timer_.start(0);
        }
    });
}

void GlobusBackend::reattach(const Job& job) {
    const QString mark = globus::markOf(job.id, context_.place);
    Tracked& tracked = jobs_[mark] = {.job = job, .phase = Phase::Sent, .inherited = true};
    if (const globus::Receipts::Ending* ending = receipts_.ending(mark)) {
        end(mark, ending->how);
    } else if (receipts_.sending().contains(mark)) {
        tracked.phase = Phase::Sending;
    } else if (receipts_.candidates(mark).empty()) {
        end(mark, context_.place.recordsLost
                      ? Exited{.exit = Exit::Lost, .message = "the record of what was sent to Globus has vanished"}
                      : Exited{.exit = Exit::Withdrawn});
    }
    timer_.start(0);
}

void GlobusBackend::stop(JobId job, Exit as) {
    const QString mark = globus::markOf(job, context_.place);
    const auto found = jobs_.find(mark);
    if (found == jobs_.end()) {
        return;
    }
    if (found->second.phase <= Phase::Unsent) {
        end(mark, {.exit = as});
    } else if (as == Exit::Withdrawn) {
        found->second.withdrawn = true;
    } else {
        // To wait for the end could be to wait for the whole task: the request to stop needs a worker too.
        stops_.append(globus::payload(globus::stopArguments(job, context_.endpoint, context_.place)));
        endAll({mark}, {.exit = as, .message = "asked to stop; Globus Compute may let it run on"});
        timer_.start(0);
    }
}

void GlobusBackend::fetchOutputs(const Job& job, FetchDone done) {
    transfers_.fetch(receipts_.ending(globus::markOf(job.id, context_.place))->outputs, done);
}

void GlobusBackend::wake() {
    contact_.wake();
    health_.hurry();
    tasks_.hurry();
    for (auto& [mark, tracked] : jobs_) {
        tracked.missingSince = never;
    }
    timer_.start(0);
}

void GlobusBackend::proceed() {
    if (busy_) {
        return;
    }
    if (contact_.dead()) {
        // The scheduler cannot tell that these never left this computer.
        endAll(QStringList(line_), {.exit = Exit::Withdrawn});
    }
    if (const std::optional<Time> due = act(); due && *due < never) {
        timer_.start(std::chrono::ceil<std::chrono::milliseconds>(std::max(*due - context_.now(), Duration{})));
    }
}

std::optional<Time> GlobusBackend::act() {
    const bool ready = !function_.isEmpty() && !receipts_.group().isEmpty();
    const bool inDoubt = !receipts_.sending().empty();
    const bool anySent = std::ranges::any_of(jobs_, [](const auto& job) { return job.second.phase == Phase::Sent; });
    const bool toSubmit = !line_.empty() && contact_.up() && !inDoubt;
    const auto when = [](bool wanted, const Pace& pace) { return wanted ? pace.due() : never; };
    // Whichever has been due for longest goes first, so that none starves under the rate limit.
    const std::pair<Time, void (GlobusBackend::*)()> duties[] = {
        {when(!finishing_, health_), &GlobusBackend::askEndpoint},
        {when(!ready && (toSubmit || !stops_.empty()), submissions_), &GlobusBackend::prepare},
        {when(ready && !stops_.empty(), submissions_), &GlobusBackend::sendStops},
        {when(ready && toSubmit, submissions_), &GlobusBackend::submit},
        {when(inDoubt && !finishing_, submissions_), &GlobusBackend::seekSubmission},
        {when(anySent && !finishing_, tasks_), &GlobusBackend::pollTasks},
    };
    const auto& [due, duty] = *std::ranges::min_element(duties, {}, [](const auto& each) { return each.first; });
    if (const Time time = std::max(due, restUntil_); time > context_.now()) {
        return time;
    }
    (this->*duty)();
    return busy_ ? std::nullopt : std::optional(context_.now());
}

void GlobusBackend::ask(globus::Request request, Handler handler) {
    busy_ = true;
    client_.send(std::move(request), [this, handler = std::move(handler)](const Reply& reply) {
        busy_ = false;
        if (reply.tokenExpired) {
            context_.listener.halt(globus::whyHalted(reply));
        }
        if (!reply.ok() && (reply.passing || reply.status == 0) && !reply.uncertain) {
            restUntil_ = context_.now() + 5s;
        }
        handler(reply);
        proceed();
    });
}

void GlobusBackend::askEndpoint() {
    health_.asked(context_.now());
    ask(globus::endpointRequest(context_.endpoint, "v2", "/status"), [this](const Reply& reply) {
        if (!reply.ok() || reply.body[u"status"].toString() != u"online") {
            contact_.missed(reply.ok() ? "The endpoint is offline."
                                       : fmt::format("Cannot use Globus Compute ({}).", reply.error));
            return;
        }
        contact_.heard();
        if (const QJsonValue workers = reply.body[u"details"][u"total_workers"]; workers.toInt() > 0) {
            countsWorkers_ = true;
            context_.listener.report(WarmthChanged{context_.id, Warmth::Warm});
        } else if (countsWorkers_ && workers.isDouble() && jobs_.empty()) {
            context_.listener.report(WarmthChanged{context_.id, Warmth::Cold});
        }
    });
}

void GlobusBackend::prepare() {
    const auto refused = [this](const Reply& reply) {
        submissions_.asked(context_.now());
        if (!reply.passing) {
            stops_.clear();
            endAll(QStringList(line_), refusedSubmission(reply));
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
            receipts_.noteSent(globus::taskIdsIn(reply, function_), true);
            receipts_.noteGroup(group);
        }
    });
}

void GlobusBackend::submit() {
    QStringList marks;
    QJsonArray payloads;
    for (qsizetype bytes = 0; !line_.empty() && marks.size() < globus::mostTasksInRequest;) {
        const QString mark = line_.front();
        const QString payload =
            globus::payload(globus::runArguments(jobs_.at(mark).job, context_.endpoint, context_.place));
        const qsizetype size = payload.toUtf8().size() + payload.count('"') + payload.count('\\');
        if (size > globus::mostPayloadBytes) {
            end(mark,
                {.exit = Exit::Failed,
                 .message = fmt::format("its command and arguments take {}, more than Globus Compute allows; pass "
                                        "them in a file",
                                        formatBytes(Bytes(size)))});
            continue;
        }
        if (bytes += size; bytes > globus::mostPayloadBytes) {
            break;
        }
        jobs_.at(mark).phase = Phase::Sending;
        marks.append(line_.takeFirst());
        payloads.append(payload);
    }
    submissions_.asked(context_.now());
    if (marks.empty()) {
        return;
    }
    if (!receipts_.noteSending(marks)) {
        receipts_.noteSent({}, true);
        endAll(marks, {.exit = Exit::LaunchFailed, .message = "its submission cannot be recorded; is the disk full?"});
        return;
    }
    ask(globus::submission(context_.endpoint, function_, payloads, receipts_.group()), [=, this](const Reply& reply) {
        const QStringList ids = globus::taskIdsIn(reply, function_);
        if (reply.uncertain || (reply.ok() && ids.size() != marks.size())) {
            doubtSince_ = context_.now();
            context_.note(
                LogLevel::Warning,
                fmt::format("A submission went unanswered ({}). Finding out whether it arrived.", reply.error));
            return;
        }
        if (reply.status == 404) {
            // The service drops an idle group in the end, and may have dropped the function.
            function_.clear();
            receipts_.noteGroup({});
        }
        if (!reply.ok() && !reply.passing) {
            endAll(marks, refusedSubmission(reply));
        }
        resolveSubmission(ids, true);
    });
}

void GlobusBackend::sendStops() {
    submissions_.asked(context_.now());
    const QStringList batch = stops_.mid(0, globus::mostTasksInRequest);
    // Outside the group, which is to hold only jobs.
    ask(globus::submission(context_.endpoint, function_, QJsonArray::fromStringList(batch)),
        [this, count = batch.size()](const Reply& reply) { stops_.remove(0, reply.passing ? 0 : count); });
}

void GlobusBackend::seekSubmission() {
    const Time asked = context_.now();
    ask({.path = "/v2/taskgroup/" + QString(QUrl::toPercentEncoding(receipts_.group()))},
        [=, this](const Reply& reply) {
            submissions_.asked(context_.now() + std::min<Duration>((asked - doubtSince_) / 2, 10s));
            QStringList strays;
            for (const auto& task : reply.body[u"tasks"].toArray()) {
                if (const QString id = task[u"id"].toString(); !receipts_.knows(id)) {
                    strays.append(id);
                }
            }
            // The service may still be at work on the request.
            const bool settled = asked - doubtSince_ > context_.place.heartbeatTimeout;
            if (reply.ok() && (settled || strays.size() >= receipts_.sending().size())) {
                resolveSubmission(strays, false);
            } else if (settled && !reply.passing && reply.status != 0) {
                endAll(QStringList(receipts_.sending()),
                       {.exit = Exit::Lost, .message = "nobody knows whether Globus took it: " + reply.error});
                receipts_.noteSent({}, true);
                receipts_.noteGroup({});
            }
        });
}

void GlobusBackend::resolveSubmission(const QStringList& ids, bool ordered) {
    const QStringList marks = receipts_.sending();
    receipts_.noteSent(ids, ordered);
    QStringList returned;
    for (const QString& mark : marks) {
        const auto job = jobs_.find(mark);
        if (job != jobs_.end() && !ids.empty()) {
            job->second.phase = Phase::Sent;
        } else if (job != jobs_.end() && (job->second.inherited || job->second.withdrawn)) {
            end(mark, {.exit = Exit::Withdrawn});
        } else if (job != jobs_.end()) {
            job->second.phase = Phase::Unsent;
            returned.append(mark);
        }
    }
    line_ = returned + line_;
    tasks_.hurry();
}

BackendFactory globusFactory() {
    return {checkGlobusEndpoint, makeBackend<GlobusBackend>};
}

} // namespace signalbox
