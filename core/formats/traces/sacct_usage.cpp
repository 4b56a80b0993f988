#include "core/formats/traces/sacct_usage.h"

#include "core/formats/traces/sacct_fields.h"
#include "core/model/quantities.h"

namespace signalbox::formats {
namespace {

/// Slurm writes 0 where it measured nothing.
std::optional<Bytes> measuredBytes(std::string_view text) {
    const std::optional<Bytes> size = text.empty() ? std::nullopt : parseBytes(text, Bytes(1));
    return size > Bytes() && !size->isUnlimited() ? size : std::nullopt;
}

} // namespace

void SacctUsage::beginJob(TaskId task, std::string_view id) {
    task_ = task;
    id_ = id;
    memoryUnknown_ = false;
    const std::optional<Duration> own = cpuTime();
    hasOwnCpuTime_ = own.has_value();
    if (own) {
        recording().cpuTime = *own;
    }
    addMemory();
}

void SacctUsage::addStep(std::string_view jobId) {
    const bool wasCut = jobId.ends_with('+') || id_.ends_with('+');
    if (!task_ || (jobId != id_ && !wasCut)) {
        return;
    }
    if (const std::optional<Duration> used = hasOwnCpuTime_ ? std::nullopt : cpuTime()) {
        Duration& sum = recording().cpuTime;
        sum = std::min((sum == forever ? Duration{} : sum) + *used, fromSeconds(limits::seconds));
    }
    addMemory();
}

/// It is 0 in every row of `sacct --allocations`.
std::optional<Duration> SacctUsage::cpuTime() const {
    const std::optional<Duration> time = cpuTime_ ? parseDuration(table_.text(cpuTime_)) : std::nullopt;
    return time > Duration{} && time < fromSeconds(limits::seconds) ? time : std::nullopt;
}

void SacctUsage::addMemory() {
    std::optional<Bytes> total = measuredBytes(tresValue(table_.text(totals_), "mem"));
    const std::optional<Bytes> largest = measuredBytes(table_.text(largest_));
    const std::optional<Bytes> mean = measuredBytes(table_.text(mean_));
    const std::optional<double> processes = quickNumber(table_.text(processes_));
    if (!total && processes.value_or(quickNumber(table_.text(nodes_)).value_or(1)) <= 1) {
        total = largest;
    } else if (!total && mean && processes) {
        total = *mean * std::llround(*processes);
    }
    memoryUnknown_ = memoryUnknown_ || (largest && !total);
    if (total || memoryUnknown_) {
        recording().memoryUsed = memoryUnknown_ ? std::nullopt : std::max(recording().memoryUsed, total);
    }
}

/// A log without starts or states has had no recordings so far.
Recording& SacctUsage::recording() {
    tasks_.recordings.resize(tasks_.size());
    return tasks_.recordings[task_];
}

} // namespace signalbox::formats
