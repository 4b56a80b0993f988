#include "core/backends/trainer/gang.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <fmt/format.h>

namespace signalbox {
namespace {

/// EX_TEMPFAIL. A status, unlike a message, still tells a stop from a finish if the console was away at the time.
constexpr int checkpointedStatus = 75;
/// For a trainer to write its checkpoint, and for a probe to make its first step.
constexpr std::chrono::minutes trainerTimeout(2);

std::chrono::milliseconds forTimer(Duration duration) {
    return std::chrono::ceil<std::chrono::milliseconds>(std::min<Duration>(duration, std::chrono::days(20)));
}

} // namespace

Gang::Gang(LiveExecutor& executor, const Launch& launch)
    : executor_(executor), launch_(launch), hasProfile_(hasTrainerProfile(launch.task, executor.catalog())),
      meter_(launch) {
    if (probing()) {
        // Nobody would stop the probe of a console that has died.
        launch_.task.timeLimit = launch.probeLength + trainerTimeout;
    }
    for (GangMember& member : gangMembers(executor, launch_, probing())) {
        lead_ += member.server ? 1 : 0;
        parts_.push_back({std::move(member)});
    }
    deadline_.setSingleShot(true);
    deadline_.callOnTimeout([this] {
        // A step may take longer than a probe.
        overtime_ = probing() && !stopping_ && stepsPerSecond() == 0;
        if (!overtime_) {
            killAll(Exit::Superseded);
        }
    });
}

void Gang::launch() {
    if (!probing()) {
        showOutputOf(parts_[lead_], Stream::Out);
        showOutputOf(parts_[lead_], Stream::Err);
    }
    launchDue();
}

void Gang::launchDue() {
    for (Part& part : parts_) {
        if (hasProfile_ || leadRegistered() || &part == &parts_[lead_]) {
            launchPart(part);
        }
    }
}

void Gang::launchLeadFirst() {
    // A trainer may wait for its peers by other means before it registers.
    constexpr std::chrono::seconds headStart(10);
    launchPart(parts_[lead_]);
    othersDue_.setSingleShot(true);
    othersDue_.callOnTimeout([this] { launch(); });
    othersDue_.start(headStart);
}

void Gang::launchPart(Part& part) {
    if (part.end || std::exchange(part.launched, true)) {
        return;
    }
    if (reattached_) {
        executor_.backend(part.endpoint).reattach(part.job);
        return;
    }
    meter_.launched(executor_.now());
    // An earlier attempt may have written some of the outputs of one that resumes.
    part.job.launched = launch_.resume ? never : executor_.now();
    executor_.backend(part.endpoint).launch(part.job);
}

void Gang::reattach() {
    reattached_ = true;
    launchDue();
}

void Gang::stop(Exit as) {
    if (as == Exit::Withdrawn) {
        if (!started_) {
            killAll(as);
        }
        return;
    }
    // After a resume, a trainer has yet to register again.
    const bool plain = !hasProfile_ && !leadRegistered() && !reattached_;
    if (as == Exit::Preempted && !(plain && launch_.task.repeatable)) {
        preemptionDue_ = true;
        preemptIfPossible();
    } else {
        stopAs_ = as;
        killAll(as);
    }
}

void Gang::preemptIfPossible() {
    if (preemptionDue_ && !stopAs_ && !failure_ &&
        everyWorker([](const Part& part) { return part.address.has_value(); })) {
        stopAs_ = Exit::Preempted;
        meter_.askedToStop(executor_.now());
        askToStop(trainerTimeout);
    }
}

void Gang::started(JobId job) {
    if (!std::exchange(started_, true)) {
        executor_.report(Started{launch_.attempt});
    }
    if (reattached_) {
        send(job, {{"type", "hello"}});
    }
}

std::vector<QJsonObject> Gang::received(JobId job, std::string_view bytes) {
    Part& part = parts_.at(job.part - 1);
    const MessageLines::Batch batch = part.lines.feed(bytes);
    std::vector<QJsonObject> others;
    for (const QJsonObject& message : batch.messages) {
        if (message[u"type"].toString() == u"turn" || message[u"type"].toString() == u"done") {
            others.push_back(message);
        } else {
            handle(part, message);
        }
    }
    if (batch.overlong) {
        warnOnce(part, "sent a line of more than 64 KiB, which is ignored");
    }
    return others;
}

void Gang::handle(Part& part, const QJsonObject& message) {
    const QString type = message[u"type"].toString();
    if (type.isEmpty()) {
        warnOnce(part, "sent a line that is not a JSON object with a type, which is ignored");
    } else if (type == u"register" && message[u"version"].toInt() < 1) {
        failure_ = {.exit = Exit::Failed, .message = "the trainer registered without a protocol version"};
        killAll(Exit::Superseded);
    } else if (type == u"register") {
        part.address = message[u"address"].toString();
        othersDue_.stop();
        if (!stopAs_) {
            launchDue();
        }
        sendStart();
        preemptIfPossible();
    } else if (type == u"progress") {
        noteProgress(part, message);
    } else if (type == u"loss" && message[u"value"].isDouble() && message[u"epoch"].toDouble(-1) > lastEpoch_) {
        lastEpoch_ = message[u"epoch"].toDouble();
        losses_.push_back(message[u"value"].toDouble());
    }
}

void Gang::noteProgress(Part& part, const QJsonObject& message) {
    part.progress = message;
    const bool hadStepped = meter_.hasStepped();
    if (&part == &parts_[lead_] && meter_.progressed(executor_.now(), message)) {
        reportMeasured();
        if (!hadStepped && probing() && !stopping_) {
            deadline_.start(forTimer(launch_.probeLength));
        }
    }
    if (overtime_ && stepsPerSecond() > 0) {
        killAll(Exit::Superseded);
    } else if (stopping_) {
        send(part.job.id, {{"type", "stop"}}); // The first may have been lost with a connection.
    }
}

void Gang::sendStart() {
    QJsonArray peers;
    for (const Part& part : parts_) {
        if (!part.address && !part.end) {
            return;
        }
        const std::string host =
            executor_.backend(part.endpoint).hostOf(launch_.allocation.shares[part.job.share].node);
        peers.append(QJsonObject{{"role", part.role()},
                                 {"rank", part.rank},
                                 {"host", QString::fromStdString(host)},
                                 {"address", part.address.value_or("")}});
    }
    for (const Part& part : parts_) {
        send(part.job.id, {{"type", "start"},
                           {"version", trainerProtocolVersion},
                           {"peers", peers},
                           {"team", static_cast<bool>(launch_.allocation.team)},
                           {"position", launch_.allocation.position}});
        if (stopping_) {
            send(part.job.id, {{"type", "stop"}});
        }
    }
}

void Gang::ended(JobId job, const Exited& how) {
    Part& part = parts_.at(job.part - 1);
    part.end = how;
    for (Part& other : parts_) {
        if (!other.launched) {
            other.end = hasProfile_ ? Exited{.exit = Exit::Superseded} : how;
        }
    }
    // If the command is not a trainer, that status is an ordinary failure.
    if (how.exit == Exit::Failed && how.exitCode == checkpointedStatus && (part.address || reattached_)) {
        askToStop(trainerTimeout);
    } else if (how.exit == Exit::Evicted && !stopping_) {
        // Those in other pilots may have failed sooner, for want of this one.
        failure_ = how;
        killAll(Exit::Superseded);
    } else if (how.exit != Exit::Succeeded && how.exit != Exit::Superseded && !failure_ && !stopping_) {
        failure_ = how;
        if (!stopAs_ && how.exit != Exit::Withdrawn && std::ranges::count(parts_, true, &Part::launched) > 1) {
            failure_->message = fmt::format("{} {}: {}", part.role(), part.rank, how.message);
            showOutputOf(part, Stream::Err);
        }
        killAll(Exit::Superseded);
    }
    if (everyWorker([](const Part& each) { return each.end.has_value(); })) {
        askToStop(executor_.place().grace);
    }
    if (over()) {
        meter_.ended(executor_.now(), parts_[lead_].end->exitCode == checkpointedStatus);
        reportMeasured();
    }
}

void Gang::send(JobId job, const QJsonObject& message) {
    if (const Part& part = parts_.at(job.part - 1); part.launched) {
        executor_.backend(part.endpoint)
            .send(job, (QJsonDocument(message).toJson(QJsonDocument::Compact) + '\n').toStdString());
    }
}

void Gang::askToStop(Duration timeout) {
    if (!std::exchange(stopping_, true)) {
        deadline_.start(forTimer(timeout));
        for (const Part& part : parts_) {
            send(part.job.id, {{"type", "stop"}});
        }
    }
}

void Gang::killAll(Exit as) {
    if (probing() && !failure_ && as == Exit::Superseded) {
        stopping_ = true; // Those that lose their peers have not failed.
    }
    for (const Part& part : parts_) {
        if (part.launched) {
            executor_.backend(part.endpoint).stop(part.job.id, as);
        }
    }
}

std::optional<Progress> Gang::takeProgress() {
    if (parts_[lead_].progress.isEmpty() && losses_.empty()) {
        return std::nullopt;
    }
    Progress progress{
        .attempt = launch_.attempt, .stepsPerSecond = stepsPerSecond(), .losses = std::exchange(losses_, {})};
    const bool timed = everyWorker([](const Part& part) { return figureIn(part.progress, u"iteration_time") > 0; });
    std::vector<double> speeds;
    for (const Part& part : parts_ | std::views::drop(lead_)) {
        progress.steps = std::max(progress.steps, figureIn(part.progress, u"steps"));
        if (timed && parts_.size() > lead_ + 1) {
            speeds.push_back(1 / figureIn(part.progress, u"iteration_time"));
        }
        send(part.job.id, {{"type", "query"}});
    }
    progress.workerSpeeds = RelativeSpeeds(std::move(speeds));
    return progress;
}

void Gang::reportMeasured() {
    if (std::optional<TrainerMeasured> measured = meter_.measured()) {
        executor_.report(std::move(*measured));
    }
}

bool Gang::over() const {
    return std::ranges::all_of(parts_, [](const Part& part) { return part.end.has_value(); });
}

Exited Gang::result() const {
    Exited how{.exit = stopAs_.value_or(Exit::Preempted)};
    if (!failure_ && everyWorker([](const Part& part) { return part.end->exit == Exit::Succeeded; })) {
        how = {.exitCode = 0};
    } else if (failure_ && !stopAs_) {
        how = *failure_;
    } else if (how.exit == Exit::Preempted && parts_[lead_].end->exitCode != checkpointedStatus &&
               (hasProfile_ || leadRegistered())) {
        how.message = "stopped without a new checkpoint";
    }
    how.attempt = launch_.attempt;
    for (const Part& part : parts_) {
        how.runTime = std::max(how.runTime, part.end->runTime);
    }
    return how;
}

void Gang::showOutputOf(const Part& part, Stream stream) const {
    const std::filesystem::path shown = executor_.place().outputFile({launch_.attempt}, stream);
    std::error_code ignored;
    std::filesystem::remove(shown, ignored);
    std::filesystem::create_symlink(executor_.place().outputFile(part.job.id, stream).filename(), shown, ignored);
}

void Gang::warnOnce(Part& part, const std::string& what) {
    if (!std::exchange(part.warned, true)) {
        executor_.report(Note{LogLevel::Warning, launch_.task.id, part.endpoint,
                              fmt::format("Its {} {} {}.", part.role(), part.rank, what)});
    }
}

bool Gang::everyWorker(const std::function<bool(const Part&)>& holds) const {
    return std::ranges::all_of(parts_ | std::views::drop(lead_), holds);
}

} // namespace signalbox
