#include "core/analysis/stage_use.h"

#include <absl/container/flat_hash_set.h>

namespace signalbox {
namespace {

/// A level made of amounts that each last for a while.
class LevelSum {
public:
    void add(Time from, Time to, double amount) {
        if (from < to) {
            changes_.emplace_back(from, amount);
            changes_.emplace_back(to, -amount);
        }
    }

    TimeSeries over(const Snapshot& run) && {
        // Adding and taking away leaves a trace of rounding, which must not show as a step.
        constexpr double resolution = 1e6;
        if (changes_.empty()) {
            return {};
        }
        std::ranges::sort(changes_);
        LevelSeries level;
        level.set(std::min(run.begin, changes_.front().first), 0);
        double sum = 0;
        for (const auto& [time, change] : changes_) {
            if (time < run.now) {
                sum += change;
                level.set(time, std::max(0.0, std::round(sum * resolution) / resolution));
            }
        }
        const TimeSeries whole = level.until(run.now);
        return run.range ? whole.between(run.range->from, run.range->to) : whole;
    }

private:
    std::vector<std::pair<Time, double>> changes_;
};

class StageTally {
public:
    explicit StageTally(const Snapshot& run)
        : run_(run), allGpus_(run.inputs.catalog().totalResources().gpus.value()) {}

    /// A trainer keeps its latest pace until it reports again or ends.
    void addMeasured(const AttemptRecord& attempt, std::span<const TrainerPace> paces) {
        for (const TrainerPace& pace : paces) {
            const Time to = &pace == &paces.back() && attempt.ended > run_.now ? run_.now : pace.to;
            if (!pace.measured.profile.stages.empty()) {
                addStages(attempt, pace.measured.profile, pace.stepsPerSecond, pace.from, to);
            }
            cpus_.add(pace.from, to, pace.measured.cpus);
            readRate_.add(pace.from, to, pace.measured.readRate);
            if (pace.measured.gpus) {
                gpus_.add(pace.from, to, *pace.measured.gpus);
            }
        }
    }

    /// The pace of a team changes as each member ends. A job on its own is a team of one.
    void addSimulated(std::span<const AttemptRecord* const> team) {
        std::vector<std::pair<const AttemptRecord*, StageProfile>> members;
        Time from{Duration::min()};
        for (const AttemptRecord* attempt : team | std::views::take(cycleSlots)) {
            const Task task = run_.inputs.task(attempt->id.task);
            if (const StageProfile* stages = stagesOf(task, run_.inputs.catalog()[task.function])) {
                members.emplace_back(attempt, *stages);
                from = std::max(from, after(attempt->started, attempt->startup));
            }
        }
        std::ranges::sort(members, std::greater(), [](const auto& member) { return member.first->ended; });
        for (; !members.empty(); members.pop_back()) {
            absl::InlinedVector<const StageProfile*, cycleSlots> profiles;
            std::ranges::transform(members, std::back_inserter(profiles), [](const auto& it) { return &it.second; });
            const double iteration = interleave(profiles).iteration;
            const Time to = std::min(members.back().first->ended, run_.now);
            for (const auto& [attempt, stages] : members) {
                addStages(*attempt, stages, iteration > 0 ? 1 / iteration : 0, from, to);
            }
            from = std::max(from, to);
        }
    }

    StageUse finish(std::size_t jobs) && {
        StageUse use{.jobs = jobs, .jobsStaged = staged_.size()};
        std::ranges::transform(stages_, use.stages.begin(), [&](LevelSum& sum) { return std::move(sum).over(run_); });
        use.cpus = std::move(cpus_).over(run_);
        use.gpus = std::move(gpus_).over(run_);
        use.readRate = std::move(readRate_).over(run_);
        return use;
    }

private:
    void addStages(const AttemptRecord& attempt, const StageProfile& profile, double stepsPerSecond, Time from,
                   Time to) {
        staged_.insert(attempt.id.task);
        const double weight = attempt.allocation.held().gpus.value() / allGpus_;
        const std::array<double, cycleSlots> seconds = stageSeconds(profile);
        for (std::size_t stage = 0; stage < cycleSlots; ++stage) {
            stages_.at(stage).add(from, to, weight * std::min(seconds.at(stage) * stepsPerSecond, 1.0));
        }
    }

    const Snapshot& run_;
    double allGpus_;
    std::array<LevelSum, cycleSlots> stages_;
    LevelSum cpus_;
    LevelSum gpus_;
    LevelSum readRate_;
    absl::flat_hash_set<TaskId> staged_;
};

} // namespace

StageUse stageUseOf(const Snapshot& run, const TrainerPaces& paces) {
    const Catalog& catalog = run.inputs.catalog();
    if (catalog.totalResources().gpus <= Gpus{}) {
        return {};
    }
    StageTally tally(run);
    absl::flat_hash_set<TaskId> jobs;
    std::map<TeamId, std::vector<const AttemptRecord*>> teams;
    for (const AttemptRecord& attempt : run.attempts) {
        if (attempt.started > run.now || attempt.allocation.held().gpus <= Gpus{} ||
            catalog[run.inputs.task(attempt.id.task).function].training) {
            continue;
        }
        jobs.insert(attempt.id.task);
        if (run.inputs.mode() != Mode::Simulated) {
            if (const auto measured = paces.find(attempt.id); measured != paces.end()) {
                tally.addMeasured(attempt, measured->second);
            }
        } else if (attempt.allocation.team) {
            teams[attempt.allocation.team].push_back(&attempt);
        } else {
            tally.addSimulated(std::array{&attempt});
        }
    }
    for (const auto& [id, team] : teams) {
        tally.addSimulated(team);
    }
    return std::move(tally).finish(jobs.size());
}

} // namespace signalbox
