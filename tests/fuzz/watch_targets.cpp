// What squeue and sacct tell a watch, all the way into its log, and a file of Slurm's estimates.

#include "core/analysis/recorded_states.h"
#include "core/formats/clusters/slurm_estimates.h"
#include "core/watch/slurm/accounting.h"
#include "core/watch/slurm/job_ledger.h"
#include "core/watch/slurm/queue_entries.h"
#include "tests/fuzz/targets.h"

namespace signalbox::fuzz {
namespace {

constexpr const char* queueSeed =
    "1_1|2|ann|a|q|p|1750000000|1750000000|1750000005|NONE|0:05|5:00|RUNNING|0|1|2|cpu=2,mem=1G|gres:gpu:1|N/"
    "A|n1|(null)|"
    "(null)|NO|9|None|(null)|two\nlines|\n"
    "1_[3-9:3,11%1]|1|ann|a|q|p,r|1750000000|N/A|N/A|N/A|0:00|UNLIMITED|PENDING|0:0|1|1|cpu=1|N/A|N/A||a&b|(null)|OK|9|"
    "JobArrayTaskLimit|(null)|job|\n"
    "4+0|4|bob|a|q|p|1750000001|N/A|N/A|N/A|0:00|5:00|PENDING|0:0|1|1|cpu=1|N/A|gres/"
    "gpu:2||(null)|(null)|OK|9|Dependency|"
    "afterok:2(unfulfilled)?aftercorr:1_*(unfulfilled)?singleton(unfulfilled)|job|\n"
    "5|5|bob|a|q|p|1750000001|1750000001|1750000002|1750000003|0:01|5:00|FAILED|768|1|1|cpu=1|N/A|N/"
    "A|n[1-2]|(null)|(null)|OK|9|"
    "None|(null)|job|\n";

constexpr const char* endedSeed =
    "JobID|Submit|Eligible|Start|End|Elapsed|State|ExitCode|AllocTRES|NodeList|JobName|\n"
    "1|1750000000|1750000000|1750000001|1750000003|0:02|REQUEUED|0:0|cpu=1|n1|two\nlines|\n"
    "1|1750000003|1750000004|1750000004|1750000005|0:01|RESIZING|0:9|cpu=1|n1|job|\n"
    "2_[1-5]|1750000000|Unknown|None|1750000003|0:00|CANCELLED by 0|0:0||None assigned|job|\n";

/// As two polls in a row would, with the same answers.
void writeIntoLog(const std::vector<polling::SlurmJob>& ended, const polling::QueueListing& listing) {
    Workload log;
    log.origin = {.since1970 = fromSeconds(1'750'000'000)};
    log.periodStart = Time();
    ClusterStatus status;
    polling::ArrayThrottles throttles;
    for (const Time now : {timeAt(10), timeAt(40)}) {
        polling::JobLedger ledger(log, {std::exchange(status.polledAt, now), now, now, std::chrono::minutes(5)});
        const std::vector<polling::WaitingTask> waiting = ledger.take(ended, listing);
        status.queue = polling::queueEntries(log, listing, waiting, status, throttles);
    }
    require(log.recordings.size() == log.size(), "each task has a recording");
    for (const TaskId task : log.rows().ids()) {
        require((status.entryOf(task) != nullptr) == polling::isWaiting(log.recordings[task]),
                "each waiting job has an entry");
    }
    for (const QueueEntry& entry : status.queue) {
        require(
            std::ranges::all_of(
                entry.after, [&](TaskId other) { return other != entry.job && isUnfinished(log.recordings[other]); }),
            "a job waits only for other, unfinished ones");
    }
}

void readAsQueue(std::string_view text) {
    writeIntoLog({}, polling::readQueueListing(text, "|", timeAt(1'750'000'010)));
}

void readAsAccounting(std::string_view text) {
    writeIntoLog(polling::readEndedJobs(text, "|").jobs, {});
}

void readAsEstimates(std::string_view text) {
    Workload log;
    log.add({}, "7");
    log.recordings.push_back({.start = timeAt(10), .finish = timeAt(20)});
    formats::ExportClock clock({.since1970 = fromSeconds(1'750'000'000)}, "UTC");
    LoadNotes notes;
    formats::addSlurmEstimates(formats::Source::fromBytes(std::string(text), "estimates"), clock, log, notes);
    require(log.recordings.front().estimatedStart <= never, "an estimate is in range");
}

} // namespace

std::vector<Target> watchTargets() {
    return {parserTarget("watched-queue", readAsQueue, {queueSeed}),
            parserTarget("watched-accounting", readAsAccounting, {endedSeed}),
            parserTarget("slurm-estimates", readAsEstimates,
                         {"job,asked_at,estimated_start\n7,1750000001,2025-06-15T15:10:00\n7,1750000002,N/A\n"})};
}

} // namespace signalbox::fuzz
