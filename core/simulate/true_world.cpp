#include "core/simulate/true_world.h"

#include "core/model/errors.h"
#include "core/model/random.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

struct LuckSettings {
    SettingSpec noise{"noise", SettingKind::Number,
                      "0",     "Simulated: the standard deviation of the logarithm of each run time.",
                      {},      0,
                      3};
    SettingSpec stragglerRate{
        "straggler_rate", SettingKind::Number, "0", "Simulated: the share of attempts that straggle.", {}, 0, 1};
    SettingSpec stragglerFactor{"straggler_factor",
                                SettingKind::Number,
                                "5",
                                "Simulated: how many times longer a straggler takes.",
                                {},
                                1,
                                1e6};
    SettingSpec failureRate{
        "failure_rate", SettingKind::Number, "0", "Simulated: the share of attempts that fail.", {}, 0, 1};
};

const LuckSettings& luckSettings() {
    static const LuckSettings all;
    return all;
}

double lossAt(const std::array<double, 3>& curve, int epoch) {
    return 1 / (curve[0] * epoch + curve[1]) + curve[2];
}

/// The first epoch at which the loss has fallen by no more than `converge` over a window of ten.
int epochsToConverge(const std::array<double, 3>& curve, double converge) {
    constexpr int window = 10;
    constexpr int mostEpochs = 100;
    int epoch = window;
    while (epoch < mostEpochs && lossAt(curve, epoch - window + 1) - lossAt(curve, epoch) > converge) {
        ++epoch;
    }
    return epoch;
}

Models measuredModels(const RunInputs& inputs) {
    const Priors& priors = inputs.scenario().priors;
    return {inputs.sharedCatalog(), {}, {.transfers = priors.transfers, .imports = priors.imports}};
}

} // namespace

TrueWorld::TrueWorld(RunInputs inputs)
    : inputs_(std::move(inputs)), measured_(measuredModels(inputs_)),
      noise_(luckSettings().noise.number(inputs_.scenario().settings)),
      stragglerRate_(luckSettings().stragglerRate.number(inputs_.scenario().settings)),
      stragglerFactor_(luckSettings().stragglerFactor.number(inputs_.scenario().settings)),
      failureRate_(luckSettings().failureRate.number(inputs_.scenario().settings)) {}

std::vector<SettingSpec> TrueWorld::specs() {
    const LuckSettings& all = luckSettings();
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
                refuse("duration", "Give the task or its function a duration, or use --live to really run it.");
            }
        } else if (!training || std::ranges::max(training->stepTime) <= 0) {
            refuse("step time", "Give its function a step_time under training.");
        } else if (!task.more().epochs && !training->loss) {
            refuse("length", "Give the task epochs, or its function a loss curve under training.");
        }
    }
}

void TrueWorld::extend(RunInputs inputs) {
    inputs_ = std::move(inputs);
    measured_.extend(inputs_.sharedCatalog());
}

double TrueWorld::speedOf(const Launch& launch) const {
    const std::map<std::string, double>& byGroup = inputs_.truth(launch.task.function).speedInGroup;
    double slowest = std::numeric_limits<double>::infinity();
    for (const Share& share : launch.allocation.shares) {
        const EndpointId endpoint = catalog().endpointOf(share.node);
        const auto own =
            byGroup.empty() ? byGroup.end() : byGroup.find(catalog().groups()[catalog()[endpoint].groupId]);
        slowest = std::min(slowest, own == byGroup.end() ? inputs_.truth(endpoint).speed : own->second);
    }
    return slowest;
}

double TrueWorld::luckOf(AttemptId attempt) const {
    const auto draw = [&](Purpose purpose) {
        return Random(inputs_.scenario().seed, purpose, attempt.task.index(), attempt.number);
    };
    // Log-normal with mean 1, so that noise adds no load.
    const double noise = noise_ > 0 ? std::exp(noise_ * (draw(Purpose::Noise).normal() - noise_ / 2)) : 1;
    return noise * (stragglerRate_ > 0 && draw(Purpose::Straggler).uniform() < stragglerRate_ ? stragglerFactor_ : 1);
}

Work TrueWorld::work(const Launch& launch) const {
    const Task& task = launch.task;
    const TaskTruth truth = inputs_.truth(task.id);
    Work work{.alone = truth.duration, .exitCode = truth.exitCode, .ignoresLimit = truth.recorded};
    if (catalog()[task.function].training) {
        work.alone = fromSeconds(steps(task) * stepSeconds(task.function, 1, 1));
    }
    if (const double factor = luckOf(launch.attempt) / speedOf(launch); factor != 1) {
        work.alone = fromSeconds(toSeconds(work.alone) * factor);
    }
    if (failureRate_ > 0 &&
        Random(inputs_.scenario().seed, Purpose::Failure, task.id.index(), launch.attempt.number).uniform() <
            failureRate_) {
        work.exitCode = 1;
    }
    return work;
}

double TrueWorld::stepSeconds(FunctionId function, int servers, int workers) const {
    const auto [a, b, c, d, e] = inputs_.truth(function).training->stepTime;
    const double seconds = a / workers + b + c * workers / servers + d * workers + e * servers;
    return catalog()[function].training->mode == TrainingMode::Async ? seconds / workers : seconds;
}

double TrueWorld::steps(const Task& task) const {
    const Function& function = catalog()[task.function];
    if (function.training) {
        const std::optional<double>& epochs = task.more().epochs;
        return function.training->stepsPerEpoch *
               (epochs ? *epochs
                       : epochsToConverge(*inputs_.truth(task.function).training->loss, function.training->converge));
    }
    // A job without a stage profile counts each second of work as a step.
    const StageProfile* stages = stagesOf(task, function);
    const double iteration = stages != nullptr && stages->iteration > Duration{} ? toSeconds(stages->iteration) : 1;
    return toSeconds(inputs_.truth(task.id).duration) / iteration;
}

std::optional<double> TrueWorld::loss(const Task& task, int epoch) const {
    const std::optional<TrainingTruth>& training = inputs_.truth(task.function).training;
    return training && training->loss ? std::optional(lossAt(*training->loss, epoch)) : std::nullopt;
}

std::optional<Duration> TrueWorld::importTime(EndpointId endpoint, const std::string& package) const {
    const EndpointTruth& truth = inputs_.truth(endpoint);
    if (std::ranges::find(truth.missingImports, package) != truth.missingImports.end()) {
        return std::nullopt;
    }
    const auto own = truth.importTimes.find(package);
    return own != truth.importTimes.end() ? own->second : measured_.importTime(package, catalog()[endpoint].groupId);
}

Duration TrueWorld::transferTime(const Stage& stage) const {
    Bytes size;
    for (const FileRef& file : stage.files) {
        size += file.size;
    }
    const SiteId to = catalog()[stage.endpoint].siteId;
    const Link* link = catalog().link(stage.from, to);
    return link != nullptr ? link->timeFor(size) : measured_.transferTime(stage.from, to, size);
}

} // namespace signalbox
