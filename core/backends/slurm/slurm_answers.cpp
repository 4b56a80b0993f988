// What the Slurm back end makes of the answers of login.sh.

#include "core/backends/byte_strings.h"
#include "core/backends/durable_file.h"
#include "core/backends/scripts/exits.h"
#include "core/backends/slurm/refusals.h"
#include "core/backends/slurm/sbatch.h"
#include "core/backends/slurm/slurm_backend.h"
#include "core/model/errors.h"
#include "core/posix/posix.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {

void SlurmBackend::digest(std::string_view answer, const std::vector<JobId>& asked) {
    std::map<std::string, slurm::Sighting> sightings = slurm::sightingsIn(answer);
    std::map<std::string, std::string>& general = sightings["-"].lines;
    if (general.contains("partitions")) {
        partitions_ = slurm::partitionsIn(general["partitions"], general["preferred"]);
    }
    try {
        if (!opened_) {
            writeDurably(openedFile_, folder_);
            opened_ = true;
        }
    } catch (const EnvironmentError& error) {
        general["down"] = error.what();
    }
    const bool listed = general.contains("listed");
    listedAt_ = listed ? slurm::wallTimeIn(general["listed"]) : std::nullopt;
    if (general.contains("down")) {
        contact_.missed(fmt::format("Slurm cannot be used ({}).", lastLine(general["down"])));
    } else if (listed && partitions_) {
        contact_.heard();
    }

    const Time now = context_.now();
    std::vector<JobId> returned;
    std::ptrdiff_t ahead = 0;
    for (const JobId id : asked) {
        const slurm::Sighting& sighting = sightings[id.name()];
        Tracked& tracked = jobs_.at(id);
        const bool hadStarted = tracked.evidence.started;
        noteRecords(tracked, sighting, now);
        if (sighting.lines.contains("submitted") || sighting.lines.contains("refused") ||
            sighting.lines.contains("skipped")) {
            noteSubmission(tracked, sighting);
        } else if (listed) {
            noteQueue(tracked, sighting, hadStarted);
        }
        if (jobs_.contains(id) && tracked.phase == Phase::Unsent) {
            // A refusal that names no limit may be of this job's size, so the others are tried first.
            const auto refusal = sighting.lines.find("refused");
            const bool suspect = refusal != sighting.lines.end() && refusal->second.contains("job submit limit") &&
                                 slurm::limitNamedIn(refusal->second).empty();
            line_.insert(suspect ? line_.end() : line_.begin() + ahead++, id);
            returned.push_back(id);
        } else if (jobs_.contains(id)) {
            settle(tracked);
        }
    }
    for (const JobId id : returned) {
        if (const std::optional<Exit> as = jobs_.at(id).evidence.stopAs) {
            end(id, {.exit = *as});
        }
    }
    reportUnsent();
    reportStarts();
}

void SlurmBackend::noteSubmission(Tracked& tracked, const slurm::Sighting& sighting) {
    records_.hurry();
    if (tracked.evidence.started) {
        holds_.erase(partitionOf(tracked));
        return;
    }
    if (const auto accepted = sighting.lines.find("submitted"); accepted != sighting.lines.end()) {
        tracked.phase = Phase::Submitted;
        tracked.slurmId = slurm::slurmIdIn(accepted->second);
        context_.note(LogLevel::Debug, fmt::format("Submitted as Slurm job {}.", tracked.slurmId), tracked.job.task.id);
        holds_.erase(partitionOf(tracked));
        reportPending(tracked, {});
        queue_.hurry();
        return;
    }
    const auto refusal = sighting.lines.find("refused");
    if (refusal == sighting.lines.end()) {
        tracked.phase = Phase::Unsent;
        return;
    }
    std::string_view complaint = refusal->second;
    const int status = slurm::takeStatus(complaint);
    const slurm::Refusal kind = slurm::refusalOf(status, complaint);
    if (kind == slurm::Refusal::Final) {
        end(tracked.job.id, {.exit = Exit::LaunchFailed, .message = lastLine(complaint)});
        return;
    }
    const auto [hold, isNew] = holds_.try_emplace(partitionOf(tracked), Hold{.pace = refusals_});
    const std::string_view limit = slurm::limitNamedIn(complaint);
    hold->second.reason = limit.empty() ? lastLine(complaint) : limit;
    hold->second.pace.asked(context_.now());
    // A limit on submitted jobs is met again each time that one of them ends.
    const std::string warning =
        fmt::format("Slurm takes no more jobs for now, so they wait here ({}).", hold->second.reason);
    if (isNew && (kind != slurm::Refusal::Limit || warned_.insert(warning).second)) {
        context_.note(LogLevel::Warning, warning);
    }
    if (kind != slurm::Refusal::Uncertain) {
        tracked.phase = Phase::Unsent;
    } else {
        queue_.hurry();
    }
}

void SlurmBackend::noteRecords(Tracked& tracked, const slurm::Sighting& sighting, Time now) {
    slurm::Evidence& evidence = tracked.evidence;
    for (const auto& [word, details] : sighting.lines) {
        if (word == "claim" && details == "sealed") {
            tracked.sealed = true;
        } else if (word == "claim" && !std::exchange(evidence.started, true)) {
            tracked.phase = Phase::Submitted;
            tracked.slurmId = slurm::slurmIdIn(details);
            if (evidence.stopAs == Exit::Withdrawn) {
                evidence.stopAs.reset();
            }
            records_.hurry();
            lastStart_ = tracked.claimSeen = now;
        } else if (word == "exit" && !evidence.record) {
            evidence.record = slurm::exitRecordIn(details);
            tracked.recordSeen = now;
            queue_.hurry();
        } else if (word == "again") {
            evidence.requeued = true;
        } else if (word == "cancelled") {
            tracked.cancelled = true;
            queue_.hurry();
        } else if (word == "past") {
            tracked.askedPast = true;
            evidence.accounts = slurm::accountsIn(sighting);
            for (const std::string& state : {evidence.accounts.state, evidence.accounts.told}) {
                if (evidence.state.empty() && slurm::standingOf(state) == slurm::Standing::Over) {
                    evidence.state = state;
                }
            }
        }
    }
}

void SlurmBackend::noteQueue(Tracked& tracked, const slurm::Sighting& sighting, bool hadStarted) {
    slurm::Evidence& evidence = tracked.evidence;
    bool present = false;
    bool elsewhere = false;
    for (const slurm::QueueRow& row : sighting.queued) {
        if (evidence.started && !tracked.slurmId.empty() && row.id != tracked.slurmId) {
            continue;
        }
        tracked.phase = Phase::Submitted;
        const slurm::Standing standing = slurm::standingOf(row.state);
        if (standing == slurm::Standing::Over) {
            evidence.state = row.state;
            continue;
        }
        tracked.slurmId = row.id;
        if (standing == slurm::Standing::Elsewhere) {
            elsewhere = true;
            continue;
        }
        present = true;
        // A job may start between squeue and the reading of its claim, so only an earlier claim shows a requeue.
        evidence.requeued = evidence.requeued || (standing == slurm::Standing::Waiting && hadStarted);
        if (!evidence.started) {
            noteWaiting(tracked, row);
        } else if (const bool suspended = row.state == "SUSPENDED";
                   std::exchange(tracked.suspended, suspended) != suspended) {
            context_.note(LogLevel::Info,
                          fmt::format("Slurm has {} job {}.", suspended ? "suspended" : "resumed", row.id),
                          tracked.job.task.id);
        }
    }
    // This cluster may say no more of a job that a sibling runs, so then the job's own record tells of its end.
    if (elsewhere && !present && evidence.state.empty() && !evidence.record) {
        present = true;
        if (!evidence.started) {
            reportPending(tracked, "another cluster of the federation has taken it");
        }
    }
    if (present) {
        evidence.state.clear();
        tracked.goneAt = never;
    } else if (tracked.phase == Phase::Uncertain && !tracked.inherited && !tracked.sealed && !recordsDoubted_) {
        tracked.phase = Phase::Unsent;
    } else if (tracked.goneAt == never) {
        tracked.goneAt = context_.now();
        records_.hurry();
    }
}

void SlurmBackend::settle(Tracked& tracked) {
    constexpr Duration longestAccountingLag = std::chrono::seconds(15);
    const slurm::Evidence& evidence = tracked.evidence;
    const bool gone = tracked.goneAt != never && (tracked.askedPast || !slurm::needsAccounts(evidence));
    if (tracked.sealed && gone && recordsDoubted_) {
        end(tracked.job.id, {.exit = Exit::Lost, .message = "its records have vanished from the working folder"});
    } else if (tracked.sealed && gone && tracked.inherited && !evidence.stopAs) {
        end(tracked.job.id, {.exit = Exit::Withdrawn});
    } else if (tracked.sealed && (gone || evidence.stopAs)) {
        conclude(tracked);
    } else if (evidence.started && gone && slurm::needsAccounts(evidence) && evidence.accounts.lagging() &&
               context_.now() - tracked.goneAt < longestAccountingLag) {
        queue_.hurry();
    } else if (evidence.started && gone) {
        // A network file system may show a record a while after the job that wrote it has ended.
        const bool killed = evidence.accounts.signal != 0 || evidence.accounts.told == "OUT_OF_MEMORY";
        const bool expected =
            evidence.state.empty() || evidence.state == "COMPLETED" || (evidence.state == "FAILED" && !killed);
        if (evidence.record || !expected || evidence.requeued ||
            context_.now() - tracked.goneAt > context_.place.heartbeatTimeout) {
            tracked.phase = Phase::Over;
        }
    }
}

void SlurmBackend::copyOutput() {
    constexpr std::size_t mostJobs = 16;
    constexpr std::size_t mostBytes = 4U << 20U;
    std::vector<JobId> chosen =
        jobsWhere([](const Tracked& tracked) { return tracked.watched || tracked.phase == Phase::Over; });
    chosen.resize(std::min(chosen.size(), mostJobs));
    std::string script;
    for (const JobId id : chosen) {
        jobs_.at(id).watched = false;
        for (const Stream stream : {Stream::Out, Stream::Err}) {
            FileAtPath kept(context_.place.outputFile(id, stream));
            script += fmt::format("output {}.{} {} {}\n", id.name(), stream == Stream::Out ? "out" : "err",
                                  kept.open(QIODevice::ReadOnly) ? kept.size() : 0, mostBytes);
        }
    }
    call(script, [this, chosen](std::string_view answer) {
        for (const JobId id : chosen) {
            bool more = false;
            for (const Stream stream : {Stream::Out, Stream::Err}) {
                const std::string_view bytes = slurm::takeBlock(answer);
                more = (keepOutput(id, stream, bytes) && bytes.size() == mostBytes) || more;
            }
            if (const Tracked& tracked = jobs_.at(id); tracked.phase == Phase::Over && !more) {
                conclude(tracked);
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

void SlurmBackend::conclude(const Tracked& tracked) {
    slurm::Evidence evidence = tracked.evidence;
    evidence.timeLimit = slurm::timeLimitOf(tracked.job.task, context_.endpoint);
    evidence.repeatable = tracked.job.task.repeatable;
    const JobId id = tracked.job.id;
    if (evidence.record && !evidence.record->leftovers.empty()) {
        context_.note(LogLevel::Warning,
                      fmt::format("The command left processes running ({}), which were stopped before they had "
                                  "finished. End it with `wait`, or raise kill_grace.",
                                  lastLine(fmt::format("{}", fmt::join(evidence.record->leftovers, ", ")))),
                      id.attempt.task);
    }
    end(id, slurm::verdictOn(evidence, readFileTail(context_.place.outputFile(id, Stream::Err), 4096)));
}

} // namespace signalbox
