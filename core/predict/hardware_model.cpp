#include "core/predict/hardware_model.h"

namespace signalbox {
namespace {

// How many results are remembered.
constexpr double resultsOfCell = 32;
constexpr double resultsOfGroup = 256;
constexpr double resultsOfVariance = 128;

/// A step up the likelihood for one part of a total variance, given a deviation that the total should explain.
void fitVariance(double& part, double total, double deviation) {
    constexpr double rate = 0.05;
    constexpr double largestSurprise = 9;
    const double surprise = std::min(deviation * deviation / total, largestSurprise) - 1;
    part = std::clamp(part * (1 + rate * part / total * surprise), 1e-3, 4.0);
}

} // namespace

HardwareModel::Scale HardwareModel::scaleOf(const Task& task) {
    if (task.inputSize > 0) {
        return Scale::InputSize;
    }
    return task.timeLimit != forever && task.timeLimit > Duration{} ? Scale::Limit : Scale::None;
}

std::uint64_t HardwareModel::keyOf(const Task& task, GroupId group) {
    return (std::uint64_t{task.function.index()} * 4 + std::to_underlying(scaleOf(task))) << 32U | group.index();
}

double HardwareModel::noiseOf(const FunctionRecord& function) const {
    constexpr double weightOfOthers = 2;
    return (function.noise.value * function.noise.count + noise_.value * weightOfOthers) /
           (function.noise.count + weightOfOthers);
}

HardwareModel::Belief HardwareModel::levelOf(const Task& task, const FunctionRecord& function) const {
    const Population& all = populations_[std::to_underlying(scaleOf(task))];
    return function.level.given({all.level.value, std::max(all.variance.value, 0.01)});
}

HardwareModel::Belief HardwareModel::beliefOf(GroupId group) const {
    const Belief prior{0, groupVariance_};
    return group.index() < groups_.size() ? groups_[group].slowness.given(prior) : prior;
}

/// Hardware that is left unused may have changed, so it grows ever more worth another try.
double HardwareModel::staleness(GroupId group) const {
    constexpr double roundsUntilUnknown = 500;
    const std::uint64_t since = results_ - (group.index() < groups_.size() ? groups_[group].lastResult : 0);
    return std::min(1.0, static_cast<double>(since) / (roundsUntilUnknown * static_cast<double>(groups_.size() + 1)));
}

Slowness HardwareModel::slowness(GroupId group) const {
    const Belief belief = beliefOf(group);
    return {belief.mean, std::sqrt(belief.variance) + staleness(group)};
}

Slowness HardwareModel::slowness(const Task& task, GroupId group) const {
    const Belief general = beliefOf(group);
    const auto cell = cells_.find(keyOf(task, group));
    if (cell == cells_.end()) {
        return {general.mean, std::sqrt(general.variance + particularVariance_) + staleness(group)};
    }
    const FunctionRecord& function = functions_.at(keyOf(task));
    const double noise = noiseOf(function) / cell->second.logTime.count;
    const double trust = particularVariance_ / (particularVariance_ + noise);
    return {std::lerp(general.mean, cell->second.logTime.value - levelOf(task, function).mean, trust),
            std::sqrt((1 - trust) * (1 - trust) * general.variance + trust * noise) + staleness(group)};
}

void HardwareModel::learn(const Task& task, GroupId group, double seconds) {
    constexpr double negligibleSeconds = 0.01;
    constexpr double kept = 1 - 1 / resultsOfGroup;
    const Scale scale = scaleOf(task);
    const double size = scale == Scale::InputSize ? task.inputSize
                        : scale == Scale::Limit   ? toSeconds(task.timeLimit)
                                                  : 1;
    const double logTime = std::log((seconds + negligibleSeconds) / size);
    groups_.resize(std::max<std::size_t>(groups_.size(), group.index() + 1));
    GroupRecord& hardware = groups_[group];
    const auto [entry, isNew] = functions_.try_emplace(keyOf(task), FunctionRecord{});
    FunctionRecord& function = entry->second;
    Cell& cell = cells_.try_emplace(keyOf(task, group), Cell{}).first->second;

    if (const double count = cell.logTime.count; count > 0) {
        const double squared = (logTime - cell.logTime.value) * (logTime - cell.logTime.value) * count / (count + 1);
        function.noise.add(squared, resultsOfVariance);
        noise_.add(squared, resultsOfVariance);
    }
    cell.logTime.add(logTime, resultsOfCell);
    const double noise = noiseOf(function) / cell.logTime.count + particularVariance_;

    // What is believed of the function and of the group, apart from this cell.
    function.level.add(cell.ofLevel, -1);
    hardware.slowness.add(cell.ofSlowness, -std::pow(kept, static_cast<double>(hardware.results - cell.groupResults)));
    const Belief general = beliefOf(group);
    if (isNew) {
        Population& all = populations_[std::to_underlying(scale)];
        const double deviation = logTime - general.mean - all.level.value;
        if (all.level.count > 0) {
            all.variance.add(deviation * deviation - noise, resultsOfVariance);
        }
        all.level.add(logTime - general.mean, resultsOfGroup);
    }
    const Belief level = levelOf(task, function);

    const double slower = cell.logTime.value - level.mean;
    const double variance = noise + level.variance;
    // A function that has only ever run in one group says nothing new of how groups differ.
    if (isNew || function.level.weight > 1e-6) {
        fitVariance(particularVariance_, variance + general.variance, slower - general.mean);
        fitVariance(groupVariance_, variance + groupVariance_, slower);
    }
    cell.ofSlowness = {1 / variance, slower / variance};
    cell.ofLevel = {1 / (noise + general.variance), (cell.logTime.value - general.mean) / (noise + general.variance)};
    function.level.add(cell.ofLevel, 1);
    hardware.slowness.add(hardware.slowness, kept - 1);
    hardware.slowness.add(cell.ofSlowness, 1);
    cell.groupResults = ++hardware.results;
    hardware.lastResult = ++results_;
}

} // namespace signalbox
