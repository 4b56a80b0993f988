#include "core/engine/options.h"
#include "core/run/preparation.h"
#include "core/simulate/run_checks.h"
#include "core/simulate/true_world.h"
#include "core/strategy/far/uniform_ratio.h"
#include "core/strategy/strategies.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {
namespace {

bool hasSetting(std::span<const SettingSpec> specs, std::string_view name) {
    return std::ranges::count(specs, name, &SettingSpec::name) > 0;
}

/// A cluster's files set these for Slurm, whichever strategy is then tried on it.
bool describesCluster(const std::string& name, const RunInputs& inputs) {
    const ClusterRules& rules = *inputs.scenario().rules;
    return (!rules.partitions.empty() || !rules.unmodelled.empty()) &&
           std::ranges::any_of(allStrategies(), [&](const StrategyRow& row) {
               return row.name == "slurm" && hasSetting(row.settings, name);
           });
}

/// Empty if backups can be made.
std::string whyNoBackups(const StrategyRow& strategy, const RunInputs& inputs) {
    if (strategy.needs.gpus || strategy.needs.training) {
        return strategy.name + " makes no backups";
    }
    if (inputs.catalog().endpoints().size() == 1) {
        return "a backup runs on another endpoint, and there is only one";
    }
    for (std::size_t index = 0; index < inputs.taskCount(); ++index) {
        if (const Task task = inputs.task(TaskId(index)); task.repeatable) {
            return {};
        }
    }
    return inputs.taskCount() == 0 ? "" : "only a task that is marked repeatable gets a backup, and none is";
}

/// For a setting that belongs to strategies. Empty if this one reads it, or may hand the work to one that does.
std::string whyNotRead(const std::string& name, const StrategyRow& strategy, Mode mode) {
    std::vector<std::string> readers;
    for (const StrategyRow& row : allStrategies()) {
        if (!hasSetting(row.settings, name)) {
            continue;
        }
        const bool specialist = row.needs.training || row.needs.stages || row.needs.farMemory;
        if (row.name == strategy.name || (strategy.name == "auto" && specialist && mode == Mode::Simulated)) {
            return {};
        }
        readers.push_back(row.name);
    }
    return fmt::format("it is a setting of {}, and this run uses {}", fmt::join(readers, ", "), strategy.name);
}

bool ignoresClusterRules(const StrategyRow& strategy, const RunInputs& inputs) {
    const ClusterRules& rules = inputs.catalog().rules();
    const auto hasLimits = [](const auto& entry) { return !entry.limits.empty(); };
    return inputs.mode() == Mode::Simulated && strategy.name != "auto" &&
           strategy.family != findStrategy("slurm").family &&
           (!inputs.catalog().closures().empty() || std::ranges::any_of(rules.qos, hasLimits) ||
            std::ranges::any_of(rules.associations, hasLimits));
}

} // namespace

std::vector<Note> unusedSettings(const Settings& settings, const StrategyRow& strategy, const RunInputs& inputs) {
    const bool backups = EngineOptions(settings).maxBackups > 0;
    const auto whyUnused = [&](const std::string& name) -> std::string {
        if (name == "max_backups") {
            return backups ? whyNoBackups(strategy, inputs) : "";
        }
        if (name == "backup_delay") {
            return backups ? "" : "max_backups is 0";
        }
        if (inputs.mode() == Mode::Live && hasSetting(TrueWorld::specs(), name)) {
            return "only a simulation uses it";
        }
        return hasSetting(generalSettings(), name) || describesCluster(name, inputs)
                   ? ""
                   : whyNotRead(name, strategy, inputs.mode());
    };
    std::vector<Note> warnings;
    for (const SettingSpec& spec : allSettings()) {
        if (!spec.given(settings) || spec.text(settings) == spec.fallback) {
            continue;
        }
        if (const std::string why = whyUnused(spec.name); !why.empty()) {
            warnings.push_back(
                {.level = LogLevel::Warning, .text = fmt::format("The setting {} has no effect: {}.", spec.name, why)});
        }
    }
    if (const std::string text = uniformRatioWarning(strategy, settings, inputs.catalog(), inputs.mode() == Mode::Live);
        !text.empty()) {
        warnings.push_back({.level = LogLevel::Warning, .text = text});
    }
    if (ignoresClusterRules(strategy, inputs)) {
        warnings.push_back({.level = LogLevel::Warning,
                            .text = fmt::format("{} ignores the cluster's limits, reservations and down-times, so it "
                                                "has an unfair advantage over auto and the batch strategies.",
                                                strategy.name)});
    }
    return warnings;
}

} // namespace signalbox
