#include "core/simulate/true_world.h"

#include "core/model/errors.h"
#include "core/model/random.h"
#include "core/model/training_curves.h"
#include "core/simulate/parameter_traffic.h"
#include "core/strategy/replicas.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

struct RandomnessSettings {
    SettingSpec noise =
        captioned({"Noise", simulationTopic}, {"noise",
                                               SettingKind::Number,
                                               "0",
                                               "Simulated: the standard deviation of the logarithm of each run time.",
                                               {},
                                               0,
                                               3});
    SettingSpec stragglerRate = captioned(
        {"Straggler rate", simulationTopic},
        {"straggler_rate", SettingKind::Number, "0", "Simulated: the share of attempts that straggle.", {}, 0, 1});
    SettingSpec stragglerFactor = captioned({"Straggler slowdown", simulationTopic, whenGiven("straggler_rate")},
                                            {"straggler_factor",
                                             SettingKind::Number,
                                             "5",
                                             "Simulated: how many times longer a straggler takes.",
                                             {},
                                             1,
                                             1e6});
    SettingSpec failureRate =
        captioned({"Failure rate", simulationTopic},
                  {"failure_rate", SettingKind::Number, "0", "Simulated: the share of attempts that fail.", {}, 0, 1});
};

Models measuredModels(const RunInputs& inputs) {
    const Priors& priors = inputs.scenario().priors;
    return {inputs.sharedCatalog(), {}, {.transfers = priors.transfers, .imports = priors.imports}};
}

} // namespace

TrueWorld::TrueWorld(RunInputs inputs) : inputs_(std::move(inputs)), measured_(measuredModels(inputs_)) {
    const RandomnessSettings all;
    const Settings& settings = inputs_.scenario().settings;
    noise_ = all.noise.number(settings);
    stragglerRate_ = all.stragglerRate.number(settings);
    stragglerFactor_ = all.stragglerFactor.number(settings);
    failureRate_ = all.failureRate.number(settings);
}

std::vector<SettingSpec> TrueWorld::specs() {
    const RandomnessSettings all;
    return {all.noise, all.stragglerRate, all.stragglerFactor, all.failureRate};
}

void TrueWorld::check(const RunInputs& inputs) {
    const bool anyTraining = std::ranges::any_of(
        inputs.catalog().functions(), [](const Function& function) { return function.training.has_value(); });
    for (std::size_t index = 0; index < inputs.taskCount(); ++index) {
        const TaskId id(index);
        if (!anyTraining && inputs.truth(id).duration != forever) {
            continue;
        }
        const Task task = inputs.task(id);
        const Function& function = inputs.catalog()[task.function];
        const std::optional<TrainingTruth>& training = inputs.truth(task.function).training;
        const auto refuse = [&](std::string_view lack, std::string remedy) {
            throw InputError(fmt::format("task '{}' (function '{}') has no {} to simulate", inputs.taskName(id),
                                         function.name, lack),
                             std::move(remedy));
        };
        if (!function.training) {
            if (inputs.truth(id).duration == forever) {
                refuse("duration", "Give the task or its function a duration.");
            }
        } else if (!training || std::ranges::max(training->stepTime) <= 0) {
            refuse("step time", "Give its function a step_time under training.");
        } else if (!task.details().epochs && !training->loss && !inputs.truth(id).recorded) {
            refuse("length", "Give the task epochs, or its function a loss curve under training.");
        }
    }
}

void TrueWorld::extend(RunInputs inputs) {
    inputs_ = std::move(inputs);
    measured_.extend(inputs_.sharedCatalog());
}

double TrueWorld::speedOf(FunctionId function, EndpointId endpoint) const {
    const std::map<std::string, double>& byGroup = inputs_.truth(function).speedInGroup;
    const auto own = byGroup.empty() ? byGroup.end() : byGroup.find(catalog().groups()[catalog()[endpoint].groupId]);
    return own == byGroup.end() ? inputs_.truth(endpoint).speed : own->second;
}

double TrueWorld::speedOf(const Launch& launch) const {
    double slowest = std::numeric_limits<double>::infinity();
    for (const Share& share : launch.allocation.shares) {
        slowest = std::min(slowest, speedOf(launch.task.function, catalog().endpointOf(share.node)));
    }
    return slowest;
}

Work TrueWorld::work(const Launch& launch) const {
    const Task& task = launch.task;
    const auto draw = [&](Purpose purpose) {
        return Random(inputs_.scenario().seed, purpose, task.id.index(), launch.attempt.number);
    };
    const TaskTruth truth = inputs_.truth(task.id);
    Work work{.alone = truth.duration, .exitCode = truth.exitCode, .ignoresLimit = truth.recorded};
    // Log-normal with mean 1, so that noise adds no load.
    const double noise = noise_ > 0 ? std::exp(noise_ * (draw(Purpose::Noise).normal() - noise_ / 2)) : 1;
    double lag = stragglerRate_ > 0 && draw(Purpose::Straggler).uniform() < stragglerRate_ ? stragglerFactor_ : 1;
    if (const std::optional<TrainingProfile>& training = catalog()[task.function].training) {
        work.alone = fromSeconds(steps(task) * stepSeconds(task.function, 1, 1));
        // One worker straggles. Synchronous steps wait for it; asynchronous ones only go without its share.
        work.stragglerSpeed = static_cast<float>(1 / lag);
        if (const double workers = launch.allocation.workers(); training->mode == TrainingMode::Async && lag > 1) {
            lag = workers / (workers - 1 + 1 / lag);
        }
    }
    if (const double factor = noise * lag / speedOf(launch); factor != 1) {
        work.alone = fromSeconds(toSeconds(work.alone) * factor);
    }
    if (failureRate_ > 0 && draw(Purpose::Failure).uniform() < failureRate_) {
        work.exitCode = 1;
    }
    return work;
}

double TrueWorld::stepSeconds(FunctionId function, int servers, int workers) const {
    return StepCurve{inputs_.truth(function).training->stepTime, catalog()[function].training->mode}.seconds(servers,
                                                                                                             workers);
}

double TrueWorld::placedStepSeconds(FunctionId function, const Allocation& allocation) const {
    // Asynchronous workers each make steps of their own, so a delay to each is shared among them.
    const int sharedBy = catalog()[function].training->mode == TrainingMode::Async ? allocation.workers() : 1;
    return World::placedStepSeconds(function, allocation) +
           crossingSeconds(*inputs_.truth(function).training, allocation) / sharedBy;
}

double TrueWorld::probedSeconds(const Launch& probe) const {
    return World::probedSeconds(probe) / speedOf(probe);
}

double TrueWorld::steps(const Task& task) const {
    const Function& function = catalog()[task.function];
    if (function.training) {
        const std::optional<double>& epochs = task.details().epochs;
        if (const TaskTruth truth = inputs_.truth(task.id); !epochs && truth.recorded) {
            return toSeconds(truth.duration) / stepSeconds(task.function, 1, 1);
        }
        return function.training->stepsPerEpoch *
               (epochs ? *epochs
                       : LossCurve{*inputs_.truth(task.function).training->loss}.epochsToConverge(
                             function.training->converge));
    }
    return toSeconds(inputs_.truth(task.id).duration) / secondsPerStep(stagesOf(task, function));
}

std::optional<double> TrueWorld::loss(const Task& task, int epoch) const {
    const std::optional<TrainingTruth>& training = inputs_.truth(task.function).training;
    return training && training->loss ? std::optional(LossCurve{*training->loss}.at(epoch)) : std::nullopt;
}

std::optional<Duration> TrueWorld::importTime(EndpointId endpoint, const std::string& package) const {
    const EndpointTruth& truth = inputs_.truth(endpoint);
    if (std::ranges::find(truth.missingImports, package) != truth.missingImports.end()) {
        return std::nullopt;
    }
    const auto own = truth.importTimes.find(package);
    return own != truth.importTimes.end() ? own->second : measured_.importTime(package, catalog()[endpoint].groupId);
}

Duration TrueWorld::transferTime(const StageFiles& stage) const {
    const Bytes size = totalSize(stage.files);
    const SiteId to = catalog()[stage.endpoint].siteId;
    const Link* link = catalog().link(stage.from, to);
    return link != nullptr ? link->timeFor(size) : measured_.transferTime(stage.from, to, size);
}

} // namespace signalbox
