#include "core/backends/pilot/pilot_job.h"

#include "core/backends/scripts/exits.h"
#include "core/backends/slurm/record_folder.h"
#include "core/backends/slurm/waiting.h"

#include <fmt/format.h>

namespace signalbox {

using namespace std::chrono_literals;

PilotJob::PilotJob(const PilotSite& site, const PilotIntent& intent, Origin origin)
    : context_(site.context), intent_(intent), agents_(site, intent),
      status_(origin == Origin::New ? Status::Unsent : Status::Uncertain), facts_{.inherited = origin != Origin::New},
      hold_(slurm::scaledBackoff(context_.place, 5s, 60s)), ended_(origin == Origin::Replaced) {
    if (ended_) {
        agents_.close();
    }
}

Time PilotJob::due() const {
    if (cancelDue_ || status_ == Status::Forgotten) {
        return Time(-forever);
    }
    return status_ == Status::Unsent ? hold_.due() : never;
}

std::string PilotJob::orders(const std::function<std::string()>& submission) {
    if (std::exchange(cancelDue_, false)) {
        return fmt::format("seal {0}; cancel {0}\n", intent_.name);
    }
    if (status_ != Status::Unsent || hold_.due() > context_.now()) {
        return {};
    }
    status_ = Status::Uncertain;
    return submission();
}

std::string PilotJob::questions() const {
    if (!submitted() || ended_) {
        return {};
    }
    return fmt::format("pilot_records {}\n", intent_.name) +
           (status_ == Status::Forgotten ? fmt::format("past {} {}\n", intent_.name, slurmId_) : "");
}

void PilotJob::read(const slurm::JobReply& reply, std::optional<std::chrono::sys_seconds> listedAt) {
    if (!submitted()) {
        return;
    }
    const bool hadBegun = facts_.began;
    noteRecords(reply);
    if (listedAt && submitted()) {
        noteQueue(reply, *listedAt, hadBegun);
    }
    review();
}

void PilotJob::noteRecords(const slurm::JobReply& reply) {
    for (const auto& [word, details] : reply.lines) {
        if (word == "submitted") {
            status_ = Status::Submitted;
            slurmId_ = slurm::slurmIdIn(details);
            reportPending({});
        } else if (word == "skipped") {
            status_ = ended_ ? Status::Gone : Status::Unsent;
        } else if (word == "refused") {
            noteRefusal(details);
        } else if (word == "claim" && details == "sealed") {
            release();
        } else if (word == "claim" && !details.empty()) {
            facts_.began = true;
            slurmId_ = slurm::slurmIdIn(details);
        } else if (word == "nodes") {
            nodeList_ = details;
        } else if (word == "said") {
            facts_.lastWords = lastLine(details);
        }
    }
    if (reply.lines.contains("past")) {
        const slurm::Accounting past = slurm::accountingIn(reply);
        facts_.state = slurm::groupOfState(past.state) == slurm::StateGroup::Over ? past.state : past.loggedState;
        noteGone();
    }
}

void PilotJob::noteRefusal(std::string_view details) {
    const int status = slurm::takeStatus(details);
    const slurm::Refusal kind = slurm::refusalOf(status, details);
    refusal_ = lastLine(details);
    if (kind == slurm::Refusal::Uncertain) {
        refusal_ = refusal_.empty() ? "sbatch did not answer" : refusal_;
        return;
    }
    status_ = ended_ ? Status::Gone : Status::Unsent;
    if (kind == slurm::Refusal::Final) {
        end({PilotEnd::Failed, fmt::format("Slurm refused it ({}).", refusal_)});
        return;
    }
    const std::string_view limit = slurm::limitNamedIn(details);
    hold_.recordRequest(context_.now());
    reportPending(limit.empty() ? refusal_ : std::string(limit));
}

void PilotJob::noteQueue(const slurm::JobReply& reply, std::chrono::sys_seconds listedAt, bool hadBegun) {
    if (reply.queued.empty()) {
        if (agents_.anyAnswers()) {
            return; // Whatever squeue says, its tasks are running and must not be started again.
        }
        if (facts_.began && !ended_) {
            status_ = Status::Forgotten;
            return;
        }
        if (status_ == Status::Uncertain && !facts_.inherited) {
            // If it does turn up, it is cancelled as any job of an ended pilot is.
            end({PilotEnd::Failed, fmt::format("It did not reach Slurm ({}).",
                                               refusal_.empty() ? "the link to the login host broke" : refusal_)});
        }
        noteGone();
        return;
    }
    // In a federation it may be listed once for each cluster.
    const slurm::QueueRow& row = *std::ranges::min_element(
        reply.queued, {}, [](const slurm::QueueRow& each) { return slurm::groupOfState(each.state); });
    status_ = Status::Submitted;
    slurmId_ = row.id;
    const slurm::StateGroup group = slurm::groupOfState(row.state);
    if (group == slurm::StateGroup::Over) {
        facts_.state = row.state;
        noteGone();
    } else if (group == slurm::StateGroup::Active) {
        noteActive(row, listedAt);
    } else if (group == slurm::StateGroup::Elsewhere) {
        end({PilotEnd::Failed, "Another cluster of the federation has taken it. Name one with --clusters."});
    } else if (hadBegun) {
        // A job may start between squeue and the reading of its claim, so only an earlier claim shows a requeue.
        end({PilotEnd::Interrupted, "Slurm requeued it."});
    } else {
        noteWaiting(row, listedAt);
    }
}

void PilotJob::noteWaiting(const slurm::QueueRow& row, std::chrono::sys_seconds listedAt) {
    slurm::Waiting waiting = slurm::waitingOf(row, listedAt, context_.now());
    reportPending(std::move(waiting.reason), waiting.start);
    if (row.onePartition && slurm::canNeverStart(row.reason)) {
        end({PilotEnd::Failed, fmt::format("Slurm would never start it ({}). Check `pilot`.", row.reason)});
    } else if (!ended_ && slurm::needsAttention(row.reason)) {
        warnOnce(fmt::format("Pilot job {} will not start as things are: {}.", row.id, row.reason));
    }
}

void PilotJob::noteActive(const slurm::QueueRow& row, std::chrono::sys_seconds listedAt) {
    // Slurm's times and the listing's are cut to whole seconds, and the answer takes a moment to come.
    constexpr Duration margin = 2s;
    const Time now = context_.now();
    const bool completing = row.state == "COMPLETING";
    if (completing) {
        until_ = until_ ? std::optional(std::min(*until_, now)) : std::nullopt;
    } else if (row.state != "RUNNING") {
        reportPending(slurm::waitingOf(row, listedAt, now).reason);
    } else if (!until_ || slurmEnd_ != row.end) {
        if (facts_.inherited && !reported_ && row.start) {
            began_ = std::clamp(now - (listedAt - *row.start), Time(), now);
        }
        slurmEnd_ = row.end;
        until_ = row.end ? now + (*row.end - listedAt) - margin : never;
    }
    if (row.state == "RUNNING" && !ended_ && facts_.began && !nodeList_.empty() && !agents_.located() &&
        !agents_.connect(slurmId_, nodeList_)) {
        end({PilotEnd::Failed, fmt::format("It asked for {} nodes, and has these: {}. Check `sbatch_args`.",
                                           context_.endpoint.access.pilot->nodes, lastLine(nodeList_))});
    }

    // As long as Slurm itself waits for a silent node, by default.
    const Duration patience = 4 * context_.place.heartbeatTimeout;
    if (agents_.allAnswer() || (row.state != "RUNNING" && !completing)) {
        unreachableSince_ = never;
        return;
    }
    unreachableSince_ = std::min(unreachableSince_, now);
    if (now - unreachableSince_ > patience) {
        end(endingOfUnreachable(facts()));
        if (completing) {
            noteGone();
        }
    }
}

void PilotJob::review() {
    constexpr Duration timeToConnect = 10s;
    if (ended_) {
        return;
    }
    if (agents_.allAnswer()) {
        unreachableSince_ = never;
        warning_.clear();
    }
    const Time now = context_.now();
    const bool overdue = unreachableSince_ != never && now - unreachableSince_ > timeToConnect;
    if (const std::string error = overdue && until_ > now ? agents_.linkError() : ""; !error.empty()) {
        warnOnce(fmt::format("Pilot job {} runs, but does not answer.", slurmId_), error);
    }
    if (until_ && (facts_.answered || agents_.allAnswer())) {
        facts_.answered = true;
        report({.phase = PilotPhase::Running, .start = began_, .until = *until_, .message = agents_.nodeNames()});
    } else if (unannounced() ? overdue : unreachableSince_ != never) {
        // An inherited pilot gets that time first, so that one which has been running does not show as pending again.
        reportPending(until_ ? "its agent is starting" : "it is ending");
    }
}

void PilotJob::warnOnce(const std::string& warning, std::string_view detail) {
    if (std::exchange(warning_, warning) != warning) {
        context_.note(LogLevel::Warning, detail.empty() ? warning : fmt::format("{} {}", warning, detail));
    }
}

void PilotJob::noteGone() {
    end(endingOf(facts()));
    status_ = Status::Gone;
    cancelDue_ = false;
    agents_.retire();
}

void PilotJob::reportPending(std::string reason, Time start) {
    if (!ended_ && !facts_.answered) {
        report({.phase = PilotPhase::Pending, .start = start, .message = std::move(reason)});
    }
}

void PilotJob::report(PilotChanged change) {
    change.endpoint = context_.id;
    change.berth = intent_.berth;
    change.job = slurm::batchJobIdIn(slurmId_);
    if (!reported_ || reported_->phase != change.phase || reported_->job != change.job ||
        reported_->until != change.until || reported_->message != change.message ||
        slurm::movedNoticeably(reported_->start, context_.now(), change.start)) {
        reported_ = change;
        context_.listener.report(std::move(change));
    }
}

void PilotJob::end(PilotEnding ending) {
    if (std::exchange(ended_, true)) {
        return;
    }
    if (status_ == Status::Unsent) {
        status_ = Status::Gone;
    } else if (status_ == Status::Forgotten) {
        status_ = Status::Submitted; // How it ended no longer matters.
    }
    cancelDue_ = submitted();
    report({.phase = PilotPhase::Ended, .end = ending.end, .message = std::move(ending.message)});
    agents_.close();
}

PilotFacts PilotJob::facts() const {
    PilotFacts facts = facts_;
    facts.linkError = agents_.linkError();
    return facts;
}

} // namespace signalbox
