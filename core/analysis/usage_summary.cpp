#include "core/analysis/usage_summary.h"

#include "core/analysis/allocated_at.h"
#include "core/analysis/cut.h"
#include "core/analysis/recorded_states.h"
#include "core/analysis/tally.h"
#include "core/analysis/team_shares.h"

namespace signalbox {
namespace {

std::optional<double> medianOf(std::vector<double>& values) {
    if (values.empty()) {
        return std::nullopt;
    }
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return values.size() % 2 == 1 ? *middle : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

/// The mean of an amount in each step of the period. An addition costs the same however long it lasts.
class StepMeans {
public:
    /// `from` and `to` are measured in steps.
    void add(double from, double to, double amount) {
        if (amount > 0 && to > from) {
            change(from, amount);
            change(to, -amount);
        }
    }

    [[nodiscard]] std::vector<double> means() const {
        std::vector<double> result;
        double level = 0;
        for (const double change : changes_ | std::views::take(Usage::steps)) {
            level += change;
            result.push_back(std::max(level, 0.0));
        }
        return result;
    }

private:
    void change(double at, double by) {
        changes_.resize(Usage::steps + 2);
        const double step = std::floor(at);
        changes_[static_cast<std::size_t>(step)] += by * (step + 1 - at);
        changes_[static_cast<std::size_t>(step) + 1] += by * (at - step);
    }

    std::vector<double> changes_;
};

class UsageTally {
public:
    void addTask(const Snapshot& run, const Task& task) {
        const TaskRecord& record = run[task.id];
        const bool started = record.start != never;
        ++row_.jobs;
        if (started) {
            waits_.add(waitOf(record));
        }
        if (!record.ended()) {
            return;
        }
        countEnding(run.inputs, task.id, record);
        if (started && task.timeLimit != forever && task.timeLimit > Duration()) {
            limitShares_.push_back(toSeconds(record.ran) / toSeconds(task.timeLimit));
        }
        if (const Recording* recording = run.inputs.recording(task.id); started && recording != nullptr) {
            addMeasured(task, *recording);
        }
    }

    void addHeld(const Resources& held, const HeldStretch& stretch, const Usage& period) {
        const auto [from, to, part] = stretch;
        const auto step = [&](Time time) {
            return toSeconds(time - period.from) / toSeconds(period.to - period.from) * Usage::steps;
        };
        row_.cpuHours += part * held.cpus.value() * inHours(toSeconds(to - from));
        row_.gpuHours += part * held.gpus.value() * inHours(toSeconds(to - from));
        cpus_.add(step(from), step(to), part * held.cpus.value());
        gpus_.add(step(from), step(to), part * held.gpus.value());
    }

    UsageRow finish(TaskGroup group) {
        waits_.computePercentiles();
        row_.group = std::move(group);
        row_.wait = waits_.spread();
        row_.limitUsed = medianOf(limitShares_);
        row_.memoryUsed = medianOf(memoryShares_);
        row_.cpuUsed = cpuAllocated_ > 0 ? std::optional(cpuUsed_ / cpuAllocated_) : std::nullopt;
        row_.cpus = cpus_.means();
        row_.gpus = gpus_.means();
        return std::move(row_);
    }

private:
    void countEnding(const RunInputs& inputs, TaskId id, const TaskRecord& record) {
        const std::optional<Ending> ending =
            isRecorded(inputs) ? std::optional(endingOf(*inputs.recording(id))) : std::nullopt;
        if (ending ? ending == Ending::Failed : record.phase == TaskPhase::Failed) {
            ++row_.failed;
        } else if (shownState(inputs, id, record).phase != TaskPhase::Completed && ending != Ending::Untimed) {
            ++(record.start == never ? row_.neverStarted : row_.cutShort);
        }
    }

    void addMeasured(const Task& task, const Recording& recording) {
        if (recording.memoryUsed && task.request.memory > Bytes()) {
            memoryShares_.push_back(recording.memoryUsed->value() / task.request.memory.value());
        }
        if (recording.cpuTime != forever && recording.start != never && recording.finish != never) {
            cpuUsed_ += toSeconds(recording.cpuTime);
            cpuAllocated_ += task.request.cpus.value() * toSeconds(recording.finish - recording.start);
        }
    }

    UsageRow row_;
    ValueTally waits_;
    std::vector<double> limitShares_;
    std::vector<double> memoryShares_;
    double cpuUsed_ = 0;
    double cpuAllocated_ = 0;
    StepMeans cpus_;
    StepMeans gpus_;
};

/// Of a job that was still running, a log vouches only for the time up to its own last word on it. A watch has just
/// seen it.
Time heldUntil(const Snapshot& run, const AttemptRecord& attempt) {
    const bool inLog = attempt.ended == never && isRecorded(run.inputs) && run.inputs.mode() != Mode::Watched;
    return inLog ? run.inputs.recording(attempt.id.task)->finish : attempt.ended;
}

} // namespace

SnapshotPtr usagePeriod(const SnapshotPtr& run, TimeRange range) {
    const std::optional<Time>& periodStart = run->inputs.scenario().workload->periodStart;
    if (range.from == TimeRange().from && periodStart > run->begin) {
        range.from = *periodStart;
    }
    return run->range || range == TimeRange() ? run : cutTo(*run, range);
}

Usage usageOf(const Snapshot& run, Grouping by) {
    Usage usage{.by = by, .from = std::min(run.begin, run.now), .to = run.now, .main = mainResourceOf(run)};
    TaskGroups groups(run, by);
    std::vector<UsageTally> tallies;
    UsageTally total;
    const TeamShares teams(run);
    for (std::size_t index = 0; index < run.tasks.size(); ++index) {
        const TaskRecord& record = run.tasks[index];
        if (record.arrival == never) {
            continue;
        }
        const Task task = run.inputs.task(TaskId(index));
        const std::size_t number = groups.numberOf(task);
        tallies.resize(std::max(tallies.size(), number + 1));
        tallies[number].addTask(run, task);
        total.addTask(run, task);
        for (AttemptIndex next = record.lastAttempt; next && run.depth == Depth::Full; next = run[next].previous) {
            const AttemptRecord& attempt = run[next];
            const Time from = std::max(allocatedAt(attempt), usage.from);
            if (const Time to = std::min(heldUntil(run, attempt), usage.to); from < to) {
                const Resources held = attempt.allocation.held();
                for (const HeldStretch& stretch : teams.stretchesOf(attempt, from, to)) {
                    tallies[number].addHeld(held, stretch, usage);
                    total.addHeld(held, stretch, usage);
                }
            }
        }
    }
    for (UsageTally& tally : tallies) {
        usage.rows.push_back(tally.finish(groups[usage.rows.size()]));
    }
    usage.total = total.finish({});
    std::ranges::sort(usage.rows, {}, [&](const UsageRow& row) {
        const std::optional<SizeClass>& size = row.group.selection.size;
        return std::pair(size ? size->most : -usage.hoursOf(row), std::string_view(row.group.name));
    });
    return usage;
}

} // namespace signalbox
