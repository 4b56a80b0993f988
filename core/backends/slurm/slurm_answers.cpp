// How the Slurm back end reads the answers of login.sh.

#include "core/backends/byte_strings.h"
#include "core/backends/scripts/exits.h"
#include "core/backends/slurm/replies.h"
#include "core/backends/slurm/sbatch.h"
#include "core/backends/slurm/slurm_backend.h"
#include "core/model/errors.h"
#include "core/posix/posix.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {

void SlurmBackend::readRound(std::string_view answer, const std::vector<JobId>& asked) {
    std::map<std::string, slurm::JobReply> replies = slurm::repliesByJob(answer);
    std::map<std::string, std::string>& general = replies["-"].lines;
    if (general.contains("partitions")) {
        partitions_ = slurm::partitionsIn(general["partitions"], general["preferred"]);
    }
    try {
        folder_.markOpened();
    } catch (const EnvironmentError& error) {
        general["down"] = error.what();
    }
    const bool listed = general.contains("listed");
    listedAt_ = listed ? slurm::wallTimeIn(general["listed"]) : std::nullopt;
    if (general.contains("down")) {
        health_.missed(fmt::format("Slurm cannot be used ({}).", lastLine(general["down"])));
    } else if (listed && partitions_) {
        health_.heard();
    }

    const Time now = context_.now();
    std::vector<JobId> returned;
    std::ptrdiff_t ahead = 0;
    for (const JobId id : asked) {
        const slurm::JobReply& reply = replies[id.name()];
        Tracked& tracked = jobs_.at(id);
        const bool hadStarted = tracked.facts.started;
        noteRecords(tracked, reply, now);
        if (reply.lines.contains("submitted") || reply.lines.contains("refused") || reply.lines.contains("skipped")) {
            noteSubmission(tracked, reply);
        } else if (listed) {
            noteQueue(tracked, reply, hadStarted);
        }
        if (jobs_.contains(id) && tracked.status == Status::Unsent) {
            // A refusal that names no limit may be due to this job's size, so the other jobs are tried first.
            const auto refusal = reply.lines.find("refused");
            const bool suspect = refusal != reply.lines.end() && refusal->second.contains("job submit limit") &&
                                 slurm::limitNamedIn(refusal->second).empty();
            unsent_.insert(suspect ? unsent_.end() : unsent_.begin() + ahead++, id);
            returned.push_back(id);
        } else if (jobs_.contains(id)) {
            endIfOver(tracked);
        }
    }
    for (const JobId id : returned) {
        if (const std::optional<Exit> as = jobs_.at(id).facts.stopAs) {
            end(id, {.exit = *as});
        }
    }
    reportUnsent();
    reportStarts();
}

void SlurmBackend::noteSubmission(Tracked& tracked, const slurm::JobReply& reply) {
    recordPoll_.reset();
    if (tracked.facts.started) {
        holds_.erase(partitionOf(tracked));
        return;
    }
    if (const auto accepted = reply.lines.find("submitted"); accepted != reply.lines.end()) {
        tracked.status = Status::Submitted;
        tracked.slurmId = slurm::slurmIdIn(accepted->second);
        context_.note(LogLevel::Debug, fmt::format("Submitted as Slurm job {}.", tracked.slurmId), tracked.job.task.id);
        holds_.erase(partitionOf(tracked));
        reportPending(tracked, {});
        queuePoll_.reset();
        return;
    }
    const auto refusal = reply.lines.find("refused");
    if (refusal == reply.lines.end()) {
        tracked.status = Status::Unsent;
        return;
    }
    std::string_view complaint = refusal->second;
    const int status = slurm::takeStatus(complaint);
    const slurm::Refusal kind = slurm::refusalOf(status, complaint);
    if (kind == slurm::Refusal::Final) {
        end(tracked.job.id, {.exit = Exit::LaunchFailed, .message = lastLine(complaint)});
        return;
    }
    const auto [hold, isNew] = holds_.try_emplace(partitionOf(tracked), Hold{.backoff = holdBackoff_});
    const std::string_view limit = slurm::limitNamedIn(complaint);
    hold->second.reason = limit.empty() ? lastLine(complaint) : limit;
    hold->second.backoff.recordRequest(context_.now());
    // A limit on submitted jobs is met again each time that one of them ends.
    const std::string warning =
        fmt::format("Slurm takes no more jobs for now, so they wait here ({}).", hold->second.reason);
    if (isNew && (kind != slurm::Refusal::Limit || warned_.insert(warning).second)) {
        context_.note(LogLevel::Warning, warning);
    }
    if (kind != slurm::Refusal::Uncertain) {
        tracked.status = Status::Unsent;
    } else {
        queuePoll_.reset();
    }
}

void SlurmBackend::noteRecords(Tracked& tracked, const slurm::JobReply& reply, Time now) {
    slurm::JobFacts& facts = tracked.facts;
    for (const auto& [word, details] : reply.lines) {
        if (word == "claim" && details == "sealed") {
            tracked.sealed = true;
        } else if (word == "claim" && !std::exchange(facts.started, true)) {
            tracked.status = Status::Submitted;
            tracked.slurmId = slurm::slurmIdIn(details);
            if (facts.stopAs == Exit::Withdrawn) {
                facts.stopAs.reset();
            }
            recordPoll_.reset();
            lastStart_ = tracked.claimSeen = now;
        } else if (word == "exit" && !facts.record) {
            facts.record = slurm::exitRecordIn(details);
            tracked.recordSeen = now;
            queuePoll_.reset();
        } else if (word == "again") {
            facts.requeued = true;
        } else if (word == "cancelled") {
            tracked.cancelled = true;
            queuePoll_.reset();
        } else if (word == "past") {
            tracked.askedAccounting = true;
            facts.accounting = slurm::accountingIn(reply);
            for (const std::string& state : {facts.accounting.state, facts.accounting.loggedState}) {
                if (facts.state.empty() && slurm::groupOfState(state) == slurm::StateGroup::Over) {
                    facts.state = state;
                }
            }
        }
    }
}

void SlurmBackend::noteQueue(Tracked& tracked, const slurm::JobReply& reply, bool hadStarted) {
    slurm::JobFacts& facts = tracked.facts;
    bool present = false;
    bool elsewhere = false;
    for (const slurm::QueueRow& row : reply.queued) {
        if (facts.started && !tracked.slurmId.empty() && row.id != tracked.slurmId) {
            continue;
        }
        tracked.status = Status::Submitted;
        const slurm::StateGroup group = slurm::groupOfState(row.state);
        if (group == slurm::StateGroup::Over) {
            facts.state = row.state;
            continue;
        }
        tracked.slurmId = row.id;
        if (group == slurm::StateGroup::Elsewhere) {
            elsewhere = true;
            continue;
        }
        present = true;
        // A job may start between squeue and the reading of its claim, so only an earlier claim shows a requeue.
        facts.requeued = facts.requeued || (group == slurm::StateGroup::Waiting && hadStarted);
        if (!facts.started) {
            noteWaiting(tracked, row);
        } else if (const bool suspended = row.state == "SUSPENDED";
                   std::exchange(tracked.suspended, suspended) != suspended) {
            context_.note(LogLevel::Info,
                          fmt::format("Slurm has {} job {}.", suspended ? "suspended" : "resumed", row.id),
                          tracked.job.task.id);
        }
    }
    // This cluster may stop listing a job that another of its federation runs. Then only the job's record shows its
    // end.
    if (elsewhere && !present && facts.state.empty() && !facts.record) {
        present = true;
        if (!facts.started) {
            reportPending(tracked, "another cluster of the federation has taken it");
        }
    }
    if (present) {
        facts.state.clear();
        tracked.goneAt = never;
    } else if (tracked.status == Status::Uncertain && !tracked.reattached && !tracked.sealed && !folder_.recreated()) {
        tracked.status = Status::Unsent;
    } else if (tracked.goneAt == never) {
        tracked.goneAt = context_.now();
        recordPoll_.reset();
    }
}

void SlurmBackend::endIfOver(Tracked& tracked) {
    constexpr Duration longestAccountingLag = std::chrono::seconds(15);
    const slurm::JobFacts& facts = tracked.facts;
    const bool gone = tracked.goneAt != never && (tracked.askedAccounting || !slurm::needsAccounting(facts));
    if (tracked.sealed && gone && folder_.recreated()) {
        end(tracked.job.id, {.exit = Exit::Lost, .message = "its records have vanished from the working folder"});
    } else if (tracked.sealed && gone && tracked.reattached && !facts.stopAs) {
        end(tracked.job.id, {.exit = Exit::Withdrawn});
    } else if (tracked.sealed && (gone || facts.stopAs)) {
        reportEnd(tracked);
    } else if (facts.started && gone && slurm::needsAccounting(facts) && facts.accounting.lagging() &&
               context_.now() - tracked.goneAt < longestAccountingLag) {
        queuePoll_.reset();
    } else if (facts.started && gone) {
        // A network file system may show a record a while after the job that wrote it has ended.
        const bool killed = facts.accounting.signal != 0 || facts.accounting.loggedState == "OUT_OF_MEMORY";
        const bool expected = facts.state.empty() || facts.state == "COMPLETED" || (facts.state == "FAILED" && !killed);
        if (facts.record || !expected || facts.requeued ||
            context_.now() - tracked.goneAt > context_.place.heartbeatTimeout) {
            tracked.status = Status::Over;
        }
    }
}

void SlurmBackend::copyOutput() {
    constexpr std::size_t mostJobs = 16;
    constexpr std::size_t mostBytes = 4U << 20U;
    std::vector<JobId> chosen =
        jobsWhere([](const Tracked& tracked) { return tracked.watched || tracked.status == Status::Over; });
    chosen.resize(std::min(chosen.size(), mostJobs));
    std::string script;
    for (const JobId id : chosen) {
        jobs_.at(id).watched = false;
        for (const Stream stream : {Stream::Out, Stream::Err}) {
            FileAtPath copy(context_.place.outputFile(id, stream));
            script += fmt::format("output {}.{} {} {}\n", id.name(), stream == Stream::Out ? "out" : "err",
                                  copy.open(QIODevice::ReadOnly) ? copy.size() : 0, mostBytes);
        }
    }
    call(script, [this, chosen](std::string_view answer) {
        for (const JobId id : chosen) {
            bool more = false;
            for (const Stream stream : {Stream::Out, Stream::Err}) {
                const std::string_view bytes = slurm::takeBlock(answer);
                more = (keepOutput(id, stream, bytes) && bytes.size() == mostBytes) || more;
            }
            if (const Tracked& tracked = jobs_.at(id); tracked.status == Status::Over && !more) {
                reportEnd(tracked);
            }
        }
    });
}

bool SlurmBackend::keepOutput(JobId id, Stream stream, std::string_view bytes) {
    FileAtPath file(context_.place.outputFile(id, stream));
    const QByteArray block = QByteArrayView(bytes).toByteArray();
    if (bytes.empty() || (!posix::nearlyFull(context_.place.folder) && file.open(QIODevice::Append) &&
                          file.write(block) == block.size() && file.flush())) {
        return true;
    }
    std::error_code unknown;
    const bool hasFolder = std::filesystem::is_directory(context_.place.outputFolder(), unknown);
    context_.note(LogLevel::Warning,
                  fmt::format("Output of the task was not kept: {}.",
                              hasFolder ? "the disk is nearly full" : "its folder has been moved or deleted"),
                  id.attempt.task);
    return false;
}

void SlurmBackend::reportEnd(const Tracked& tracked) {
    slurm::JobFacts facts = tracked.facts;
    facts.timeLimit = slurm::timeLimitOf(tracked.job.task, context_.endpoint);
    facts.repeatable = tracked.job.task.repeatable;
    const JobId id = tracked.job.id;
    if (facts.record && !facts.record->leftovers.empty()) {
        context_.note(LogLevel::Warning,
                      fmt::format("The command left processes running ({}), which were stopped before they had "
                                  "finished. End it with `wait`, or raise kill_grace.",
                                  lastLine(fmt::format("{}", fmt::join(facts.record->leftovers, ", ")))),
                      id.attempt.task);
    }
    end(id, slurm::exitOf(facts, readFileTail(context_.place.outputFile(id, Stream::Err), 4096)));
}

} // namespace signalbox
