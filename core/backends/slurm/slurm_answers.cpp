// What the Slurm back end makes of the answers of login.sh.

#include "core/agent/posix.h"
#include "core/backends/byte_strings.h"
#include "core/backends/durable_file.h"
#include "core/backends/exits.h"
#include "core/backends/slurm/sbatch.h"
#include "core/backends/slurm/slurm_backend.h"
#include "core/model/errors.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

std::string endOfFile(const std::filesystem::path& path) {
    constexpr qint64 most = 4096;
    FileAtPath file(path);
    return file.open(QIODevice::ReadOnly) && file.seek(std::max<qint64>(file.size() - most, 0))
               ? file.readAll().toStdString()
               : "";
}

} // namespace

void SlurmBackend::digest(std::string_view answer, const std::vector<JobId>& asked) {
    std::map<std::string, slurm::Sighting> sightings = slurm::sightingsIn(answer);
    std::map<std::string, std::string>& general = sightings["-"].lines;
    if (general.contains("partitions")) {
        const std::vector<std::string> names = slurm::split(general["partitions"], " ");
        partitions_.emplace(names.begin(), names.end());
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
    if (general.contains("down")) {
        contact_.missed(fmt::format("Slurm cannot be used ({}).", lastLine(general["down"])));
    } else if (listed && partitions_) {
        contact_.heard();
    }

    std::vector<JobId> returned;
    for (const JobId id : asked) {
        const slurm::Sighting& sighting = sightings[id.name()];
        Tracked& tracked = jobs_.at(id);
        const bool hadStarted = tracked.evidence.started;
        noteRecords(tracked, sighting);
        if (sighting.lines.contains("submitted") || sighting.lines.contains("refused") ||
            sighting.lines.contains("skipped")) {
            noteSubmission(tracked, sighting);
        } else if (listed) {
            noteQueue(tracked, sighting, hadStarted);
        }
        if (jobs_.contains(id) && tracked.phase == Phase::Unsent) {
            returned.push_back(id);
        } else if (jobs_.contains(id)) {
            settle(tracked);
        }
    }
    line_.insert(line_.begin(), returned.begin(), returned.end());
    for (const JobId id : returned) {
        if (const std::optional<Exit> as = jobs_.at(id).evidence.stopAs) {
            end(id, {.exit = *as});
        }
    }
}

void SlurmBackend::noteSubmission(Tracked& tracked, const slurm::Sighting& sighting) {
    records_.hurry();
    if (tracked.evidence.started) {
        refused_ = false;
        return;
    }
    if (const auto accepted = sighting.lines.find("submitted"); accepted != sighting.lines.end()) {
        tracked.phase = Phase::Submitted;
        tracked.slurmId = slurm::slurmIdIn(accepted->second);
        contact_.note(LogLevel::Debug, fmt::format("Submitted as Slurm job {}.", tracked.slurmId), tracked.job.task.id);
        refused_ = false;
        refusals_.hurry();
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
    if (!std::exchange(refused_, true)) {
        contact_.note(LogLevel::Warning,
                      fmt::format("Slurm takes no more jobs for now, so they wait here ({}).", lastLine(complaint)));
    }
    refusals_.asked(context_.listener.now());
    if (kind == slurm::Refusal::Limit) {
        tracked.phase = Phase::Unsent;
    } else {
        queue_.hurry();
    }
}

void SlurmBackend::noteRecords(Tracked& tracked, const slurm::Sighting& sighting) {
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
            context_.listener.report(WarmthChanged{context_.id, Warmth::Warm});
            context_.listener.started(tracked.job.id);
        } else if (word == "exit" && !evidence.record) {
            evidence.record = slurm::exitRecordIn(details);
            queue_.hurry();
        } else if (word == "again") {
            evidence.requeued = true;
        } else if (word == "cancelled") {
            tracked.cancelled = true;
            queue_.hurry();
        } else if (word == "past") {
            tracked.askedPast = true;
            const std::string state = details.substr(0, details.find(' '));
            evidence.state = slurm::standingOf(state) == slurm::Standing::Over ? state : "";
        }
    }
}

void SlurmBackend::noteQueue(Tracked& tracked, const slurm::Sighting& sighting, bool hadStarted) {
    slurm::Evidence& evidence = tracked.evidence;
    bool present = false;
    for (const auto& [id, state, reason, onePartition] : sighting.queued) {
        if (evidence.started && !tracked.slurmId.empty() && id != tracked.slurmId) {
            continue;
        }
        tracked.phase = Phase::Submitted;
        const slurm::Standing standing = slurm::standingOf(state);
        if (standing == slurm::Standing::Over) {
            evidence.state = state;
            continue;
        }
        present = true;
        tracked.slurmId = id;
        // A job may start between squeue and the reading of its claim, so only an earlier claim shows a requeue.
        evidence.requeued = evidence.requeued || (standing == slurm::Standing::Waiting && hadStarted);
        if (onePartition && slurm::isHopeless(reason) && !evidence.started && !evidence.stopAs) {
            evidence.obstacle = reason;
            stop(tracked.job.id, Exit::Withdrawn);
        } else if (slurm::needsAttention(reason) && std::exchange(tracked.reason, reason) != reason) {
            contact_.note(LogLevel::Warning, fmt::format("Slurm job {} will not start as things are: {}.", id, reason),
                          tracked.job.task.id);
        }
    }
    if (present) {
        evidence.state.clear();
        tracked.goneAt = never;
    } else if (tracked.phase == Phase::Uncertain && !tracked.inherited && !tracked.sealed && !recordsDoubted_) {
        tracked.phase = Phase::Unsent;
    } else if (tracked.goneAt == never) {
        tracked.goneAt = context_.listener.now();
        records_.hurry();
    }
}

void SlurmBackend::settle(Tracked& tracked) {
    const slurm::Evidence& evidence = tracked.evidence;
    const bool gone = tracked.goneAt != never && (!evidence.state.empty() || tracked.askedPast);
    if (tracked.sealed && gone && recordsDoubted_) {
        end(tracked.job.id, {.exit = Exit::Lost, .message = "its records have vanished from the working folder"});
    } else if (tracked.sealed && gone && tracked.inherited && !evidence.stopAs) {
        end(tracked.job.id, {.exit = Exit::Withdrawn});
    } else if (tracked.sealed && (gone || evidence.stopAs)) {
        conclude(tracked);
    } else if (evidence.started && gone) {
        // A network file system may show a record a while after the job that wrote it has ended.
        const bool expected = evidence.state.empty() || evidence.state == "COMPLETED" || evidence.state == "FAILED";
        if (evidence.record || !expected || evidence.requeued ||
            context_.listener.now() - tracked.goneAt > context_.place.heartbeatTimeout) {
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
    if (bytes.empty() || (!agent::nearlyFull(context_.place.folder) && file.open(QIODevice::Append) &&
                          file.write(block) == block.size() && file.flush())) {
        return true;
    }
    contact_.note(LogLevel::Warning, "Some of the task's output was not kept: the disk is nearly full.",
                  id.attempt.task);
    return false;
}

void SlurmBackend::conclude(const Tracked& tracked) {
    slurm::Evidence evidence = tracked.evidence;
    evidence.timeLimit = slurm::timeLimitOf(tracked.job.task, context_.endpoint);
    evidence.repeatable = tracked.job.task.repeatable;
    const JobId id = tracked.job.id;
    end(id, slurm::verdictOn(evidence, endOfFile(context_.place.outputFile(id, Stream::Err))));
}

} // namespace signalbox
