#include "core/run/fitted_jobs.h"

#include "core/model/interleave.h"
#include "core/model/measured_stages.h"
#include "core/model/policy_samples.h"
#include "core/model/quantities.h"
#include "core/predict/models.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {
namespace {

/// Start-up is timed until a step has ended, and a stop waits on average for half of one. Those steps are work.
struct LostSeconds {
    double starting = 0;
    double stopping = 0;

    explicit LostSeconds(const TrainerMeasured& measured) {
        const double step = measured.stepsPerSecond > 0 ? 1 / measured.stepsPerSecond : 0;
        starting = std::max(toSeconds(measured.startup) - step, 0.0);
        stopping = std::max(toSeconds(measured.checkpoint) - step / 2, 0.0);
    }
};

/// The same curve in epochs from the job's start. One that began after a sudden drop may not reach back so far, and is
/// moved there instead.
std::array<double, 3> fromFirstEpoch(const LossCurve& curve) {
    const double shifted = curve.b[1] - curve.b[0] * curve.origin;
    return {curve.b[0], shifted > 0 ? shifted : curve.b[1], curve.b[2]};
}

void editDetail(TaskRow& row, const std::function<void(TaskDetail&)>& edit) {
    auto detail = std::make_shared<TaskDetail>(row.details());
    edit(*detail);
    row.detail = std::move(detail);
}

} // namespace

FittedJobs::FittedJobs(const Snapshot& run) : run_(run), fits_(run.inputs.catalog().functions().size()) {
    readSamples();
    for (const AttemptRecord& attempt : run.attempts) {
        if (const auto found = measured_.find(attempt.id); found != measured_.end() && attempt.exit) {
            addAttempt(attempt, found->second);
        }
    }
    fitSpeeds();
}

void FittedJobs::readSamples() {
    std::map<TaskId, std::map<int, double>> losses;
    for (const auto& [time, sample] : run_.policySamples) {
        const std::vector<double>& values = sample.values;
        if (std::optional<TrainerMeasured> measured = measuredIn(sample)) {
            TrainerMeasured& last = measured_[measured->attempt];
            measured->startup = std::max(measured->startup, last.startup); // It is not known after a resume.
            last = std::move(*measured);
        } else if (sample.name == samples::probe && values.size() >= 4 && values[3] > 0) {
            const JobSize size{static_cast<int>(values[0]), static_cast<int>(values[1])};
            fits_[run_.inputs.task(sample.task).function].stepSeconds[size].add(1 / values[3], values[2] * values[3]);
        } else if (sample.name == samples::losses) {
            for (std::size_t i = 0; i + 1 < values.size(); i += 2) {
                losses[sample.task][static_cast<int>(values[i])] = values[i + 1];
            }
        }
    }
    for (const auto& [task, byEpoch] : losses) {
        if (FunctionFit& fit = fits_[run_.inputs.task(task).function]; byEpoch.size() > fit.lossesFitted) {
            std::vector<EpochLoss> history;
            std::ranges::transform(byEpoch, std::back_inserter(history),
                                   [](const auto& entry) { return EpochLoss{entry.first, entry.second}; });
            fit.loss = fitLoss(history);
            fit.lossesFitted = history.size();
        }
    }
}

void FittedJobs::addAttempt(const AttemptRecord& attempt, const TrainerMeasured& measured) {
    FunctionFit& fit = fits_[run_.inputs.task(attempt.id.task).function];
    const LostSeconds lost(measured);
    if (measured.startup > Duration{}) {
        (measured.resumed ? fit.resume : fit.start).add(lost.starting);
    }
    if (measured.checkpoint > Duration{}) {
        fit.checkpoint.add(lost.stopping);
    }
    if (const JobSize size{attempt.allocation.servers(), attempt.allocation.workers()};
        measured.stepsPerSecond > 0 && size.servers > 0 && size.workers > 0 && !attempt.id.isProbe()) {
        fit.stepSeconds[size].add(1 / measured.stepsPerSecond, secondsWorked(attempt) * measured.stepsPerSecond);
    }
}

void FittedJobs::fitSpeeds() {
    const Catalog& catalog = run_.inputs.catalog();
    // A run does not probe the sizes that earlier ones have measured.
    const Models earlier(run_.inputs.sharedCatalog(), {}, run_.inputs.scenario().priors);
    for (const FunctionId id : fits_.ids()) {
        if (!catalog[id].training) {
            continue;
        }
        SpeedModel speed(catalog[id].training->mode);
        for (const auto& [size, seconds] : earlier.training().speed(id).points()) {
            speed.learn(size, seconds);
        }
        for (const auto& [size, seconds] : fits_[id].stepSeconds) {
            if (seconds.weight > 0) {
                speed.learn(size, seconds.valueOr(0));
            }
        }
        if (!speed.points().empty()) {
            fits_[id].speed = std::move(speed);
        }
    }
}

TrainerMeasured FittedJobs::measuredOf(const AttemptRecord& attempt) const {
    const auto found = measured_.find(attempt.id);
    return found == measured_.end() ? TrainerMeasured() : found->second;
}

double FittedJobs::secondsWorked(const AttemptRecord& attempt) const {
    const Duration ran = attempt.runTime > Duration{} ? attempt.runTime : attempt.ended - attempt.started;
    const TrainerMeasured measured = measuredOf(attempt);
    const LostSeconds lost(measured);
    // A simulation charges its function's start-up even to a task whose own is not known.
    const double starting =
        measured.startup > Duration{} ? lost.starting : fits_[run_.inputs.task(attempt.id.task).function].startup();
    return std::max(toSeconds(ran) - starting - lost.stopping, 0.0);
}

void FittedJobs::applyTo(FunctionId id, FunctionEntry& function) const {
    const FunctionFit& fit = fits_[id];
    Function& declared = function.declared;
    if (fit.timed()) {
        declared.startup = {fromSeconds(fit.startup())};
        declared.restart = fromSeconds(fit.restart());
    } else if (!declared.startup.empty() || declared.stages) {
        declared.startup = {Duration{}}; // It is part of the measured times.
    }
    if (!declared.training) {
        return;
    }
    // The measurements include the hardware's speed, and any traffic between nodes.
    const Catalog& catalog = run_.inputs.catalog();
    for (const EndpointId endpoint : catalog.endpoints().ids()) {
        const std::string& group = catalog.groups()[catalog[endpoint].groupId];
        if (run_.inputs.truth(endpoint).speed != 1 || function.truth.speedInGroup.contains(group)) {
            function.truth.speedInGroup[group] = 1;
        }
    }
    function.truth.training = {.stepTime = fit.speed ? fit.speed->curve().weights : StepCurve::Terms{0, 1, 0, 0, 0}};
    declared.training->mode = fit.speed ? declared.training->mode : TrainingMode::Sync;
    if (fit.loss) {
        function.truth.training->loss = fromFirstEpoch(*fit.loss);
    }
}

std::optional<StageProfile> FittedJobs::meanProfile(std::span<const AttemptRecord* const> attempts) const {
    // Team mates slow each other's stages, which a simulation adds by itself.
    for (const bool aloneOnly : {true, false}) {
        Mean iteration;
        std::array<Mean, cycleSlots> stages;
        for (const AttemptRecord* attempt : attempts) {
            const TrainerMeasured measured = measuredOf(*attempt);
            if (measured.profile.iteration > Duration{} && !(aloneOnly && attempt->allocation.team)) {
                const double steps = secondsWorked(*attempt) * measured.stepsPerSecond;
                iteration.add(toSeconds(measured.profile.iteration), steps);
                for (std::size_t stage = 0; stage < measured.profile.stages.size(); ++stage) {
                    stages[stage].add(toSeconds(measured.profile.stages[stage]), steps);
                }
            }
        }
        if (iteration.weight > 0) {
            StageProfile profile{.iteration = fromSeconds(iteration.valueOr(0))};
            if (stages[0].weight > 0) {
                std::ranges::transform(stages, std::back_inserter(profile.stages),
                                       [](const Mean& stage) { return fromSeconds(stage.valueOr(0)); });
            }
            return profile;
        }
    }
    return std::nullopt;
}

void FittedJobs::applyTo(std::span<const AttemptRecord* const> attempts, TaskRow& row) const {
    const Catalog& catalog = run_.inputs.catalog();
    const AttemptRecord& last = *attempts.back();
    const Task task = run_.inputs.task(last.id.task);
    if (catalog[task.function].training) {
        applyToTraining(attempts, row);
        return;
    }
    const std::optional<StageProfile> mean = meanProfile(attempts);
    double seconds = 0;
    for (const AttemptRecord* attempt : attempts) {
        const double pace = mean ? measuredOf(*attempt).stepsPerSecond * toSeconds(mean->iteration) : 0;
        seconds += secondsWorked(*attempt) * (pace > 0 ? pace : 1);
    }
    // A duration is at speed 1, and the simulator divides it by the speed of wherever the task lands.
    const std::map<std::string, double>& speeds = run_.inputs.truth(task.function).speedInGroup;
    const auto inGroup = speeds.find(catalog.groups()[catalog[last.endpoint].groupId]);
    const double speed = inGroup == speeds.end() ? run_.inputs.truth(last.endpoint).speed : inGroup->second;
    row.truth = {.duration = fromSeconds(seconds * speed), .recorded = true};
    if (!mean) {
        return;
    }
    std::optional<StageProfile> profile = profileFrom(*mean, stagesOf(task, catalog[task.function]));
    for (const AttemptRecord* attempt : attempts) {
        if (TrainerMeasured use = measuredOf(*attempt); !profile && use.gpus) {
            use.profile = *mean;
            profile = stagesFromUse(use, attempt->allocation.shares.front().held.gpus);
        }
    }
    if (profile) {
        editDetail(row, [&](TaskDetail& detail) { detail.stages = profile; });
    }
}

void FittedJobs::applyToTraining(std::span<const AttemptRecord* const> attempts, TaskRow& row) const {
    const FunctionId function = run_.inputs.task(attempts.back()->id.task).function;
    const std::optional<SpeedModel>& speed = fits_[function].speed;
    const auto stepSeconds = [&](int servers, int workers) {
        return speed ? speed->curve().seconds(std::max(servers, 1), std::max(workers, 1)) : 1;
    };
    double steps = speed ? measuredOf(*attempts.back()).steps : 0;
    if (steps == 0) {
        for (const AttemptRecord* attempt : attempts) {
            steps +=
                secondsWorked(*attempt) / stepSeconds(attempt->allocation.servers(), attempt->allocation.workers());
        }
    }
    row.truth = {.duration = fromSeconds(steps * stepSeconds(1, 1)), .recorded = true};
    // A strategy is told the length only of a job that declared one.
    if (row.details().epochs) {
        const double epochs = steps / run_.inputs.catalog()[function].training->stepsPerEpoch;
        editDetail(row, [&](TaskDetail& detail) { detail.epochs = epochs > 0 ? std::optional(epochs) : std::nullopt; });
    }
}

std::vector<std::string> FittedJobs::notes() const {
    std::vector<std::string> notes;
    for (const FunctionId id : fits_.ids()) {
        const FunctionFit& fit = fits_[id];
        const Function& function = run_.inputs.catalog()[id];
        std::vector<std::string> parts;
        if (fit.speed) {
            const std::size_t sizes = fit.speed->points().size();
            parts.push_back(fmt::format("a speed curve fitted to {} size{}{}", sizes, sizes == 1 ? "" : "s",
                                        fit.speed->ready() ? "" : ", which is too few to trust it at others"));
        } else if (function.training) {
            parts.emplace_back("the same speed at every size, as none was measured");
        }
        if (fit.loss) {
            parts.push_back(fmt::format("a loss curve fitted to {} epochs", fit.lossesFitted));
        }
        if (fit.timed()) {
            parts.push_back(fmt::format("{} to start", formatDuration(fromSeconds(fit.startup()))));
            parts.push_back(fmt::format("{} to restart{}", formatDuration(fromSeconds(fit.restart())),
                                        fit.resume.weight > 0 ? "" : ", a guess from its starts"));
        }
        if (!parts.empty()) {
            notes.push_back(fmt::format("The function '{}' is a model of what the live run measured: {}.",
                                        function.name, fmt::join(parts, "; ")));
        }
    }
    return notes;
}

} // namespace signalbox
